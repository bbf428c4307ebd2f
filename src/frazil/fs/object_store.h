// What object stores have in common. They have keys but no real folders, and every call is a
// request, so a folder or a glob is found with one listing of its prefix.
#pragma once

#include <string>
#include <vector>

#include "frazil/fs/file_system.h"

namespace frazil {

class ObjectStore : public FileSystem {
 public:
  ScanFile open(const std::string& url) const override;
  std::vector<ScanFile> find(const std::string& url, const SearchOptions& options) const override;

  // The folder whose listing has what a URL stands for, unless that is one object.
  static std::string searched_folder(const std::string& url, const SearchOptions& options);

 protected:
  static bool may_be_object(const std::string& url, const SearchOptions& options);
  // The result of find(), from that folder's listing.
  std::vector<ScanFile> files_among(const std::vector<FileInfo>& objects, const std::string& url,
                                    const SearchOptions& options) const;

 private:
  virtual ScanFile open_listed(const std::string& url, const FileInfo& object,
                               const SearchOptions& /*options*/) const {
    return remote_file(url, open_object(url, object.size));
  }
  // An object whose size is known. It must make no request until it is read.
  virtual std::shared_ptr<const InputFile> open_object(const std::string& url,
                                                       size_t size) const = 0;
  // The names directly in a folder; none if it is missing, or may not be listed.
  virtual std::vector<std::string> names_in(const std::string& folder) const = 0;

  void refuse_objects_of_tables(const std::string& listed, const std::vector<FileInfo>& objects,
                                const std::vector<ScanFile>& files) const;
};

}  // namespace frazil

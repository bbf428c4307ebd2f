// What object stores have in common. They have keys but no real folders, and every call is a
// request, so a folder or a glob is found with one listing of its prefix.
#pragma once

#include <string>
#include <vector>

#include "frazil/fs/file_system.h"

namespace frazil {

class ObjectStore : public FileSystem {
 public:
  ScanFile open(const std::string& url) const final;
  std::vector<ScanFile> find(const std::string& url, const SearchOptions& options) const final;

 private:
  // An object whose size is known. It must make no request until it is read.
  virtual std::shared_ptr<const InputFile> open_object(const std::string& url,
                                                       size_t size) const = 0;
  // The names directly in a folder; none if it is missing, or may not be listed.
  virtual std::vector<std::string> names_in(const std::string& folder) const = 0;

  void refuse_objects_of_tables(const std::string& listed, const std::vector<FileInfo>& objects,
                                const std::vector<ScanFile>& files) const;
};

}  // namespace frazil

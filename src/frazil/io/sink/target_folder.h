// The folder that a partitioned write goes to, local or on S3. Names are relative to it.
#pragma once

#include "frazil/fs/s3_file_system.h"

namespace frazil {

class TargetFolder {
 public:
  struct File {
    std::string name;
    size_t size = 0;
    std::string version;    // Differs once the file has been written again.
    std::string link = {};  // The outermost link to a folder that the name passes through.

    // Whether a scan of the folder reads it.
    bool is_data() const;
  };

  // Throws IoError if it is there, but not as a folder.
  TargetFolder(const std::string& path, const StorageOptions& options);

  bool is_local() const { return !bucket_; }
  // A URL, or an absolute path without links.
  const std::string& path() const { return path_; }
  std::string path_of(const std::string& name) const { return path_ + "/" + name; }
  const StorageOptions& storage_options() const { return options_; }

  // At every depth, in sorted order, but for the files of unfinished writes. A folder that may not
  // be listed stands for its files, with a last slash and no size.
  std::vector<File> files() const;
  bool has(const std::string& name) const;
  // Writes the bytes of a local file, as any single file is written.
  void copy_in(const std::string& local_path, const std::string& name) const;
  void remove(const std::string& name) const;

 private:
  std::string path_;
  StorageOptions options_;
  std::optional<S3Bucket> bucket_;
};

// As File::version, for a path or an S3 URL. Empty if no file is there.
std::string version_at(const std::string& path, const StorageOptions& options);

std::string without_last_slash(std::string path);
// With its last slash; empty for a name at the top.
std::string folder_part(const std::string& name);

}  // namespace frazil

// The folder that a partitioned write goes to, on any file system. Names are relative to it.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "frazil/fs/file_system.h"
#include "frazil/fs/paths.h"
#include "frazil/fs/staging.h"

namespace frazil {

class TargetFolder {
 public:
  // Throws IoError if the path exists, but is no folder.
  TargetFolder(const std::string& path, StorageOptions options)
      : path_(canonical_folder(path)),
        options_(std::move(options)),
        system_(file_system_for(path_, options_)) {}

  const std::string& path() const { return path_; }
  std::string path_of(const std::string& name) const { return path_ + "/" + name; }
  const StorageOptions& storage_options() const { return options_; }

  std::vector<FileInfo> files() const { return system_->list(path_); }
  bool has(const std::string& name) const { return system_->stat(path_of(name)).has_value(); }
  // The result must not outlive this.
  std::unique_ptr<Staging> stage() const { return system_->stage(path_); }

 private:
  std::string path_;
  StorageOptions options_;
  std::shared_ptr<const FileSystem> system_;
};

}  // namespace frazil

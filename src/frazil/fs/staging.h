// A private local folder for a write's unfinished files, which goes away with this object. Its
// subfolders have the access of the target's, so a new file gets the group and access list that it
// would get there.
#pragma once

#include <set>

#include "frazil/base/export.h"
#include "frazil/io/sink/target_folder.h"

namespace frazil {

// An exclusive lock on a folder, where the file system has locks.
class FolderLock {
 public:
  FolderLock(const std::filesystem::path& folder, bool waits);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  int descriptor() const { return descriptor_; }  // Negative unless it is held.

 private:
  int descriptor_ = -1;
};

class FRAZIL_EXPORT Staging {
 public:
  explicit Staging(const TargetFolder& target);
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  std::filesystem::path path_of(const std::string& name) const { return root_ / "files" / name; }
  // `folder` is relative to the target, and empty or ends in a slash.
  void make_folder(const std::string& folder);
  // Makes another folder, for files that have no name in the target yet.
  std::filesystem::path make_scratch() const;

  // Puts a staged folder in the place of the target's. False, with nothing done, where that is not
  // possible or would change who owns it.
  bool swap_in(const std::string& folder) const;
  // Makes these files durable, and the folders from `root` down to them.
  void sync(const std::filesystem::path& root, const std::vector<std::string>& names) const;

 private:
  bool make_like(const std::filesystem::path& path, const std::filesystem::path& model) const;

  const TargetFolder& target_;
  std::filesystem::path root_;
  std::optional<FolderLock> lock_;  // Tells other writers that the folder is not abandoned.
  std::set<std::string> folders_;
  bool has_targets_access_ = true;
};

// Throws IoError for a failed step of writing `path`.
void check_step(const std::error_code& error, const std::filesystem::path& path);

}  // namespace frazil

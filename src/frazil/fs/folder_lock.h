// An exclusive advisory lock on a local folder. It is simply not held where the folder is missing
// or its file system has no locks.
#pragma once

#include <filesystem>

namespace frazil {

class FolderLock {
 public:
  // Without `waits`, it is also not held if another holds it.
  FolderLock(const std::filesystem::path& folder, bool waits);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  int descriptor() const { return descriptor_; }  // Negative unless it is held.

 private:
  int descriptor_ = -1;
};

}  // namespace frazil

#include "frazil/fs/folder_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace frazil {

FolderLock::FolderLock(const std::filesystem::path& folder, bool waits) {
  for (;; close(descriptor_)) {
    descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor_ < 0) return;
    if (flock(descriptor_, LOCK_EX | (waits ? 0 : LOCK_NB)) != 0) {
      if (errno == EINTR) continue;
      close(std::exchange(descriptor_, -1));
      return;
    }
    // Whoever held the lock may have put another folder at this path.
    struct stat held = {};
    struct stat named = {};
    if (fstat(descriptor_, &held) != 0 || stat(folder.c_str(), &named) != 0 ||
        held.st_ino == named.st_ino) {
      return;
    }
  }
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace frazil

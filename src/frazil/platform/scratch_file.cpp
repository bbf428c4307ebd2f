#include "frazil/platform/scratch_file.h"

#include <fcntl.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "frazil/platform/portable.h"

namespace frazil {
namespace {

// POSIX cannot tell, so elsewhere every directory counts as one on a disk.
bool is_held_in_memory([[maybe_unused]] const std::string& directory) {
#ifdef __linux__
  struct statfs system = {};
  if (!is_portable_mode() && statfs(directory.c_str(), &system) == 0) {
    return system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC;
  }
#endif
  return false;
}

}  // namespace

std::string prefer_disk(std::span<const std::string> directories) {
  if (!is_held_in_memory(directories[0])) return directories[0];
  for (const std::string& directory : directories) {
    if (!is_held_in_memory(directory) && access(directory.c_str(), W_OK | X_OK) == 0)
      return directory;
  }
  return directories[0];
}

int open_scratch_file(const std::string& directory) {
#ifdef __linux__
  if (!is_portable_mode()) {
    // Not every file system has O_TMPFILE.
    const int descriptor = open(directory.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC | O_EXCL, 0600);
    if (descriptor >= 0) return descriptor;
  }
#endif
  std::string path = directory + "/frazil-spill-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(path.c_str());
  return descriptor;
}

ssize_t write_parts_at(int descriptor, std::span<const iovec> parts, off_t position) {
#ifdef __linux__
  if (!is_portable_mode()) {
    const auto count = static_cast<int>(std::min<size_t>(parts.size(), IOV_MAX));
    return pwritev(descriptor, parts.data(), count, position);
  }
#endif
  return pwrite(descriptor, parts[0].iov_base, parts[0].iov_len, position);
}

}  // namespace frazil

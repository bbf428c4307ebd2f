#include "frazil/platform/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/limits.h>
#include <sys/sendfile.h>
#include <sys/xattr.h>
#endif

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>

#include "frazil/platform/portable.h"

namespace frazil {
namespace {

constexpr size_t kCopyBufferBytes = 256 << 10;

bool is_out_of_room(int error) { return error == ENOSPC || error == EDQUOT || error == EFBIG; }

// posix_fallocate is optional in POSIX, and macOS lacks it.
bool pad_with_zeros(int descriptor, size_t size) {
  struct stat before = {};
  if (fstat(descriptor, &before) != 0) return false;
  const std::string zeros(kCopyBufferBytes, '\0');
  for (auto done = static_cast<size_t>(before.st_size); done < size;) {
    const ssize_t count = pwrite(descriptor, zeros.data(), std::min(zeros.size(), size - done),
                                 static_cast<off_t>(done));
    if (count > 0) done += static_cast<size_t>(count);
    if (count > 0 || errno == EINTR) continue;
    const int reason = errno;
    [[maybe_unused]] const int ignored = ftruncate(descriptor, before.st_size);
    errno = reason;
    return false;
  }
  return true;
}

bool copy_through_buffer(int from, size_t size, int to) {
  std::string buffer(kCopyBufferBytes, '\0');
  for (size_t done = 0; done < size;) {
    ssize_t count =
        pread(from, buffer.data(), std::min(buffer.size(), size - done), static_cast<off_t>(done));
    if (count > 0) count = write(to, buffer.data(), static_cast<size_t>(count));
    if (count == 0) errno = EIO;
    if (count <= 0 && errno != EINTR) return false;
    if (count > 0) done += static_cast<size_t>(count);
  }
  return true;
}

#ifdef __linux__
bool copy_linux_attributes(const char* from, int to) {
  // The new file may have inherited ACLs that the old one lacks.
  fremovexattr(to, "system.posix_acl_access");
  fremovexattr(to, "system.posix_acl_default");
  if (listxattr(from, nullptr, 0) <= 0) return true;
  std::string names(XATTR_LIST_MAX, '\0');
  std::string value(XATTR_SIZE_MAX, '\0');
  const char* end = names.data() + listxattr(from, names.data(), names.size());
  bool has_acls = true;
  for (const char* name = names.data(); name < end; name += std::strlen(name) + 1) {
    const std::string_view text = name;
    const bool is_acl = text.starts_with("system.");
    // Other attributes, such as capabilities and signatures, apply only to the old contents.
    if (!is_acl && !text.starts_with("user.") && text != "security.selinux") continue;
    const ssize_t size = getxattr(from, name, value.data(), value.size());
    const bool is_copied = size >= 0 && fsetxattr(to, name, value.data(), size, 0) == 0;
    has_acls &= is_copied || !is_acl;
  }
  return has_acls;
}
#endif

}  // namespace

int open_unnamed_file([[maybe_unused]] const std::filesystem::path& folder,
                      [[maybe_unused]] mode_t mode) {
#ifdef __linux__
  // Such a file can only be linked through /proc, which need not be mounted.
  if (!is_portable_mode() && access("/proc/self/fd", X_OK) == 0) {
    return open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  }
#endif
  errno = ENOTSUP;
  return -1;
}

bool link_unnamed_file([[maybe_unused]] int descriptor,
                       [[maybe_unused]] const std::filesystem::path& path) {
#ifdef __linux__
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  return linkat(AT_FDCWD, link.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
#else
  errno = ENOTSUP;
  return false;
#endif
}

bool reserve_file_space(int descriptor, size_t size) {
#ifdef __linux__
  if (!is_portable_mode()) {
    return size == 0 ||
           fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size)) == 0 ||
           !is_out_of_room(errno);
  }
#endif
  return pad_with_zeros(descriptor, size) || !is_out_of_room(errno);
}

bool copy_file_bytes(int from, size_t size, int to) {
#ifdef __linux__
  if (!is_portable_mode()) {
    for (off_t done = 0; done < static_cast<off_t>(size);) {
      if (sendfile(to, from, &done, size - done) <= 0 && errno != EINTR) return false;
    }
    return true;
  }
#endif
  return copy_through_buffer(from, size, to);
}

void start_write_back([[maybe_unused]] int descriptor, [[maybe_unused]] size_t offset,
                      [[maybe_unused]] size_t bytes) {
#ifdef __linux__
  if (is_portable_mode()) return;
  sync_file_range(descriptor, static_cast<off_t>(offset), static_cast<off_t>(bytes),
                  SYNC_FILE_RANGE_WRITE);
#endif
}

void enlarge_pipe([[maybe_unused]] int descriptor, [[maybe_unused]] size_t bytes) {
#ifdef __linux__
  if (!is_portable_mode()) fcntl(descriptor, F_SETPIPE_SZ, static_cast<int>(bytes));
#endif
}

bool can_sync_file_system() {
#ifdef __linux__
  return !is_portable_mode();
#else
  return false;
#endif
}

bool sync_file_system([[maybe_unused]] int descriptor) {
#ifdef __linux__
  if (!is_portable_mode()) return syncfs(descriptor) == 0;
#endif
  errno = ENOTSUP;
  return false;
}

bool exchange_paths([[maybe_unused]] const std::filesystem::path& first,
                    [[maybe_unused]] const std::filesystem::path& second) {
#ifdef __linux__
  if (!is_portable_mode()) {
    return renameat2(AT_FDCWD, first.c_str(), AT_FDCWD, second.c_str(), RENAME_EXCHANGE) == 0;
  }
#endif
  errno = ENOTSUP;
  return false;
}

bool is_mount_point(const std::filesystem::path& folder) {
#ifdef __linux__
  // Linux's STATX_ATTR_MOUNT_ROOT, which the headers of older systems lack.
  constexpr uint64_t kMountRoot = 0x2000;
  if (struct statx own = {}; !is_portable_mode() &&
                             statx(AT_FDCWD, folder.c_str(), 0, 0, &own) == 0 &&
                             (own.stx_attributes & kMountRoot) != 0) {
    return true;
  }
#endif
  struct stat inner = {};
  struct stat outer = {};
  return stat(folder.c_str(), &inner) == 0 && stat(folder.parent_path().c_str(), &outer) == 0 &&
         inner.st_dev != outer.st_dev;
}

bool copy_extended_attributes([[maybe_unused]] const std::filesystem::path& from,
                              [[maybe_unused]] int to) {
#ifdef __linux__
  // Also in the portable mode, since dropping an ACL could open the file to its whole group.
  return copy_linux_attributes(from.c_str(), to);
#else
  return true;
#endif
}

}  // namespace frazil

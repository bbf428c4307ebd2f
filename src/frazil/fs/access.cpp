#include "frazil/fs/access.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frazil/platform/files.h"

namespace frazil {

bool copy_access(const std::filesystem::path& from, int to) {
  struct stat old = {};
  struct stat own = {};
  if (stat(from.c_str(), &old) != 0 || fstat(to, &own) != 0) return false;
  const bool has_group = own.st_gid == old.st_gid || fchown(to, -1, old.st_gid) == 0;
  const bool has_acls = copy_extended_attributes(from, to);
  // Without the old group and ACLs, the group's permission bits would apply to other people.
  const mode_t bits = S_ISDIR(old.st_mode) ? ALLPERMS : ACCESSPERMS;
  fchmod(to, old.st_mode & (has_group && has_acls ? bits : S_IRWXU));
  const bool has_owner = own.st_uid == old.st_uid || fchown(to, old.st_uid, -1) == 0;
  return has_owner && has_group && has_acls;
}

bool copy_access(const std::filesystem::path& from, const std::filesystem::path& to) {
  const int descriptor = open(to.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool is_copied = copy_access(from, descriptor);
  close(descriptor);
  return is_copied;
}

bool is_writable(const std::filesystem::path& path) {
  return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0;
}

}  // namespace frazil

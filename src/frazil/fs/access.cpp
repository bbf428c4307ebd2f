#include "frazil/fs/access.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstring>
#include <string>

namespace frazil {
namespace {

constexpr const char* kAccessList = "system.posix_acl_access";
constexpr const char* kDefaultAccessList = "system.posix_acl_default";

// False if an access list could not be copied.
bool copy_attributes(const char* from, int to) {
  const ssize_t names_size = listxattr(from, nullptr, 0);
  if (names_size <= 0) return true;
  std::string names(XATTR_LIST_MAX, '\0');
  std::string value(XATTR_SIZE_MAX, '\0');
  const char* end = names.data() + listxattr(from, names.data(), names.size());
  bool has_lists = true;
  for (const char* name = names.data(); name < end; name += std::strlen(name) + 1) {
    const std::string_view text = name;
    const bool is_list = text.starts_with("system.");
    // The others, such as capabilities and signatures, vouch for the old bytes.
    if (!is_list && !text.starts_with("user.") && text != "security.selinux") continue;
    const ssize_t size = getxattr(from, name, value.data(), value.size());
    const bool is_copied = size >= 0 && fsetxattr(to, name, value.data(), size, 0) == 0;
    has_lists &= is_copied || !is_list;
  }
  return has_lists;
}

}  // namespace

bool copy_access(const std::filesystem::path& from, int to) {
  struct stat old = {};
  struct stat own = {};
  if (stat(from.c_str(), &old) != 0 || fstat(to, &own) != 0) return false;
  const bool has_group = own.st_gid == old.st_gid || fchown(to, -1, old.st_gid) == 0;
  // The new file may have inherited lists that the old one lacks.
  fremovexattr(to, kAccessList);
  fremovexattr(to, kDefaultAccessList);
  const bool has_lists = copy_attributes(from.c_str(), to);
  // Without these two, the bits for the group would let other people in.
  const mode_t bits = S_ISDIR(old.st_mode) ? ALLPERMS : ACCESSPERMS;
  fchmod(to, old.st_mode & (has_group && has_lists ? bits : S_IRWXU));
  const bool has_owner = own.st_uid == old.st_uid || fchown(to, old.st_uid, -1) == 0;
  return has_owner && has_group && has_lists;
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

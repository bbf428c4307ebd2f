// The permissions of local files: owner, group, mode and access control lists (ACLs).
#pragma once

#include <filesystem>

namespace frazil {

// Gives a new file or folder the permissions and extended attributes of the one that it replaces.
// False if this process may not set all of them, as when the old one is another user's. Even then,
// nobody else gains access who had none to the old one.
bool copy_access(const std::filesystem::path& from, int to);
bool copy_access(const std::filesystem::path& from, const std::filesystem::path& to);

// Whether this process may write it. If not, errno says why.
bool is_writable(const std::filesystem::path& path);

}  // namespace frazil

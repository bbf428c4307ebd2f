// Who may read and write a local file: its owner, group, mode and access lists.
#pragma once

#include <filesystem>

namespace frazil {

// Gives a new file or folder the access of the one that it replaces, and its other extended
// attributes. False if this process may not hand over all of that, as when the old one is another
// user's. The new one is then open to nobody else who could not use the old.
bool copy_access(const std::filesystem::path& from, int to);
bool copy_access(const std::filesystem::path& from, const std::filesystem::path& to);

// Whether this process may write it. If not, errno says why.
bool is_writable(const std::filesystem::path& path);

}  // namespace frazil

// Finds the local files that a folder or a glob stands for.
#pragma once

#include <filesystem>
#include <vector>

#include "frazil/fs/file_system.h"

namespace frazil {

// FileSystem::find, for a path as resolve_path() gives it.
std::vector<ScanFile> find_local_files(const std::filesystem::path& path,
                                       const SearchOptions& options);

// Whether it is a folder, but not a link to one of its own ancestors, which would make a cycle.
bool can_descend(const std::filesystem::path& path);

}  // namespace frazil

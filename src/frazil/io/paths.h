// From the paths that a user gives to the files that a scan reads.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace frazil {

// Replaces a leading "~/" with the home folder. Refuses a path with a zero byte in it.
std::string resolve_path(const std::string& path);

// Each path in turn, where a folder or a glob gives its files in sorted order.
//
// A folder is searched at every depth. Its empty files are left out, and so are the names that
// writers use for markers and unfinished output: those that start with "." or "_".
// A glob has *, ? and [...] within a name, and ** for any depth; as in a shell, they match no
// leading ".". A path that exists as it is spelled is never taken for a glob.
std::vector<std::string> expand_paths(std::span<const std::string> paths, bool glob);

// For plans: "[a.csv]", or "[a.csv, ... 3 other sources]".
std::string describe_paths(std::span<const std::string> paths);

}  // namespace frazil

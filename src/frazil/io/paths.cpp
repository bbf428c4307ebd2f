#include "frazil/io/paths.h"

#include <fnmatch.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "frazil/base/check.h"

namespace frazil {
namespace {

namespace fs = std::filesystem;

bool has_wildcard(const std::string& text) {
  return text.find_first_of("*?[") != std::string::npos;
}

fs::file_status status_of(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored);
}

void add_if_it_has_data(const fs::path& path, std::vector<std::string>& files) {
  std::error_code error;
  if (fs::file_size(path, error) > 0 && !error) files.push_back(path);
}

// The names in a folder, where an empty path is the working one.
std::vector<std::string> list_folder(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end;
       !error && entry != end; entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  if (error) {
    throw IoError(fmt::format("cannot list '{}': {}", folder.string(), error.message()),
                  error.value());
  }
  return names;
}

// Following a link to a folder that holds it would list the same files again and again.
bool can_descend(const fs::path& path) {
  if (!fs::is_directory(status_of(path))) return false;
  std::error_code ignored;
  if (!fs::is_symlink(path, ignored)) return true;
  for (fs::path above = fs::absolute(path, ignored); above.has_relative_path();) {
    above = above.parent_path();
    if (fs::equivalent(above, path, ignored)) return false;
  }
  return true;
}

void add_folder(const fs::path& folder, std::vector<std::string>& files) {
  for (const std::string& name : list_folder(folder)) {
    const bool is_partition = name.find('=') != std::string::npos;
    if (name.starts_with('.') || (name.starts_with('_') && !is_partition)) continue;
    if (can_descend(folder / name)) {
      add_folder(folder / name, files);
    } else {
      add_if_it_has_data(folder / name, files);
    }
  }
}

void add_matches(const fs::path& found, std::span<const std::string> rest,
                 std::vector<std::string>& files) {
  if (rest.empty()) {
    add_if_it_has_data(found, files);
    return;
  }
  if (!found.empty() && !fs::is_directory(status_of(found))) return;
  const std::string& pattern = rest.front();
  if (!has_wildcard(pattern)) {
    add_matches(found / pattern, rest.subspan(1), files);
    return;
  }
  if (pattern == "**") add_matches(found, rest.subspan(1), files);
  for (const std::string& name : list_folder(found)) {
    if (fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD | FNM_NOESCAPE) != 0) continue;
    if (pattern != "**") {
      add_matches(found / name, rest.subspan(1), files);
    } else if (can_descend(found / name)) {
      add_matches(found / name, rest, files);
    }
  }
}

}  // namespace

std::string resolve_path(const std::string& path) {
  if (path.find('\0') != std::string::npos) fail<ArgumentError>("a path cannot hold a zero byte");
  const char* home = std::getenv("HOME");  // NOLINT(concurrency-mt-unsafe): we never set it
  return home != nullptr && path.starts_with("~/") ? home + path.substr(1) : path;
}

std::vector<std::string> expand_paths(std::span<const std::string> paths, bool glob) {
  std::vector<std::string> files;
  for (const std::string& given : paths) {
    const fs::path path = resolve_path(given);
    const fs::file_status status = status_of(path);
    std::vector<std::string> found;
    if (fs::is_directory(status)) {
      add_folder(path, found);
    } else if (glob && !fs::exists(status) && has_wildcard(path)) {
      std::vector<std::string> patterns(path.begin(), path.end());
      if (patterns.back() == "**") patterns.emplace_back("*");
      add_matches({}, patterns, found);
    } else {
      found.push_back(path);
    }
    std::ranges::sort(found);
    files.insert(files.end(), found.begin(), std::ranges::unique(found).begin());
  }
  return files;
}

std::string describe_paths(std::span<const std::string> paths) {
  if (paths.size() <= 1) return fmt::format("[{}]", paths.empty() ? "" : paths[0]);
  return fmt::format("[{}, ... {} other sources]", paths[0], paths.size() - 1);
}

}  // namespace frazil

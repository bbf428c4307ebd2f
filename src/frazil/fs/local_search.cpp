#include "frazil/fs/local_search.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <string>

#include "frazil/base/check.h"
#include "frazil/context/query_context.h"
#include "frazil/fs/local_input.h"
#include "frazil/fs/paths.h"
#include "frazil/fs/table_formats.h"

namespace frazil {
namespace {

namespace fs = std::filesystem;

fs::file_status status_of(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored);
}

// The names in a folder, where an empty path is the working one.
std::vector<std::string> list_folder(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end;
       !error && entry != end; entry.increment(error)) {
    check_stop();
    names.push_back(entry->path().filename());
  }
  if (error) {
    throw IoError(fmt::format("cannot list '{}': {}", folder.string(), error.message()),
                  error.value());
  }
  return names;
}

std::vector<std::string> names_if_any(const std::string& folder) {
  return fs::is_directory(status_of(folder)) && access(folder.c_str(), R_OK) == 0
             ? list_folder(folder)
             : std::vector<std::string>();
}

ino_t inode_of(const fs::path& path) {
  struct stat status = {};
  stat(path.c_str(), &status);
  return status.st_ino;
}

// The files that a local folder or glob stands for.
class LocalSearch {
 public:
  explicit LocalSearch(const SearchOptions& options) : options_(options) {}

  // A writer may swap in another folder during the listing, which then starts again.
  void add_folder(const fs::path& folder) {
    const size_t before = files_.size();
    for (ino_t inode = inode_of(folder);; files_.resize(before)) {
      try {
        add_entries(folder);
        if (inode == inode_of(folder)) return;
      } catch (const IoError&) {
        if (inode == inode_of(folder)) throw;
      }
      inode = inode_of(folder);
    }
  }

  void add_matches(const fs::path& found, std::span<const std::string> rest) {
    if (rest.empty()) {
      if (!is_missing(found)) add_file(found);
      return;
    }
    if (!found.empty() && !leads_to_folder(found)) return;
    const std::string& pattern = rest.front();
    if (!has_wildcard(pattern)) {
      add_matches(found / pattern, rest.subspan(1));
      return;
    }
    if (pattern == "**") add_matches(found, rest.subspan(1));
    for (const std::string& name : list_folder(found)) {
      if (!matches_pattern(pattern, name)) continue;
      if (pattern != "**") {
        add_matches(found / name, rest.subspan(1));
      } else if (leads_to_folder(found / name) && can_descend(found / name)) {
        add_matches(found / name, rest);
      }
    }
  }

  std::vector<ScanFile> finish() {
    std::ranges::sort(files_, {}, &ScanFile::path);
    files_.erase(std::ranges::unique(files_, {}, &ScanFile::path).begin(), files_.end());
    std::vector<std::string> paths;
    std::error_code ignored;
    const fs::path here = fs::current_path(ignored);
    for (const ScanFile& file : files_) paths.push_back((here / file.path).lexically_normal());
    refuse_files_of_tables(paths, names_if_any);
    return std::move(files_);
  }

 private:
  static bool is_missing(const fs::path& path) {
    std::error_code ignored;
    return fs::symlink_status(path, ignored).type() == fs::file_type::not_found;
  }

  // A dangling link may stand for an unmounted folder, so it is an error unless named like a file.
  static bool leads_to_folder(const fs::path& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    const bool is_like_file =
        path.has_extension() && path.filename().native().find('=') == std::string::npos;
    if (error && !is_like_file && !is_missing(path)) {
      throw IoError(fmt::format("cannot open '{}': {}", path.string(), error.message()),
                    error.value());
    }
    return fs::is_directory(status);
  }

  void add_entries(const fs::path& folder) {
    for (const std::string& name : list_folder(folder)) {
      if (is_hidden(name)) continue;
      can_descend(folder / name) ? add_folder(folder / name) : add_file(folder / name);
    }
  }

  void add_file(const fs::path& path) {
    check_stop();
    if (options_.hides(path)) return;
    struct stat status = {};
    if (stat(path.c_str(), &status) != 0) fail_system_call(fmt::format("open '{}'", path.string()));
    if (S_ISREG(status.st_mode) && status.st_size > 0) files_.push_back(local_file(path));
  }

  const SearchOptions& options_;
  std::vector<ScanFile> files_;
};

}  // namespace

std::vector<ScanFile> find_local_files(const fs::path& path, const SearchOptions& options) {
  std::error_code ignored;
  LocalSearch search(options);
  if (fs::is_directory(status_of(path))) {
    search.add_folder(path);
    return search.finish();
  }
  if (!options.glob || !has_wildcard(path.native()) ||
      fs::exists(fs::symlink_status(path, ignored))) {
    return options.hides(path) ? std::vector<ScanFile>() : std::vector{local_file(path)};
  }
  search.add_matches({}, glob_patterns(path));
  std::vector<ScanFile> files = search.finish();
  if (files.empty() && options.is_one_of_many) {
    const fs::path folder =
        fs::path(path.native().substr(0, path.native().find_first_of("*?["))).parent_path();
    check_empty_glob(path, folder.empty() || fs::is_directory(status_of(folder)));
  }
  return files;
}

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

}  // namespace frazil

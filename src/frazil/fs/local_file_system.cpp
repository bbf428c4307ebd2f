#include "frazil/fs/local_file_system.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "frazil/base/check.h"
#include "frazil/fs/local_input.h"
#include "frazil/fs/local_output.h"
#include "frazil/fs/local_search.h"
#include "frazil/fs/local_staging.h"
#include "frazil/fs/paths.h"

namespace frazil {
namespace {

namespace fs = std::filesystem;

std::string version_of(const struct stat& status) {
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

void add_files_below(const fs::path& root, const std::string& folder, const std::string& link,
                     std::vector<FileInfo>& files) {
  std::error_code error;
  for (fs::directory_iterator entry(root / folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const fs::path& path = entry->path();
    if (path.filename().native().starts_with(kStagingPrefix)) continue;
    const std::string name = folder + path.filename().native();
    struct stat status = {};
    std::error_code ignored;
    // Another writer may be removing it.
    if (stat(path.c_str(), &status) != 0 && !entry->is_symlink(ignored)) continue;
    if (!S_ISDIR(status.st_mode)) {
      files.push_back({name, static_cast<size_t>(status.st_size), version_of(status), link});
    } else if (can_descend(path)) {
      add_files_below(root, name + "/", link.empty() && entry->is_symlink(ignored) ? name : link,
                      files);
    }
  }
  if (error == std::errc::permission_denied) {
    files.push_back({folder, 0, "", link});
  } else if (error && error != std::errc::no_such_file_or_directory) {
    errno = error.value();
    fail_system_call(fmt::format("list '{}'", (root / folder).string()));
  }
}

class LocalFileSystem final : public FileSystem {
 public:
  ScanFile open(const std::string& path) const override { return local_file(resolve_path(path)); }

  std::vector<ScanFile> find(const std::string& path, const SearchOptions& options) const override {
    return find_local_files(resolve_path(path), options);
  }

  std::optional<FileInfo> stat(const std::string& path) const override {
    struct stat status = {};
    if (::stat(resolve_path(path).c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
    return FileInfo{path, static_cast<size_t>(status.st_size), version_of(status)};
  }

  std::vector<FileInfo> list(const std::string& folder) const override {
    std::vector<FileInfo> files;
    add_files_below(resolve_path(folder), "", "", files);
    std::ranges::sort(files, {}, &FileInfo::name);
    return files;
  }

  std::unique_ptr<OutputFile> create(const std::string& path, bool make_folders) const override {
    return local_output(path, make_folders);
  }

  void remove(const std::string& path) const override {
    const std::string resolved = resolve_path(path);
    if (unlink(resolved.c_str()) != 0 && errno != ENOENT) {
      fail_system_call(fmt::format("delete '{}'", path));
    }
  }

  bool rename(const std::string& from, const std::string& to) const override {
    return std::rename(resolve_path(from).c_str(), resolve_path(to).c_str()) == 0;
  }

  std::unique_ptr<Staging> stage(const std::string& folder) const override {
    return local_staging(*this, folder);
  }
};

}  // namespace

std::shared_ptr<const FileSystem> local_file_system() {
  return std::make_shared<LocalFileSystem>();
}

}  // namespace frazil

#include "frazil/io/sink/target_folder.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/fs/paths.h"

namespace frazil {
namespace {

namespace fs = std::filesystem;

std::string version_of(const struct stat& status) {
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

std::string version_of(const S3Bucket::Object& object) {
  return fmt::format("{} {}", object.size, object.modified);
}

void add_files_below(const fs::path& root, const std::string& folder, const std::string& link,
                     std::vector<TargetFolder::File>& files) {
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

}  // namespace

bool TargetFolder::File::is_data() const { return size > 0 && !is_hidden(name); }

TargetFolder::TargetFolder(const std::string& path, const StorageOptions& options)
    : path_(without_last_slash(resolve_path(path))), options_(options) {
  if (is_s3_url(path_)) {
    bucket_.emplace(path_, options);
    return;
  }
  std::error_code error;
  const fs::path absolute = fs::absolute(path_, error);
  if (!error) path_ = without_last_slash(fs::weakly_canonical(absolute, error));
  if (!error && fs::exists(path_) && !fs::is_directory(path_)) {
    error = std::make_error_code(std::errc::not_a_directory);
  }
  errno = error.value();
  if (error) fail_system_call(fmt::format("write '{}'", path));
}

std::vector<TargetFolder::File> TargetFolder::files() const {
  std::vector<File> files;
  if (bucket_) {
    for (const S3Bucket::Object& object : bucket_->list(path_)) {
      files.push_back({object.url.substr(path_.size() + 1), object.size, version_of(object)});
    }
    return files;
  }
  add_files_below(path_, "", "", files);
  std::ranges::sort(files, {}, &File::name);
  return files;
}

bool TargetFolder::has(const std::string& name) const {
  return bucket_ ? bucket_->find(path_of(name)).has_value()
                 : access(path_of(name).c_str(), F_OK) == 0;
}

void TargetFolder::copy_in(const std::string& local_path, const std::string& name) const {
  const auto output = bucket_ ? bucket_->create(path_of(name)) : local_output(path_of(name), true);
  read_in_parts(*local_file(local_path).open(),
                [&](std::string_view part) { output->write(part); });
  output->publish();
}

void TargetFolder::remove(const std::string& name) const {
  if (bucket_) {
    bucket_->remove(path_of(name));
    return;
  }
  if (unlink(path_of(name).c_str()) != 0 && errno != ENOENT) {
    fail_system_call(fmt::format("delete '{}'", path_of(name)));
  }
  fs::path emptied = fs::path(name).parent_path();
  while (!emptied.empty() && rmdir(path_of(emptied).c_str()) == 0) emptied = emptied.parent_path();
}

std::string version_at(const std::string& path, const StorageOptions& options) {
  if (is_s3_url(path)) {
    const S3Bucket bucket(path, options);
    return bucket.find(path) ? bucket.entity_tag(path) : "";
  }
  struct stat status = {};
  const bool is_file = stat(resolve_path(path).c_str(), &status) == 0 && S_ISREG(status.st_mode);
  return is_file ? version_of(status) : "";
}

std::string without_last_slash(std::string path) {
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

std::string folder_part(const std::string& name) { return name.substr(0, name.rfind('/') + 1); }

}  // namespace frazil

#include "frazil/io/sink/staged_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>

#include "frazil/base/check.h"
#include "frazil/base/config.h"
#include "frazil/base/warning.h"
#include "frazil/io/file/paths.h"

namespace frazil {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxCommitIdBytes = 64;
// For more, one sync of the whole file system is quicker.
constexpr size_t kFilesSyncedSingly = 64;
constexpr size_t kUploadBytes = size_t{4} << 20;
// A staging folder is locked just after it is made, so only an older one can be told abandoned.
constexpr auto kAbandonedAfter = std::chrono::minutes(1);

std::string commit_marker(const std::string& id) {
  return "_frazil_commit_v1_" + percent_encode(id);
}

// FNV-1a, since a later version must find the same files.
std::string commit_token(const std::string& id) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : id) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

std::string without_last_slash(std::string path) {
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

// Negative if the folder cannot be opened or locked.
int lock_folder(const fs::path& folder, int flags) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
  if (descriptor < 0 || flock(descriptor, LOCK_EX | flags) == 0) return descriptor;
  close(descriptor);
  return -1;
}

// Writers to one folder publish one at a time, where the file system has locks.
class PublishingLock {
 public:
  explicit PublishingLock(const fs::path& folder) : descriptor_(lock_folder(folder, 0)) {}
  ~PublishingLock() { close(descriptor_); }
  PublishingLock(const PublishingLock&) = delete;
  PublishingLock& operator=(const PublishingLock&) = delete;

 private:
  int descriptor_;
};

void remove_abandoned_staging(const fs::path& folder) {
  std::error_code error;
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with(kStagingPrefix) ||
        fs::file_time_type::clock::now() - entry->last_write_time(ignored) < kAbandonedAfter) {
      continue;
    }
    if (const int lock = lock_folder(entry->path(), LOCK_NB); lock >= 0) {
      fs::remove_all(entry->path(), ignored);
      close(lock);
    }
  }
}

void check_step(const std::error_code& error, const fs::path& path) {
  errno = error.value();
  if (error) fail_system_call(fmt::format("write '{}'", path.string()));
}

void make_folders(const fs::path& folder) { check_step(create_folders(folder), folder); }

bool on_one_device(const fs::path& left, const fs::path& right) {
  struct stat first = {};
  struct stat second = {};
  return stat(left.c_str(), &first) != 0 || stat(right.c_str(), &second) != 0 ||
         first.st_dev == second.st_dev;
}

}  // namespace

void check_partitions(const PartitionBy& partitions) {
  const std::string mode = partitions.mode.value_or("append");
  if (mode != "overwrite_partitions" && mode != "append" && mode != "overwrite" &&
      mode != "error") {
    fail<ArgumentError>(
        "`mode` must be 'overwrite_partitions', 'append', 'overwrite' or 'error', got '{}'", mode);
  }
  if (partitions.base_path.empty()) fail<ArgumentError>("`base_path` cannot be empty");
  if (partitions.max_rows_per_file == 0) fail<ArgumentError>("`max_rows_per_file` cannot be 0");
  if (const auto& id = partitions.commit_id;
      id && (id->empty() || id->size() > kMaxCommitIdBytes)) {
    fail<ArgumentError>("`commit_id` must have 1 to {} bytes", kMaxCommitIdBytes);
  }
}

bool is_committed(const PartitionBy& partitions, const StorageOptions& storage_options) {
  if (!partitions.commit_id) return false;
  const std::string marker = without_last_slash(resolve_path(partitions.base_path)) + "/" +
                             commit_marker(*partitions.commit_id);
  if (is_s3_url(marker)) return S3Bucket(marker, storage_options).find(marker).has_value();
  return access(marker.c_str(), F_OK) == 0;
}

StagedFolder::StagedFolder(const PartitionBy& partitions, const StorageOptions& storage_options)
    : partitions_(partitions),
      mode_(partitions.mode.value_or("")),
      base_(without_last_slash(resolve_path(partitions.base_path))),
      token_(partitions.commit_id ? commit_token(*partitions.commit_id) : random_token()) {
  if (is_s3_url(base_)) {
    bucket_.emplace(base_, storage_options);
  } else {
    std::error_code error;
    base_ = without_last_slash(fs::weakly_canonical(fs::absolute(base_), error));
    if (!error && fs::exists(base_) && !fs::is_directory(base_)) {
      error = std::make_error_code(std::errc::not_a_directory);
    }
    check_step(error, partitions.base_path);
  }
  if (mode_ == "append") {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    name_prefix_ = fmt::format("{:016x}-{}-", std::chrono::nanoseconds(now).count(), token_);
  }
  refuse_existing_data();
  make_staging_folder();
}

StagedFolder::~StagedFolder() {
  // Renamed first, so that another process cannot add to it while it is being removed.
  const fs::path dropped = fs::path(staging_) += "-dropped";
  std::error_code error;
  fs::rename(staging_, dropped, error);
  fs::remove_all(error ? staging_ : dropped, error);
  close(staging_lock_);
}

void StagedFolder::make_staging_folder() {
  // Beside the target, so that no reader of it meets unfinished files, if a rename can cross over.
  fs::path home = bucket_ ? fs::path(Config::spill_directory()) : fs::path(base_).parent_path();
  if (!bucket_ && fs::exists(base_) &&
      (access(home.c_str(), W_OK) != 0 || !on_one_device(home, base_))) {
    home = base_;
  }
  make_folders(home);
  remove_abandoned_staging(home);
  staging_ = home / (std::string(kStagingPrefix) + random_token());
  if (mkdir(staging_.c_str(), S_IRWXU) != 0) fail_system_call(fmt::format("write '{}'", base_));
  staging_lock_ = lock_folder(staging_, LOCK_NB);
}

std::string StagedFolder::claim(const std::string& name) {
  const std::string given = without_last_slash(partitions_.base_path) + "/";
  const fs::path path =
      fs::path(name.starts_with(given) ? name.substr(given.size()) : name).lexically_normal();
  if (path.is_absolute() || !path.has_filename() || path == "." || *path.begin() == ".." ||
      name.find('\0') != std::string::npos) {
    fail<ComputeError>("the path '{}' is not that of a file within '{}'", name, base_);
  }
  if (!claimed_.insert(path).second) {
    fail<ComputeError>("two files would have the path '{}'", final_path(path));
  }
  return path;
}

std::unique_ptr<OutputFile> StagedFolder::create(const std::string& name) const {
  return private_output(staging_ / "files" / name, final_path(name));
}

void StagedFolder::adopt(const std::string& path, const std::string& name) const {
  const fs::path staged = staging_ / "files" / name;
  make_folders(staged.parent_path());
  std::error_code error;
  fs::rename(path, staged, error);
  check_step(error, final_path(name));
}

std::string StagedFolder::numbered_name(const std::string& folder, size_t index,
                                        const std::string& extension) const {
  return fmt::format("{}{}{:08x}{}", folder, name_prefix_, index, extension);
}

// Makes these files durable, and the folders from `root` down to them.
void StagedFolder::sync(const fs::path& root, const std::vector<std::string>& names) const {
  if (bucket_) return;
  const auto check = [&](bool succeeded) {
    if (!succeeded) fail_system_call(fmt::format("write '{}'", base_));
  };
  if (names.size() > kFilesSyncedSingly && staging_lock_ >= 0) {
    check(syncfs(staging_lock_) == 0);
    return;
  }
  std::set<fs::path> folders;
  for (const std::string& name : names) {
    const int descriptor = open((root / name).c_str(), O_RDONLY | O_CLOEXEC);
    const bool is_synced = descriptor >= 0 && fsync(descriptor) == 0;
    if (descriptor >= 0) close(descriptor);
    check(is_synced);
    for (fs::path above = name; !above.empty();) folders.insert(above = above.parent_path());
  }
  for (const fs::path& folder : folders) sync_folder(root / folder);
}

std::string StagedFolder::final_path(const std::string& name) const {
  return without_last_slash(partitions_.base_path) + "/" + name;
}

std::vector<std::string> StagedFolder::existing_files(const std::string& folder) const {
  const std::string path = folder.empty() ? base_ : base_ + "/" + folder;
  std::vector<std::string> names;
  if (bucket_) {
    for (const auto& object : bucket_->list(path)) names.push_back(object.url);
  } else if (fs::is_directory(path)) {
    std::error_code error;
    for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
         entry.increment(error)) {
      if (entry->path().filename().string().starts_with(kStagingPrefix)) {
        entry.disable_recursion_pending();
      } else if (!entry->is_directory(error)) {
        names.push_back(entry->path());
      }
    }
    check_step(error, path);
  }
  for (std::string& name : names) name.erase(0, base_.size() + 1);
  return names;
}

void StagedFolder::refuse_existing_data() const {
  if (mode_ != "error") return;
  for (const std::string& name : existing_files("")) {
    if (is_hidden(name)) continue;
    throw IoError(fmt::format("'{}' holds data already, such as '{}', and mode is 'error'",
                              partitions_.base_path, name),
                  EEXIST);
  }
}

// Swaps each folder in whole. False, with nothing done, where that is not possible.
bool StagedFolder::replace_folders(const std::set<std::string>& folders) const {
  const bool is_whole = folders.contains("");
  if (bucket_ || (is_whole && staging_.parent_path() == base_)) return false;
  // A process in the old folder would be left in a deleted one.
  if (std::error_code ignored; is_whole && fs::equivalent(base_, ".", ignored)) return false;
  bool is_first = true;
  for (const std::string& folder : folders) {
    const fs::path staged = without_last_slash(staging_ / "files" / folder);
    const fs::path target = without_last_slash(fs::path(base_) / folder);
    make_folders(staged);
    make_folders(target.parent_path());
    struct stat old = {};
    const bool exists = stat(target.c_str(), &old) == 0;
    if (exists) chmod(staged.c_str(), old.st_mode & ALLPERMS);
    if (renameat2(AT_FDCWD, staged.c_str(), AT_FDCWD, target.c_str(),
                  exists ? RENAME_EXCHANGE : 0) != 0) {
      if (is_first) return false;
      fail_system_call(fmt::format("write '{}'", target.string()));
    }
    is_first = false;
  }
  if (is_whole) sync_folder(fs::path(base_).parent_path());
  return true;
}

void StagedFolder::move_in(const std::string& name) const {
  const fs::path staged = staging_ / "files" / name;
  const fs::path target = base_ + "/" + name;
  if (!bucket_) {
    make_folders(target.parent_path());
    std::error_code error;
    fs::rename(staged, target, error);
    check_step(error, target);
    return;
  }
  const auto input = local_file(staged).open();
  const auto output = bucket_->create(target);
  for (size_t done = 0; done < input->size(); done += kUploadBytes) {
    const Buffer part = input->read(done, std::min(kUploadBytes, input->size() - done));
    output->write({part.as<char>(), part.size()});
  }
  output->publish();
}

void StagedFolder::remove(const std::string& name) const {
  if (bucket_) {
    bucket_->remove(base_ + "/" + name);
    return;
  }
  std::error_code error;
  fs::remove(fs::path(base_) / name, error);
  check_step(error, name);
}

// File by file, the new before the old go. Returns the older files that stay in those folders.
std::vector<std::string> StagedFolder::publish_files(const std::vector<std::string>& names,
                                                     const std::set<std::string>& folders) const {
  std::set<std::string> old;
  for (const std::string& folder : folders) {
    for (std::string& name : existing_files(folder)) old.insert(std::move(name));
  }
  for (const std::string& name : names) {
    if (mode_ == "append" && old.contains(name)) {
      throw IoError(fmt::format("appending would replace '{}'", final_path(name)), EEXIST);
    }
    old.erase(name);
  }
  for (const std::string& name : names) move_in(name);
  if (!old.empty()) sync(base_, names);
  std::vector<std::string> left;
  for (const std::string& name : old) {
    // An earlier try at this commit may have stopped halfway through publishing.
    if (mode_.starts_with("overwrite") || name.find("-" + token_ + "-") != std::string::npos) {
      remove(name);
    } else if (!is_hidden(name)) {
      left.push_back(name);
    }
  }
  return left;
}

bool StagedFolder::publish(const std::vector<std::string>& names) {
  std::set<std::string> folders;
  if (mode_ == "overwrite") folders.insert("");
  for (const std::string& name : names) {
    const fs::path folder = fs::path(name).parent_path();
    if (mode_ == "overwrite_partitions" && !partitions_.key.empty() &&
        partitions_.file_path_provider &&
        std::distance(folder.begin(), folder.end()) != std::ssize(partitions_.key)) {
      fail<InvalidOperationError>(
          "mode 'overwrite_partitions' replaces folders, so '{}' needs one for each key", name);
    }
    if (mode_ != "overwrite") folders.insert(folder);
  }

  sync(staging_ / "files", names);
  std::vector<std::string> left;
  {
    if (!bucket_) make_folders(base_);
    const PublishingLock lock(bucket_ ? staging_ / "files" : fs::path(base_));
    const std::string marker = commit_marker(partitions_.commit_id.value_or(""));
    if (partitions_.commit_id && !bucket_ && fs::exists(fs::path(base_) / marker)) return false;
    refuse_existing_data();
    if (!mode_.starts_with("overwrite") || !replace_folders(folders)) {
      left = publish_files(names, folders);
    }
    sync(base_, names);
    if (partitions_.commit_id) {
      create(marker)->publish();
      move_in(marker);
      sync(base_, {marker});
    }
  }
  if (mode_.empty() && !left.empty()) {
    warn(fmt::format(
        "{} older file(s), such as '{}', remain in the partitions that were written; pass "
        "mode='overwrite_partitions' to replace them, or mode='append' to add to them",
        left.size(), final_path(left[0])));
  }
  return true;
}

}  // namespace frazil

#include "frazil/fs/staging.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>

#include "frazil/base/check.h"
#include "frazil/context/settings.h"
#include "frazil/fs/access.h"

namespace frazil {
namespace {

namespace fs = std::filesystem;

// For more, one sync of the whole file system is quicker.
constexpr size_t kFilesSyncedSingly = 64;
// A staging folder is locked just after it is made, so only an older one can be told abandoned.
constexpr auto kAbandonedAfter = std::chrono::minutes(1);

void remove_abandoned_staging(const fs::path& folder) {
  std::error_code error;
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with(kStagingPrefix) ||
        fs::file_time_type::clock::now() - entry->last_write_time(ignored) < kAbandonedAfter) {
      continue;
    }
    if (const FolderLock lock(entry->path(), false); lock.descriptor() >= 0) {
      fs::remove_all(entry->path(), ignored);
    }
  }
}

// A rename cannot cross a mount, even one of the same device.
bool is_mount_point(const fs::path& folder) {
  struct statx own = {};
  struct statx above = {};
  return statx(AT_FDCWD, folder.c_str(), 0, 0, &own) == 0 &&
         statx(AT_FDCWD, folder.parent_path().c_str(), 0, 0, &above) == 0 &&
         ((own.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0 ||
          own.stx_dev_major != above.stx_dev_major || own.stx_dev_minor != above.stx_dev_minor);
}

// Beside the target, so that no reader of it meets unfinished files, if a rename can cross over.
fs::path home_of_staging(const TargetFolder& target) {
  if (!target.is_local()) return settings().spill_directory;
  const fs::path folder = target.path();
  const bool must_be_within =
      fs::exists(folder) && (!is_writable(folder.parent_path()) || is_mount_point(folder));
  return must_be_within ? folder : folder.parent_path();
}

}  // namespace

void check_step(const std::error_code& error, const fs::path& path) {
  errno = error.value();
  if (error) fail_system_call(fmt::format("write '{}'", path.string()));
}

FolderLock::FolderLock(const fs::path& folder, bool waits) {
  for (;; close(descriptor_)) {
    descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor_ < 0) return;
    if (flock(descriptor_, LOCK_EX | (waits ? 0 : LOCK_NB)) != 0) {
      if (errno == EINTR) continue;
      close(std::exchange(descriptor_, -1));
      return;
    }
    // Whoever held the lock may have put another folder at this path.
    struct stat held = {};
    struct stat named = {};
    if (fstat(descriptor_, &held) != 0 || stat(folder.c_str(), &named) != 0 ||
        held.st_ino == named.st_ino) {
      return;
    }
  }
}

FolderLock::~FolderLock() { close(descriptor_); }

Staging::Staging(const TargetFolder& target) : target_(target) {
  const fs::path home = home_of_staging(target);
  check_step(create_folders(home), home);
  remove_abandoned_staging(home);
  root_ = home / (std::string(kStagingPrefix) + random_token());
  if (mkdir(root_.c_str(), S_IRWXU) != 0)
    fail_system_call(fmt::format("write '{}'", target.path()));
  lock_.emplace(root_, false);
}

Staging::~Staging() {
  // Renamed first, so that another process cannot add to it while it is being removed.
  const fs::path dropped = fs::path(root_) += "-dropped";
  std::error_code error;
  fs::rename(root_, dropped, error);
  fs::remove_all(error ? root_ : dropped, error);
}

bool Staging::make_like(const fs::path& path, const fs::path& model) const {
  check_step(create_folders(path), model);
  std::error_code ignored;
  if (!target_.is_local() || !fs::is_directory(model, ignored)) return true;
  const bool is_alike = copy_access(model, path);
  fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, ignored);
  return is_alike;
}

void Staging::make_folder(const std::string& folder) {
  if (folders_.contains(folder)) return;
  if (!folder.empty()) make_folder(folder_part(without_last_slash(folder)));
  has_targets_access_ &= make_like(without_last_slash(path_of(folder)), target_.path_of(folder));
  folders_.insert(folder);
}

fs::path Staging::make_scratch() const {
  make_like(root_ / "scratch", target_.path());
  return root_ / "scratch";
}

bool Staging::swap_in(const std::string& folder) const {
  const fs::path staged = without_last_slash(path_of(folder));
  const fs::path target = without_last_slash(target_.path_of(folder));
  if (!target_.is_local() || !has_targets_access_ || root_.parent_path() == target) return false;
  // A process in the old folder would be left in a deleted one.
  std::error_code ignored;
  if (fs::equivalent(target, ".", ignored)) return false;
  check_step(create_folders(target.parent_path()), target);
  const bool exists = fs::exists(target, ignored);
  if (exists) fs::permissions(staged, fs::status(target, ignored).permissions(), ignored);
  if (renameat2(AT_FDCWD, staged.c_str(), AT_FDCWD, target.c_str(), exists ? RENAME_EXCHANGE : 0) !=
      0) {
    return false;
  }
  if (folder.empty()) sync_folder(target.parent_path());
  return true;
}

void Staging::sync(const fs::path& root, const std::vector<std::string>& names) const {
  if (!target_.is_local()) return;
  const auto check = [&](bool succeeded) {
    if (!succeeded) fail_system_call(fmt::format("write '{}'", target_.path()));
  };
  if (names.size() > kFilesSyncedSingly && lock_->descriptor() >= 0) {
    check(syncfs(lock_->descriptor()) == 0);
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

}  // namespace frazil

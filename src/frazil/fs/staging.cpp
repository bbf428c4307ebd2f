#include "frazil/fs/staging.h"

#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <utility>

#include "frazil/base/check.h"
#include "frazil/fs/local_input.h"
#include "frazil/fs/local_output.h"
#include "frazil/fs/paths.h"

namespace frazil {
namespace {

namespace fs = std::filesystem;

// A staging folder is locked just after it is made, so a new one may be unlocked but still in use.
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

}  // namespace

Staging::Staging(const FileSystem& system, std::string target, const fs::path& home)
    : system_(system), target_(std::move(target)) {
  check_write(create_folders(home), home);
  remove_abandoned_staging(home);
  root_ = home / (std::string(kStagingPrefix) + random_token());
  if (mkdir(root_.c_str(), S_IRWXU) != 0) fail_system_call(fmt::format("write '{}'", target_));
  lock_.emplace(root_, false);
}

Staging::~Staging() {
  // Renamed first, so that another process cannot add to it while it is being removed.
  const fs::path dropped = fs::path(root_) += "-dropped";
  std::error_code error;
  fs::rename(root_, dropped, error);
  fs::remove_all(error ? root_ : dropped, error);
}

void Staging::create_folder(const fs::path& path, const std::string& counterpart) {
  check_write(create_folders(path), counterpart);
}

void Staging::make_folder(const std::string& folder) {
  if (folders_.contains(folder)) return;
  if (!folder.empty()) make_folder(folder_part(without_last_slash(folder)));
  create_folder(without_last_slash(path_of(folder)), target_path(folder));
  folders_.insert(folder);
}

std::unique_ptr<OutputFile> Staging::create(const std::string& name, std::string shown_path) const {
  return private_output(path_of(name), std::move(shown_path));
}

fs::path Staging::make_scratch() {
  create_folder(root_ / "scratch", target_);
  return root_ / "scratch";
}

void Staging::adopt(const std::string& path, const std::string& name,
                    const std::string& shown_path) const {
  const fs::path staged = path_of(name);
  std::error_code error;
  fs::rename(path, staged, error);
  check_write(error, shown_path);
  // Unlike a new file, a moved one does not take its folder's group.
  struct stat folder = {};
  if (stat(staged.parent_path().c_str(), &folder) == 0 && (folder.st_mode & S_ISGID) != 0) {
    [[maybe_unused]] const int refused = chown(staged.c_str(), -1, folder.st_gid);
  }
}

std::shared_ptr<void> Staging::begin_publishing(const std::vector<std::string>& /*names*/,
                                                const std::string& /*shown_folder*/) const {
  return nullptr;
}

void Staging::copy_to_target(const std::string& name) const {
  const auto output = system_.create(target_path(name), /*make_folders=*/true);
  read_in_parts(*local_file(path_of(name)).open(),
                [&](std::string_view part) { output->write(part); });
  output->publish();
}

void Staging::publish(const FolderChange& change) const {
  for (const std::string& name : change.added) copy_to_target(name);
  const std::set<std::string> added(change.added.begin(), change.added.end());
  for (const FileInfo& file : change.replaced) {
    if (!added.contains(file.name)) system_.remove(target_path(file.name));
  }
}

}  // namespace frazil

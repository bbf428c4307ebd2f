#include "frazil/fs/staging.h"

#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <deque>
#include <utility>

#include "frazil/base/check.h"
#include "frazil/context/query_context.h"
#include "frazil/fs/clean_up.h"
#include "frazil/fs/local_input.h"
#include "frazil/fs/local_output.h"
#include "frazil/fs/paths.h"

namespace frazil {
namespace {

namespace fs = std::filesystem;

// A staging folder is locked just after it is made, so a new one may be unlocked but still in use.
constexpr auto kAbandonedAfter = std::chrono::minutes(1);
constexpr size_t kCopiesAtOnce = 32;
constexpr size_t kCopiedBytesAtOnce = size_t{256} << 20;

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

std::unique_ptr<OutputFile> start_copy(const FileSystem& system, const std::string& from,
                                       const std::string& to) {
  auto output = system.create(to, /*make_folders=*/true);
  read_in_parts(*local_file(from).open(), [&](std::string_view part) {
    check_stop();
    output->write(part);
  });
  output->start_publishing();
  return output;
}

using Copies = std::deque<std::unique_ptr<OutputFile>>;

void take_back(const FileSystem& system, Copies& copies, std::span<const std::string> paths) {
  for (; !copies.empty(); copies.pop_front()) copies.front()->settle();
  system.remove_all(paths);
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
  start_copy(system_, path_of(name), target_path(name))->publish();
}

void Staging::publish(const FolderChange& change) const {
  std::set<std::string> replaced;
  for (const FileInfo& file : change.replaced) replaced.insert(target_path(file.name));
  std::vector<std::string> new_paths;
  Copies copies;
  try {
    for (const std::string& name : change.added) {
      if (replaced.erase(target_path(name)) == 0) new_paths.push_back(target_path(name));
      copies.push_back(start_copy(system_, path_of(name), target_path(name)));
      size_t bytes = 0;
      for (const auto& copy : copies) bytes += copy->size();
      for (; copies.size() > kCopiesAtOnce || bytes > kCopiedBytesAtOnce; copies.pop_front()) {
        copies.front()->publish();
        bytes -= copies.front()->size();
      }
    }
    for (; !copies.empty(); copies.pop_front()) copies.front()->publish();
  } catch (...) {
    // Those that are on their way may yet arrive, so they must do that before they are removed.
    clean_up([system = system_.shared_from_this(), new_paths,
              copies = std::make_shared<Copies>(std::move(copies))] {
      take_back(*system, *copies, new_paths);
    });
    throw;
  }
  system_.remove_all(std::vector(replaced.begin(), replaced.end()));
}

}  // namespace frazil

#include "frazil/fs/local_staging.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>

#include "frazil/base/check.h"
#include "frazil/fs/access.h"
#include "frazil/fs/local_output.h"
#include "frazil/fs/paths.h"
#include "frazil/platform/files.h"

namespace frazil {
namespace {

namespace fs = std::filesystem;

bool is_within(std::string name, const std::set<std::string>& folders) {
  do {
    name = folder_part(without_last_slash(name));
  } while (!name.empty() && !folders.contains(name));
  return folders.contains(name);
}

// The number of permission bits that it gives to its group and to others.
int openness(const std::string& path) {
  struct stat status = {};
  stat(path.c_str(), &status);
  return std::popcount(status.st_mode & (S_IRWXG | S_IRWXO));
}

// Beside the target, so that its readers never meet unfinished files; but within it if its parent
// cannot be written or is on another mount, since a rename cannot cross mounts.
fs::path home_of_staging(const fs::path& target) {
  const bool must_be_within =
      fs::exists(target) && (!is_writable(target.parent_path()) || is_mount_point(target));
  return must_be_within ? target : target.parent_path();
}

class LocalStaging final : public Staging {
 public:
  LocalStaging(const FileSystem& system, const std::string& target)
      : Staging(system, target, home_of_staging(target)) {}

  std::shared_ptr<void> begin_publishing(const std::vector<std::string>& names,
                                         const std::string& shown_folder) const override;
  void publish(const FolderChange& change) const override;
  void publish_one(const std::string& name) const override {
    move_in(name);
    sync(target(), {name});
  }

 private:
  void create_folder(const fs::path& path, const std::string& counterpart) override;
  void check_writable(const FolderChange& change) const;
  std::set<std::string> inherit_permissions(const FolderChange& change) const;
  bool swap_in(const std::string& folder) const;
  std::set<std::string> swap_folders(const FolderChange& change) const;
  void move_in(const std::string& name) const;
  void remove_from_target(const std::string& name) const;
  void sync(const fs::path& top, const std::vector<std::string>& names) const;

  bool has_targets_permissions_ = true;  // Whether every staged folder got its counterpart's.
};

void LocalStaging::create_folder(const fs::path& path, const std::string& counterpart) {
  check_write(create_folders(path), counterpart);
  std::error_code ignored;
  if (!fs::is_directory(counterpart, ignored)) return;
  has_targets_permissions_ &= copy_access(counterpart, path);
  fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, ignored);
}

std::shared_ptr<void> LocalStaging::begin_publishing(const std::vector<std::string>& names,
                                                     const std::string& shown_folder) const {
  struct Locks {
    Locks(const fs::path& target, const fs::path& staged)
        : target(target, true), staged(staged, false) {}

    FolderLock target;
    FolderLock staged;  // It may be swapped in, and then is the folder that other writers lock.
  };
  sync(path_of(""), names);
  check_write(create_folders(target()), shown_folder);
  return std::make_shared<Locks>(target(), without_last_slash(path_of("")));
}

// Renames would replace read-only files and folders without complaint, or fail halfway.
void LocalStaging::check_writable(const FolderChange& change) const {
  std::set<std::string> changed;
  for (const FileInfo& file : change.replaced) {
    if (!is_hidden(file.name)) changed.insert({file.name, folder_part(file.name)});
  }
  for (const std::string& name : change.added) {
    std::string folder = folder_part(name);
    while (!folder.empty() && !changed.contains(folder) &&
           access(target_path(folder).c_str(), F_OK) != 0) {
      folder = folder_part(without_last_slash(folder));
    }
    changed.insert(folder);
  }
  for (const std::string& name : changed) {
    if (!is_writable(target_path(name)) && errno != ENOENT) {
      fail_system_call(fmt::format("write '{}/{}'", change.shown_folder, name));
    }
  }
}

// A new file gets the permissions of the old file of its name, or else of its most private
// predecessor. In a new subfolder of a target that is replaced whole, it gets those of the most
// open old file. Returns the names whose own old file has permissions that could not all be copied.
std::set<std::string> LocalStaging::inherit_permissions(const FolderChange& change) const {
  constexpr int kNoModel = -1;
  std::vector<int> ranks;
  for (const FileInfo& file : change.replaced) {
    const bool is_model = !is_hidden(file.name) && fs::is_regular_file(target_path(file.name));
    ranks.push_back(is_model ? openness(target_path(file.name)) : kNoModel);
  }
  std::optional<size_t> most_open;
  if (const auto most = std::ranges::max_element(ranks);
      change.scope == FolderChange::Scope::WholeFolder && most != ranks.end() &&
      *most != kNoModel) {
    most_open = most - ranks.begin();
  }
  std::set<std::string> incomplete;
  for (const std::string& name : change.added) {
    if (fs::is_regular_file(target_path(name))) {
      if (!copy_access(target_path(name), path_of(name))) incomplete.insert(name);
      continue;
    }
    std::optional<size_t> model;
    for (const size_t old : change.predecessors(name)) {
      if (ranks[old] != kNoModel && (!model || ranks[old] < ranks[*model])) model = old;
    }
    if (!model) model = most_open;
    if (model) copy_access(target_path(change.replaced[*model].name), path_of(name));
  }
  return incomplete;
}

// Puts a staged folder in the place of the target's. False, with nothing done, where that is not
// possible or would change who owns it.
bool LocalStaging::swap_in(const std::string& folder) const {
  const fs::path staged = without_last_slash(path_of(folder));
  const fs::path old = without_last_slash(target_path(folder));
  if (!has_targets_permissions_ || root().parent_path() == old) return false;
  // A process in the old folder would be left in a deleted one.
  std::error_code ignored;
  if (fs::equivalent(old, ".", ignored)) return false;
  check_write(create_folders(old.parent_path()), old);
  const bool exists = fs::exists(old, ignored);
  if (exists) fs::permissions(staged, fs::status(old, ignored).permissions(), ignored);
  if (!(exists ? exchange_paths(staged, old) : system().rename(staged, old))) return false;
  if (folder.empty()) sync_folder(old.parent_path());
  return true;
}

// Swaps in whole folders where it can, and returns those.
std::set<std::string> LocalStaging::swap_folders(const FolderChange& change) const {
  std::set<std::string> folders;
  if (change.scope == FolderChange::Scope::WholeFolder) folders.insert("");
  for (const std::string& name : change.added) folders.insert(folder_part(name));
  if (folders.contains("")) {
    for (const std::string& name : change.markers) {
      create(name, change.shown_folder + "/" + name)->publish();
    }
    if (!change.markers.empty()) sync(path_of(""), change.markers);
    folders = {""};
  }
  std::set<std::string> swapped;
  for (const std::string& folder : folders) {
    if (!is_within(folder, swapped) && swap_in(folder)) swapped.insert(folder);
  }
  return swapped;
}

void LocalStaging::move_in(const std::string& name) const {
  const fs::path path = target_path(name);
  check_write(create_folders(path.parent_path()), path);
  if (!system().rename(path_of(name), path)) copy_to_target(name);
}

// Also removes the folders that this leaves empty.
void LocalStaging::remove_from_target(const std::string& name) const {
  system().remove(target_path(name));
  fs::path emptied = fs::path(name).parent_path();
  while (!emptied.empty() && rmdir(target_path(emptied).c_str()) == 0) {
    emptied = emptied.parent_path();
  }
}

void LocalStaging::publish(const FolderChange& change) const {
  check_writable(change);
  // Only a copy into the old file keeps permissions that could not be given to the new one.
  const std::set<std::string> to_copy = inherit_permissions(change);
  std::set<std::string> swapped;
  if (change.scope != FolderChange::Scope::Files && to_copy.empty()) swapped = swap_folders(change);
  for (const std::string& name : change.added) {
    if (!is_within(name, swapped)) to_copy.contains(name) ? copy_to_target(name) : move_in(name);
  }
  sync(target(), change.added);

  const std::set<std::string> added(change.added.begin(), change.added.end());
  std::set<std::string> removed;
  for (const FileInfo& file : change.replaced) {
    if (is_within(file.name, swapped) || added.contains(file.name)) continue;
    // Files behind a link belong to another folder, so only the link is removed, unless this write
    // added files through it.
    const auto next = added.lower_bound(file.link + "/");
    const bool is_own =
        file.link.empty() || (next != added.end() && next->starts_with(file.link + "/"));
    removed.insert(is_own ? file.name : file.link);
  }
  for (const std::string& name : removed) remove_from_target(name);
  if (!removed.empty()) sync(target(), change.added);
}

// Makes these files durable, and the folders from `top` down to them.
void LocalStaging::sync(const fs::path& top, const std::vector<std::string>& names) const {
  sync_files(top, names, root_lock().descriptor(), target());
}

}  // namespace

std::unique_ptr<Staging> local_staging(const FileSystem& system, const std::string& target) {
  return std::make_unique<LocalStaging>(system, target);
}

}  // namespace frazil

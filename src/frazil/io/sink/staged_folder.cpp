#include "frazil/io/sink/staged_folder.h"

#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <chrono>

#include "frazil/base/check.h"
#include "frazil/fs/access.h"
#include "frazil/fs/paths.h"
#include "frazil/io/scan/unite_schemas.h"
#include "frazil/io/sink/folder_fit.h"

namespace frazil {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxCommitIdBytes = 64;

std::string commit_marker(const std::string& id) {
  return std::string(kCommitPrefix) + percent_encode(id);
}

// FNV-1a, since a later version must find the same files.
std::string commit_token(const std::string& id) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : id) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

Schema key_schema_of(const PartitionBy& partitions, const Schema& schema) {
  Schema keys;
  for (const std::string& name : partitions.key) keys.add(schema[schema.index_of(name)]);
  return keys;
}

bool is_within(std::string name, const std::set<std::string>& folders) {
  do {
    name = folder_part(without_last_slash(name));
  } while (!name.empty() && !folders.contains(name));
  return folders.contains(name);
}

// How many of its permissions are for others than its owner.
int openness(const std::string& path) {
  struct stat status = {};
  stat(path.c_str(), &status);
  return std::popcount(status.st_mode & (S_IRWXG | S_IRWXO));
}

}  // namespace

void check_partitions(const PartitionBy& partitions) {
  const std::string mode = partitions.mode.value_or("append");
  if (mode != "overwrite_partitions" && mode != "append" && mode != "overwrite" &&
      mode != "error") {
    fail<ArgumentError>(
        "`mode` must be 'overwrite_partitions', 'append', 'overwrite' or 'error', got '{}'", mode);
  }
  parse_policy("schema_mode", partitions.schema_mode, "merge", "strict");
  if (partitions.base_path.empty()) fail<ArgumentError>("`base_path` cannot be empty");
  if (partitions.max_rows_per_file == 0) fail<ArgumentError>("`max_rows_per_file` cannot be 0");
  if (const auto& id = partitions.commit_id;
      id && (id->empty() || id->size() > kMaxCommitIdBytes)) {
    fail<ArgumentError>("`commit_id` must have 1 to {} bytes", kMaxCommitIdBytes);
  }
}

bool is_committed(const PartitionBy& partitions, const StorageOptions& storage_options) {
  return partitions.commit_id && TargetFolder(partitions.base_path, storage_options)
                                     .has(commit_marker(*partitions.commit_id));
}

StagedFolder::StagedFolder(const PartitionBy& partitions, const StorageOptions& storage_options,
                           Schema schema, std::string extension, TargetState expected)
    : partitions_(partitions),
      mode_(partitions.mode.value_or("")),
      schema_(std::move(schema)),
      extension_(std::move(extension)),
      expected_(std::move(expected)),
      token_(partitions.commit_id ? commit_token(*partitions.commit_id) : random_token()),
      target_(partitions.base_path, storage_options),
      layout_(key_schema_of(partitions, schema_)),
      staging_(target_) {
  if (mode_ == "append") {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    name_prefix_ = fmt::format("{:016x}-{}-", std::chrono::nanoseconds(now).count(), token_);
  }
  staging_.make_folder("");
  if (mode_ == "overwrite") return;
  // What can be refused already is refused before the query runs.
  const Files existing = target_.files();
  refuse_existing_data(existing);
  if (partitions.file_path_provider) return;
  std::vector<std::string> keys = partitions.key;
  for (const TargetFolder::File& file : existing) {
    if (!file.is_data()) continue;
    layout_.add_existing(folder_part(file.name));
    if (auto order = keys_in(folder_part(file.name)); std::ranges::is_permutation(order, keys)) {
      keys = std::move(order);
    }
  }
  FolderFit(partitions_, target_, extension_, existing).check_keys(keys);
}

std::string StagedFolder::claim(const std::string& name) {
  const std::string given = without_last_slash(partitions_.base_path) + "/";
  const fs::path path =
      fs::path(name.starts_with(given) ? name.substr(given.size()) : name).lexically_normal();
  if (path.is_absolute() || !path.has_filename() || path == "." || *path.begin() == ".." ||
      name.find('\0') != std::string::npos) {
    fail<ComputeError>("the path '{}' is not that of a file within '{}'", name, target_.path());
  }
  if (!claimed_.insert(path).second) {
    fail<ComputeError>("two files would have the path '{}'", final_path(path));
  }
  staging_.make_folder(folder_part(path));
  return path;
}

std::unique_ptr<OutputFile> StagedFolder::create(const std::string& name) const {
  return private_output(staging_.path_of(name), final_path(name));
}

void StagedFolder::adopt(const std::string& path, const std::string& name) const {
  const fs::path staged = staging_.path_of(name);
  std::error_code error;
  fs::rename(path, staged, error);
  check_step(error, final_path(name));
  // Unlike a new file, a moved one does not take its folder's group.
  struct stat folder = {};
  if (stat(staged.parent_path().c_str(), &folder) == 0 && (folder.st_mode & S_ISGID) != 0) {
    [[maybe_unused]] const int refused = chown(staged.c_str(), -1, folder.st_gid);
  }
}

std::string StagedFolder::numbered_name(const std::string& folder, size_t index) {
  return fmt::format("{}{}{:08x}{}", layout_.respelled(folder), name_prefix_, index, extension_);
}

std::string StagedFolder::final_path(const std::string& name) const {
  return without_last_slash(partitions_.base_path) + "/" + name;
}

void StagedFolder::refuse_existing_data(const Files& existing) const {
  if (mode_ != "error") return;
  for (const TargetFolder::File& file : existing) {
    if (is_hidden(file.name)) continue;
    throw IoError(fmt::format("'{}' holds data already, such as '{}', and mode is 'error'",
                              partitions_.base_path, file.name),
                  EEXIST);
  }
}

void StagedFolder::check_provided_folders(const std::vector<std::string>& names) const {
  if (mode_ != "overwrite_partitions" || partitions_.key.empty()) return;
  for (const std::string& name : names) {
    if (std::ranges::count(name, '/') == std::ssize(partitions_.key)) continue;
    fail<InvalidOperationError>(
        "mode 'overwrite_partitions' replaces folders, so '{}' needs one for each key", name);
  }
}

// Renames would replace read-only files and folders without complaint, or fail halfway.
void StagedFolder::check_writable(const std::vector<std::string>& names,
                                  const Files& replaced) const {
  std::set<std::string> changed;
  for (const TargetFolder::File& file : replaced) {
    if (!is_hidden(file.name)) changed.insert({file.name, folder_part(file.name)});
  }
  for (const std::string& name : names) {
    std::string folder = folder_part(name);
    while (!folder.empty() && !changed.contains(folder) && !target_.has(folder)) {
      folder = folder_part(without_last_slash(folder));
    }
    changed.insert(folder);
  }
  for (const std::string& name : changed) {
    if (!is_writable(target_.path_of(name)) && errno != ENOENT) {
      fail_system_call(fmt::format("write '{}'", final_path(name)));
    }
  }
}

// A new file gets the access of the old one of its name, or else of the most private one that its
// partition had. In a new partition of an overwritten folder it is no more open than all old files.
// Returns the names whose own old file could not hand over all of its access.
std::set<std::string> StagedFolder::take_over_access(const std::vector<std::string>& names,
                                                     const Replacement& plan) const {
  constexpr int kNoModel = -1;
  std::vector<int> ranks;
  for (const TargetFolder::File& file : plan.replaced) {
    const bool is_model = !is_hidden(file.name) && fs::is_regular_file(target_.path_of(file.name));
    ranks.push_back(is_model ? openness(target_.path_of(file.name)) : kNoModel);
  }
  std::optional<size_t> most_open;
  if (const auto most = std::ranges::max_element(ranks);
      mode_ == "overwrite" && most != ranks.end() && *most != kNoModel) {
    most_open = most - ranks.begin();
  }
  std::set<std::string> unlike;
  for (const std::string& name : names) {
    if (fs::is_regular_file(target_.path_of(name))) {
      if (!copy_access(target_.path_of(name), staging_.path_of(name))) unlike.insert(name);
      continue;
    }
    std::optional<size_t> model;
    for (const size_t old : plan.replaced_beside(name)) {
      if (ranks[old] != kNoModel && (!model || ranks[old] < ranks[*model])) model = old;
    }
    if (!model) model = most_open;
    if (model) copy_access(target_.path_of(plan.replaced[*model].name), staging_.path_of(name));
  }
  return unlike;
}

// Swaps in whole folders where it can, and returns those.
std::set<std::string> StagedFolder::swap_folders(const std::vector<std::string>& names,
                                                 const Files& staying) {
  std::set<std::string> folders;
  if (mode_ == "overwrite") folders.insert("");
  for (const std::string& name : names) folders.insert(folder_part(name));
  if (folders.contains("")) {
    // The commit records move along, and this write's own appears together with its data.
    std::vector<std::string> records;
    for (const TargetFolder::File& file : staying) records.push_back(file.name);
    if (partitions_.commit_id) records.push_back(commit_marker(*partitions_.commit_id));
    for (const std::string& name : records) create(name)->publish();
    if (!records.empty()) staging_.sync(staging_.path_of(""), records);
    folders = {""};
  }
  std::set<std::string> swapped;
  for (const std::string& folder : folders) {
    if (!is_within(folder, swapped) && staging_.swap_in(folder)) swapped.insert(folder);
  }
  return swapped;
}

void StagedFolder::move_in(const std::string& name, bool may_rename) const {
  const fs::path staged = staging_.path_of(name);
  const fs::path target = target_.path_of(name);
  if (target_.is_local() && may_rename) {
    check_step(create_folders(target.parent_path()), target);
    if (rename(staged.c_str(), target.c_str()) == 0) return;
  }
  target_.copy_in(staged, name);
}

// What cannot be swapped goes file by file, the new before the old are removed.
void StagedFolder::put_in_place(const std::vector<std::string>& names, const Replacement& plan) {
  std::set<std::string> unlike;
  std::set<std::string> swapped;
  if (target_.is_local()) {
    check_writable(names, plan.replaced);
    unlike = take_over_access(names, plan);
    if (mode_.starts_with("overwrite") && unlike.empty()) {
      swapped = swap_folders(names, plan.staying);
    }
  }
  for (const std::string& name : names) {
    if (!is_within(name, swapped)) move_in(name, !unlike.contains(name));
  }
  staging_.sync(target_.path(), names);

  std::set<std::string> removed;
  for (const TargetFolder::File& file : plan.replaced) {
    if (is_within(file.name, swapped) || claimed_.contains(file.name)) continue;
    // What lies behind a link belongs to another folder, unless this write went through that link.
    const auto next = claimed_.lower_bound(file.link + "/");
    const bool is_own =
        file.link.empty() || (next != claimed_.end() && next->starts_with(file.link + "/"));
    removed.insert(is_own ? file.name : file.link);
  }
  for (const std::string& name : removed) target_.remove(name);
  if (!removed.empty()) staging_.sync(target_.path(), names);
}

bool StagedFolder::publish(const std::vector<std::string>& names) {
  check_provided_folders(names);
  staging_.sync(staging_.path_of(""), names);
  // Writers to one folder publish one at a time. The staged folder may become that folder.
  std::optional<FolderLock> old_lock;
  std::optional<FolderLock> new_lock;
  if (target_.is_local()) {
    check_step(create_folders(target_.path()), partitions_.base_path);
    old_lock.emplace(target_.path(), true);
    new_lock.emplace(without_last_slash(staging_.path_of("")), false);
  }
  const std::string marker = commit_marker(partitions_.commit_id.value_or(""));
  if (partitions_.commit_id && target_.has(marker)) return false;

  const Files existing = target_.files();
  refuse_existing_data(existing);
  if (mode_ != "overwrite" && !names.empty()) {
    FolderFit(partitions_, target_, extension_, existing)
        .check_keys(keys_in(folder_part(names[0])));
  }
  const Replacement plan =
      plan_replacement(partitions_, layout_, existing, {names, extension_, token_}, expected_);
  if (!names.empty()) {
    const FolderFit fit(partitions_, target_, extension_, plan.staying);
    fit.check_key_types(layout_, names);
    fit.check_columns(staging_.path_of(names[0]), schema_, layout_.keys());
  }
  put_in_place(names, plan);

  if (partitions_.commit_id && !target_.has(marker)) {
    create(marker)->publish();
    move_in(marker, true);
    staging_.sync(target_.path(), {marker});
  }
  return true;
}

}  // namespace frazil

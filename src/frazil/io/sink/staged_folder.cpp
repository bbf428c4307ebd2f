#include "frazil/io/sink/staged_folder.h"

#include <algorithm>
#include <cerrno>
#include <chrono>

#include "frazil/base/check.h"
#include "frazil/fs/local_output.h"
#include "frazil/fs/paths.h"
#include "frazil/io/scan/unite_schemas.h"
#include "frazil/io/sink/folder_fit.h"
#include "frazil/text/byte_coding.h"

namespace frazil {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxCommitIdBytes = 64;

std::string commit_marker(const std::string& id) {
  return std::string(kCommitPrefix) + percent_encode(id);
}

// FNV-1a rather than our own hash, which may change: a later release must find the same files.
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
      staging_(target_.stage()) {
  if (mode_ == "append") {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    name_prefix_ = fmt::format("{:016x}-{}-", std::chrono::nanoseconds(now).count(), token_);
  }
  staging_->make_folder("");
  if (mode_ == "overwrite") return;
  // Checks that need no rows run now, so that the user does not wait for the query to be refused.
  const Files existing = target_.files();
  refuse_existing_data(existing);
  if (partitions.file_path_provider) return;
  std::vector<std::string> keys = partitions.key;
  for (const FileInfo& file : existing) {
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
  staging_->make_folder(folder_part(path));
  return path;
}

std::unique_ptr<OutputFile> StagedFolder::create(const std::string& name) const {
  return staging_->create(name, final_path(name));
}

std::string StagedFolder::make_scratch() const { return staging_->make_scratch(); }

void StagedFolder::adopt(const std::string& path, const std::string& name) const {
  staging_->adopt(path, name, final_path(name));
}

std::string StagedFolder::numbered_name(const std::string& folder, size_t index) {
  return fmt::format("{}{}{:08x}{}", layout_.respelled(folder), name_prefix_, index, extension_);
}

std::string StagedFolder::final_path(const std::string& name) const {
  return without_last_slash(partitions_.base_path) + "/" + name;
}

void StagedFolder::refuse_existing_data(const Files& existing) const {
  if (mode_ != "error") return;
  for (const FileInfo& file : existing) {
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

void StagedFolder::apply(const std::vector<std::string>& names, const Replacement& plan) const {
  FolderChange change = {.added = names,
                         .replaced = plan.replaced,
                         .predecessors = plan.replaced_beside,
                         .shown_folder = without_last_slash(partitions_.base_path)};
  if (mode_.starts_with("overwrite")) {
    using Scope = FolderChange::Scope;
    change.scope = mode_ == "overwrite" ? Scope::WholeFolder : Scope::WrittenFolders;
    // A swap must carry over the earlier commits' records, and adds this one's with its data.
    for (const FileInfo& file : plan.staying) {
      if (file.name.starts_with(kCommitPrefix)) change.markers.push_back(file.name);
    }
    if (partitions_.commit_id) change.markers.push_back(commit_marker(*partitions_.commit_id));
  }
  staging_->publish(change);
}

bool StagedFolder::publish(const std::vector<std::string>& names) {
  check_provided_folders(names);
  const std::shared_ptr<void> lock = staging_->begin_publishing(names, partitions_.base_path);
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
    fit.check_columns(staging_->path_of(names[0]), schema_, layout_.keys());
  }
  apply(names, plan);

  if (partitions_.commit_id && !target_.has(marker)) {
    create(marker)->publish();
    staging_->publish_one(marker);
  }
  return true;
}

}  // namespace frazil

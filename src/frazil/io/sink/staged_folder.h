// The files of a partitioned write: their names, and what the write's mode does to the files that
// the target holds. They stay in a Staging until publish(), so an earlier failure changes nothing.
//
// A commit is recorded as an empty file "_frazil_commit_v1_<id>" in the target, never before its
// data. Names are relative to the target. Only create() is thread-safe.
#pragma once

#include "frazil/base/export.h"
#include "frazil/fs/staging.h"
#include "frazil/io/sink/replacement.h"

namespace frazil {

// Throws ArgumentError.
void check_partitions(const PartitionBy& partitions);
// Whether a write with this `commit_id` has been published already.
bool is_committed(const PartitionBy& partitions, const StorageOptions& storage_options);

class FRAZIL_EXPORT StagedFolder {
 public:
  // `schema` is that of the rows, with their keys.
  StagedFolder(const PartitionBy& partitions, const StorageOptions& storage_options, Schema schema,
               std::string extension, TargetState expected);

  // `folder` is empty or ends in a slash, and gets the spelling that the target has for it. When
  // appending, names are new and sort after the older.
  std::string numbered_name(const std::string& folder, size_t index);
  // Reserves a name, and returns it normalised. Throws if it is outside the target or already
  // taken.
  std::string claim(const std::string& name);
  std::unique_ptr<OutputFile> create(const std::string& name) const;
  // See Staging::make_scratch and Staging::adopt.
  std::string make_scratch() const;
  void adopt(const std::string& path, const std::string& name) const;
  std::string final_path(const std::string& name) const;

  // False if another write with the same `commit_id` came first.
  bool publish(const std::vector<std::string>& names);

 private:
  using Files = std::vector<FileInfo>;

  void refuse_existing_data(const Files& existing) const;
  void check_provided_folders(const std::vector<std::string>& names) const;
  void apply(const std::vector<std::string>& names, const Replacement& plan) const;

  PartitionBy partitions_;
  std::string mode_;
  Schema schema_;
  std::string extension_;
  TargetState expected_;
  std::string token_;
  std::string name_prefix_;
  TargetFolder target_;
  PartitionLayout layout_;
  std::unique_ptr<Staging> staging_;
  std::set<std::string> claimed_;
};

}  // namespace frazil

// The files of a partitioned write. They are made in a private folder, and reach the target only
// in publish(), so that a write that fails or is killed before then changes nothing.
//
// A commit is recorded as an empty file "_frazil_commit_v1_<id>" in the target, written last.
// Names are relative to the target. Only create() is thread-safe.
#pragma once

#include <set>

#include "frazil/io/file/s3.h"
#include "frazil/io/sink_options.h"

namespace frazil {

// Throws ArgumentError.
void check_partitions(const PartitionBy& partitions);
// Whether a write with this `commit_id` has been published already.
bool is_committed(const PartitionBy& partitions, const StorageOptions& storage_options);

class StagedFolder {
 public:
  StagedFolder(const PartitionBy& partitions, const StorageOptions& storage_options);
  ~StagedFolder();
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;

  // `folder` is empty or ends in a slash. When appending, names are new and sort after the older.
  std::string numbered_name(const std::string& folder, size_t index,
                            const std::string& extension) const;
  // The name in normal form. Throws if it leaves the target, or was claimed before.
  std::string claim(const std::string& name);
  std::unique_ptr<OutputFile> create(const std::string& name) const;
  // A private folder that goes away with this object, and moving a file from there to a name.
  std::string scratch() const { return staging_ / "scratch"; }
  void adopt(const std::string& path, const std::string& name) const;
  std::string final_path(const std::string& name) const;

  // False if another write with the same `commit_id` came first.
  bool publish(const std::vector<std::string>& names);

 private:
  void make_staging_folder();
  std::vector<std::string> existing_files(const std::string& folder) const;
  void refuse_existing_data() const;
  void sync(const std::filesystem::path& root, const std::vector<std::string>& names) const;
  bool replace_folders(const std::set<std::string>& folders) const;
  void move_in(const std::string& name) const;
  void remove(const std::string& name) const;
  std::vector<std::string> publish_files(const std::vector<std::string>& names,
                                         const std::set<std::string>& folders) const;

  PartitionBy partitions_;
  std::string mode_;
  std::optional<S3Bucket> bucket_;
  std::string base_;
  std::string token_;
  std::string name_prefix_;
  std::filesystem::path staging_;  // Holds the folder "files".
  int staging_lock_ = -1;
  std::set<std::string> claimed_;
};

}  // namespace frazil

// Checks that a partitioned write's files can be scanned as one table with the existing files that
// it keeps.
#pragma once

#include "frazil/io/sink/partition_layout.h"
#include "frazil/io/sink/target_folder.h"
#include "frazil/io/sink_options.h"

namespace frazil {

class FolderFit {
 public:
  // `extension` tells the format that is written. `staying` must outlive this.
  FolderFit(const PartitionBy& partitions, const TargetFolder& target, const std::string& extension,
            const std::vector<FileInfo>& staying);

  // All of these throw an error that names a file and the cure. `keys` are as keys_in() gives them.
  void check_keys(const std::vector<std::string>& keys) const;
  void check_key_types(PartitionLayout& layout, const std::vector<std::string>& new_names) const;
  void check_columns(const std::string& new_path, const Schema& written, const Schema& keys) const;

 private:
  std::string shown(const FileInfo& file) const;

  const PartitionBy& partitions_;
  const TargetFolder& target_;
  std::string format_;
  std::vector<const FileInfo*> files_;  // Those that belong to the table.
};

// The file's number, if it is named as a write without a mode names files: 42 for "0000002a.csv".
std::optional<size_t> number_in_name(const std::string& name, const std::string& extension);

}  // namespace frazil

// Which of a folder's files a partitioned write replaces.
#pragma once

#include "frazil/io/sink/partition_layout.h"
#include "frazil/io/sink/target_folder.h"
#include "frazil/io/sink/target_state.h"

namespace frazil {

// Starts the name of the empty file that records a commit. No write removes one.
inline constexpr std::string_view kCommitPrefix = "_frazil_commit_v1_";

struct Replacement {
  std::vector<FileInfo> replaced;
  std::vector<FileInfo> staying;
  // For a new file's name, the positions in `replaced` of the files in the same partition.
  std::function<std::span<const size_t>(const std::string& name)> replaced_beside;
};

struct NewFiles {
  const std::vector<std::string>& names;
  const std::string& extension;
  const std::string& token;  // In the names of all files of an append, and of its earlier tries.
};

// Throws if the mode does not allow what the write would do, or if what it would replace is no
// longer as `expected`. The result refers to `layout`.
Replacement plan_replacement(const PartitionBy& partitions, PartitionLayout& layout,
                             std::vector<FileInfo> existing, const NewFiles& new_files,
                             const TargetState& expected);

}  // namespace frazil

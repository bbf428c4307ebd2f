#include "frazil/io/sink/replacement.h"

#include <set>

#include "frazil/base/check.h"
#include "frazil/io/sink/folder_fit.h"

namespace frazil {
namespace {

// The partitions that a write has rows for.
class WrittenPartitions {
 public:
  WrittenPartitions(PartitionLayout& layout, const std::vector<std::string>& names)
      : layout_(layout) {
    for (const std::string& name : names) identities_.insert(layout.identity(folder_part(name)));
  }

  // The identity of the one that holds this file, at any depth.
  std::optional<std::string> holding(const std::string& name) const {
    for (std::string above = layout_.identity(folder_part(name));;) {
      if (identities_.contains(above)) return above;
      if (above.empty()) return std::nullopt;
      above.pop_back();
      above = folder_part(above);
    }
  }

 private:
  PartitionLayout& layout_;
  std::set<std::string> identities_;
};

}  // namespace

Replacement plan_replacement(const PartitionBy& partitions, PartitionLayout& layout,
                             std::vector<FileInfo> existing, const NewFiles& new_files,
                             const TargetState& expected) {
  const std::string mode = partitions.mode.value_or("");
  const std::string base = without_last_slash(partitions.base_path) + "/";
  const std::set<std::string> names(new_files.names.begin(), new_files.names.end());
  const WrittenPartitions written(layout, new_files.names);

  if (expected) {
    std::map<std::string, std::string> now;
    for (const FileInfo& file : existing) {
      if (file.is_data()) now.emplace(file.name, file.version);
    }
    std::vector<std::pair<std::string, std::string>> changes;
    std::ranges::set_symmetric_difference(*expected, now, std::back_inserter(changes));
    for (const auto& [name, version] : changes) {
      if (mode == "overwrite" || written.holding(name)) fail_conflict(base + name);
    }
  }

  // An earlier run's numbers count up from zero, unlike names that only look like numbers.
  std::map<std::string, size_t> next_numbers;
  const auto is_of_earlier_run = [&](const std::string& name) {
    size_t& next = next_numbers[folder_part(name)];
    const bool is_next = number_in_name(name, new_files.extension) == next;
    if (is_next) ++next;
    return is_next;
  };
  const auto is_replaced = [&](const FileInfo& file) {
    if (file.name.starts_with(kCommitPrefix)) return false;
    if (mode == "overwrite") return true;
    if (mode == "overwrite_partitions") return written.holding(file.name).has_value();
    if (mode == "append" && names.contains(file.name)) {
      throw IoError(fmt::format("appending would replace '{}{}'", base, file.name), EEXIST);
    }
    // An earlier try at this commit may have stopped halfway through publishing.
    if (mode == "append") return file.name.find("-" + new_files.token + "-") != std::string::npos;
    if (!written.holding(file.name)) return false;
    if (is_of_earlier_run(file.name) || names.contains(file.name)) return true;
    if (!file.is_data()) return false;
    throw IoError(
        fmt::format("'{}{}' is in a partition that this write has rows for; pass "
                    "mode='overwrite_partitions' to replace it, or mode='append' to add to it",
                    base, file.name),
        EEXIST);
  };

  Replacement plan;
  std::map<std::string, std::vector<size_t>> by_partition;
  for (FileInfo& file : existing) {
    if (!is_replaced(file)) {
      plan.staying.push_back(std::move(file));
      continue;
    }
    if (const auto partition = written.holding(file.name)) {
      by_partition[*partition].push_back(plan.replaced.size());
    }
    plan.replaced.push_back(std::move(file));
  }
  plan.replaced_beside = [&layout,
                          by_partition = std::move(by_partition)](const std::string& name) {
    const auto found = by_partition.find(layout.identity(folder_part(name)));
    return found == by_partition.end() ? std::span<const size_t>() : found->second;
  };
  return plan;
}

}  // namespace frazil

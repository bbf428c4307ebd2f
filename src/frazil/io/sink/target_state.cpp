#include "frazil/io/sink/target_state.h"

#include "frazil/base/check.h"
#include "frazil/base/tree.h"
#include "frazil/frontend/frame/piped_steps.h"
#include "frazil/fs/paths.h"
#include "frazil/io/sink/target_folder.h"
#include "frazil/plan/rewriting.h"
#include "frazil/plan/source.h"

namespace frazil {
namespace {

// With a last slash, so that a prefix of it is a folder that holds it.
std::string place_of(const std::string& given) {
  const std::string path = canonical_path(given);
  return path.ends_with('/') ? path : path + '/';
}

}  // namespace

std::optional<std::vector<std::string>> paths_read_by(const StepPtr& query) {
  std::optional<std::vector<std::string>> all(std::in_place);
  fold_tree<int>(
      without_piped_steps(query), [](const StepPtr& step) { return std::span(step->inputs); },
      [&](const StepPtr& step, const std::vector<int>& /*inputs*/) {
        if (const auto* reader = dynamic_cast<const ReadsPaths*>(step->source.get())) {
          const auto paths = reader->paths();
          if (!paths) all.reset();
          if (all) all->insert(all->end(), paths->begin(), paths->end());
        }
        return 0;
      });
  return all;
}

bool is_rewrite(const StepPtr& rows, const Target& target) {
  const auto* partitions = std::get_if<PartitionBy>(&target.place);
  const auto* path =
      partitions != nullptr ? &partitions->base_path : std::get_if<std::string>(&target.place);
  if (path == nullptr) return false;
  if (partitions != nullptr && (partitions->mode == "append" || partitions->mode == "error")) {
    return false;
  }
  const auto paths = paths_read_by(rows);
  // A user's own source may read anything. A folder is then checked, but a single file is not: the
  // source is seldom that file, and the writer of an object may lack the right to read it.
  if (!paths) return partitions != nullptr;
  if (paths->empty()) return false;
  const std::string place = place_of(*path);
  return std::ranges::any_of(*paths, [&](const std::string& each) {
    const std::string read = place_of(each);
    if (partitions == nullptr) return read == place;
    return read.starts_with(place) || place.starts_with(read.substr(0, read.find_first_of("*?[")));
  });
}

TargetState current_state(const Target& target) {
  const StorageOptions& options = target.options.storage_options;
  TargetState state(std::in_place);
  if (const auto* partitions = std::get_if<PartitionBy>(&target.place)) {
    for (const FileInfo& file : TargetFolder(partitions->base_path, options).files()) {
      if (file.is_data()) state->emplace(file.name, file.version);
    }
  } else {
    const auto& path = std::get<std::string>(target.place);
    state->emplace("", file_system_for(path, options, target.options.host)->current_version(path));
  }
  return state;
}

void fail_conflict(const std::string& path) {
  fail<ComputeError>(
      "conflict: another writer added, changed or removed '{}' after this query began to read what "
      "it replaces; nothing was written, so run it again",
      path);
}

}  // namespace frazil

// Optimistic concurrency control for a write that replaces files that it reads. The target's
// versions are noted before the query opens any file, and the write publishes only if they are
// unchanged, since it would otherwise lose another writer's rows.
#pragma once

#include "frazil/base/export.h"
#include "frazil/frontend/frame/step.h"
#include "frazil/io/sink_options.h"

namespace frazil {

// The version of each file, by its name in the folder. A single file has the empty name.
using TargetState = std::optional<std::map<std::string, std::string>>;

// As ReadsPaths::paths, for all sources of a query.
FRAZIL_EXPORT std::optional<std::vector<std::string>> paths_read_by(const StepPtr& query);
// Whether the write may replace files that its query reads.
FRAZIL_EXPORT bool is_rewrite(const StepPtr& rows, const Target& target);
FRAZIL_EXPORT TargetState current_state(const Target& target);

[[noreturn]] void fail_conflict(const std::string& path);

}  // namespace frazil

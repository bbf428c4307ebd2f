// The arguments of `check`, which tests rows as they stream.
#pragma once

#include "frazil/api/frame_options.h"
#include "frazil/base/export.h"
#include "frazil/io/scan_options.h"

namespace frazil {

// A predicate with an alias goes by that name in messages. A null counts as a failure.
struct FRAZIL_EXPORT CheckOptions {
  std::string on_fail = "raise";  // Or "warn", "drop".
  std::optional<Rejects> rejects = {};

  Options to_step(const ExprList& predicates) const;
};

}  // namespace frazil

// The step "pipe_with_schema", whose option `function` makes the steps that stand for it once its
// input's schema is known.
#pragma once

#include "frazil/column/schema.h"
#include "frazil/frontend/frame/step.h"

namespace frazil {

// A Callback that can serve there derives from this too.
class FRAZIL_EXPORT StepMaker {
 public:
  virtual ~StepMaker();
  virtual StepPtr make_steps(const StepPtr& input, const Schema& schema) const = 0;
};

inline bool is_piped(const Step& step) { return step.name == "pipe_with_schema"; }

// The same query without such steps. It calls the user's functions, and opens the files below them.
FRAZIL_EXPORT StepPtr without_piped_steps(const StepPtr& query);

}  // namespace frazil

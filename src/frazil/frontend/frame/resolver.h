// From steps to a plan. Every type is settled here, and every error that needs no data is raised.
#pragma once

#include "frazil/frontend/frame/relation.h"
#include "frazil/frontend/frame/step.h"

namespace frazil {

// Fills an empty plan.
void resolve(const StepPtr& query, Plan& plan);

// Resolves one kind of step. It uses the inputs up.
using StepResolver = Relation (*)(Plan& plan, std::span<Relation> inputs, const Options& options);

// Each file of steps registers its own at start-up:
//
//   const StepFamily kSteps{{"concat", resolve_concat}};
class StepFamily {
 public:
  StepFamily(std::initializer_list<std::pair<const char*, StepResolver>> steps) noexcept;
};

}  // namespace frazil

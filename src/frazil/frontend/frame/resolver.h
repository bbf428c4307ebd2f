// From steps to a plan. Every type is settled here, and every error that needs no data is raised.
#pragma once

#include <unordered_map>

#include "frazil/base/export.h"
#include "frazil/frontend/frame/relation.h"
#include "frazil/frontend/frame/step.h"
#include "frazil/syntax/declared_options.h"

namespace frazil {

// Fills an empty plan.
void resolve(const StepPtr& query, Plan& plan);

// Resolves one kind of step, and may move from its inputs. The options have been checked.
using StepResolver = Relation (*)(Plan& plan, std::span<Relation> inputs,
                                  const DeclaredOptions& options);

// A kind of step. Its options have the names, values and defaults of Polars' keywords.
struct StepDeclaration {
  std::string name;
  StepResolver resolve;
  OptionSpecs options = {};
};

// Each file of steps registers its own at start-up:
//
//   const StepFamily kSteps{{"drop", resolve_drop, {expressions("exprs"), {"strict", true}}}};
class StepFamily {
 public:
  StepFamily(std::initializer_list<StepDeclaration> steps) noexcept;
};

// Complete once the library is loaded, and never changed after that.
FRAZIL_EXPORT const std::unordered_map<std::string, StepDeclaration>& step_declarations();

// An option that holds any number of expressions.
inline OptionSpec expressions(std::string_view name) { return {name, OptionKind::Expressions}; }

}  // namespace frazil

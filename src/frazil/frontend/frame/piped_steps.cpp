#include "frazil/frontend/frame/piped_steps.h"

#include "frazil/base/check.h"
#include "frazil/base/tree.h"
#include "frazil/frontend/frame/resolver.h"

namespace frazil {
namespace {

// Of functions that return a query with another such function. Each level is a recursive call.
constexpr size_t kMaxPipeDepth = 64;

StepPtr replace_piped_steps(const StepPtr& query, size_t depth);

StepPtr run_pipe(const Step& step, const StepPtr& input, size_t depth) {
  static const OptionSpecs kOptions = {required("function", OptionKind::Function)};
  DeclaredOptions(step.options, kOptions).check(step.name);
  const auto function = step.options.get<std::shared_ptr<const Callback>>("function");
  const auto* maker = dynamic_cast<const StepMaker*>(function.get());
  if (maker == nullptr) fail<ArgumentError>("`function` is not one that makes a query");
  if (depth == kMaxPipeDepth) {
    fail<InvalidOperationError>("`pipe_with_schema` can be nested at most {} deep", kMaxPipeDepth);
  }
  Plan plan;
  resolve(input, plan);
  return replace_piped_steps(maker->make_steps(input, plan.result.schema), depth + 1);
}

StepPtr replace_piped_steps(const StepPtr& query, size_t depth) {
  return fold_tree<StepPtr>(
      query, [](const StepPtr& step) { return std::span(step->inputs); },
      [&](const StepPtr& step, std::vector<StepPtr> inputs) -> StepPtr {
        if (is_piped(*step)) return run_pipe(*step, inputs.at(0), depth);
        if (inputs == step->inputs) return step;
        auto copy = std::make_shared<Step>(*step);
        copy->inputs = std::move(inputs);
        return copy;
      });
}

}  // namespace

StepMaker::~StepMaker() = default;

StepPtr without_piped_steps(const StepPtr& query) { return replace_piped_steps(query, 0); }

}  // namespace frazil

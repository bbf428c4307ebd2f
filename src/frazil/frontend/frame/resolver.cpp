#include "frazil/frontend/frame/resolver.h"

#include "frazil/base/check.h"
#include "frazil/base/error_context.h"
#include "frazil/base/tree.h"
#include "frazil/context/query_context.h"
#include "frazil/frontend/frame/piped_steps.h"

namespace frazil {
namespace {

std::unordered_map<std::string, StepDeclaration>& registered_steps() {
  static auto& steps = *new std::unordered_map<std::string, StepDeclaration>;
  return steps;
}

struct Resolved {
  const Step* step;
  std::vector<size_t> inputs;
  size_t uses = 0;
  Relation relation;
};

// The distinct steps in topological order: each comes after its inputs.
std::vector<Resolved> in_order(const StepPtr& query) {
  std::vector<Resolved> steps;
  fold_tree<size_t>(
      query,
      [](const StepPtr& step) {
        return std::span(step->inputs).first(step->source ? 0 : step->inputs.size());
      },
      [&](const StepPtr& step, std::vector<size_t> inputs) {
        for (const size_t input : inputs) ++steps[input].uses;
        steps.push_back({step.get(), std::move(inputs)});
        return steps.size() - 1;
      });
  return steps;
}

Relation resolve_step(Plan& plan, const Step& step, std::span<Relation> inputs) {
  if (step.source) return scan_relation(plan, step.source, step.source->open());
  const auto found = registered_steps().find(step.name);
  if (found == registered_steps().end()) {
    fail<NotImplementedError>("`{}` is not implemented", step.name);
  }
  if (inputs.empty()) fail<ArgumentError>("`{}` needs at least one frame", step.name);
  const DeclaredOptions options(step.options, found->second.options);
  options.check(step.name);
  return found->second.resolve(plan, inputs, options);
}

}  // namespace

StepFamily::StepFamily(std::initializer_list<StepDeclaration> steps) noexcept {
  for (const StepDeclaration& step : steps) registered_steps().emplace(step.name, step);
}

const std::unordered_map<std::string, StepDeclaration>& step_declarations() {
  return registered_steps();
}

void resolve(const StepPtr& query, Plan& plan) {
  std::vector<Resolved> steps = in_order(query);
  if (std::ranges::any_of(steps, [](const Resolved& one) { return is_piped(*one.step); })) {
    return resolve(without_piped_steps(query), plan);
  }
  for (Resolved& current : steps) {
    check_stop();
    std::vector<Relation> inputs;
    for (const size_t index : current.inputs) {
      Resolved& input = steps[index];
      inputs.push_back(--input.uses == 0 ? std::move(input.relation)
                                         : duplicate(plan, input.relation).relation);
    }
    const StepLocation location(current.step->location);
    current.relation = placing_errors(current.step->location,
                                      [&] { return resolve_step(plan, *current.step, inputs); });
  }
  plan.root = steps.back().relation.node;
  plan.result = std::move(steps.back().relation.scope);
}

}  // namespace frazil

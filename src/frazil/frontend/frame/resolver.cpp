#include "frazil/frontend/frame/resolver.h"

#include "frazil/base/check.h"
#include "frazil/base/error_context.h"
#include "frazil/base/tree.h"
#include "frazil/context/query_context.h"

namespace frazil {
namespace {

std::unordered_map<std::string, StepResolver>& step_resolvers() {
  static auto& resolvers = *new std::unordered_map<std::string, StepResolver>;
  return resolvers;
}

struct Resolved {
  const Step* step;
  std::vector<size_t> inputs;
  size_t uses = 0;
  Relation relation;
};

// Each step once, after its inputs.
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
  const auto resolver = step_resolvers().find(step.name);
  if (resolver == step_resolvers().end()) {
    fail<NotImplementedError>("`{}` is not implemented", step.name);
  }
  if (inputs.empty()) fail<ArgumentError>("`{}` needs at least one frame", step.name);
  return resolver->second(plan, inputs, step.options);
}

}  // namespace

StepFamily::StepFamily(std::initializer_list<std::pair<const char*, StepResolver>> steps) noexcept {
  step_resolvers().insert(steps.begin(), steps.end());
}

void resolve(const StepPtr& query, Plan& plan) {
  std::vector<Resolved> steps = in_order(query);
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

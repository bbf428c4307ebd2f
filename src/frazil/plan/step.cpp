#include "frazil/plan/step.h"

#include "frazil/base/check.h"
#include "frazil/base/tree.h"
#include "frazil/plan/table_source.h"

namespace frazil {

Step::~Step() { release_children(inputs); }

StepPtr make_step(std::string name, std::vector<StepPtr> inputs, Options options,
                  SourceLocation location) {
  auto step = std::make_shared<Step>();
  for (const StepPtr& input : inputs) step->depth = std::max(step->depth, input->depth + 1);
  if (step->depth > kMaxPlanDepth) {
    fail<InvalidOperationError>("a query can be at most {} steps deep", kMaxPlanDepth);
  }
  step->name = std::move(name);
  step->inputs = std::move(inputs);
  step->options = std::move(options);
  step->location = std::move(location);
  return step;
}

StepPtr make_scan(std::shared_ptr<const Source> source) {
  auto step = std::make_shared<Step>();
  step->name = "scan";
  step->source = std::move(source);
  return step;
}

StepPtr make_scan(Table table) { return make_scan(table_source(std::move(table))); }

}  // namespace frazil

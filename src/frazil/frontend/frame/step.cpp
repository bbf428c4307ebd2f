#include "frazil/frontend/frame/step.h"

#include "frazil/base/check.h"
#include "frazil/base/tree.h"
#include "frazil/plan/table_source.h"

namespace frazil {

namespace {

std::atomic<SourceLocation (*)()> step_locator{nullptr};

SourceLocation locate(std::source_location location) {
  if (const auto locator = step_locator.load()) return locator();
  if (location.line() == 0) return {};
  return {std::make_shared<const std::string>(location.file_name()),
          static_cast<int>(location.line())};
}

std::shared_ptr<Step> scan_step(std::shared_ptr<const Source> source) {
  auto step = std::make_shared<Step>();
  step->name = "scan";
  step->source = std::move(source);
  return step;
}

}  // namespace

void set_step_locator(SourceLocation (*locator)()) { step_locator = locator; }

Step::~Step() { release_children(inputs); }

StepPtr make_step(std::string name, std::vector<StepPtr> inputs, Options options,
                  std::source_location location) {
  auto step = std::make_shared<Step>();
  for (const StepPtr& input : inputs) step->depth = std::max(step->depth, input->depth + 1);
  if (step->depth > kMaxPlanDepth) {
    fail<InvalidOperationError>("a query can be at most {} steps deep", kMaxPlanDepth);
  }
  step->name = std::move(name);
  step->inputs = std::move(inputs);
  step->options = std::move(options);
  step->location = locate(location);
  return step;
}

StepPtr make_scan(std::shared_ptr<const Source> source) {
  std::shared_ptr<Step> step = scan_step(std::move(source));
  step->location = locate({});
  return step;
}

// A table cannot fail, and eager calls make one each, so it is not worth a place.
StepPtr make_scan(Table table) { return scan_step(table_source(std::move(table))); }

}  // namespace frazil

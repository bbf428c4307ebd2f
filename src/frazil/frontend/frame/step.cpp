#include "frazil/frontend/frame/step.h"

#include "frazil/base/check.h"
#include "frazil/base/tree.h"
#include "frazil/plan/table_source.h"

namespace frazil {

namespace {

std::atomic<SourceLocation (*)()> step_locator{nullptr};

SourceLocation locate(std::source_location location) {
  if (const auto locator = step_locator.load()) return locator();
  // A line of frazil's own, where one method is made of others, would tell the user nothing.
  constexpr std::string_view kThisFile = __FILE__;
  constexpr std::string_view kOwnSources = kThisFile.substr(0, kThisFile.rfind("frazil/frontend"));
  const bool is_own = std::string_view(location.file_name()).starts_with(kOwnSources);
  if (location.line() == 0 || is_own) return {};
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

StepPtr make_join(StepPtr left, StepPtr right, Options keywords, std::source_location location) {
  const std::vector<ExprPtr> on = keywords.list<ExprPtr>("on");
  const bool has_left = !keywords.list<ExprPtr>("left_on").empty();
  const bool has_right = !keywords.list<ExprPtr>("right_on").empty();
  const bool is_cross = keywords.has("how") && keywords.get<std::string>("how") == "cross";
  if (!on.empty() && (has_left || has_right)) {
    fail<ArgumentError>("a join takes either `on`, or `left_on` and `right_on`, but not both");
  }
  if (is_cross && (!on.empty() || has_left || has_right)) {
    fail<ArgumentError>("a cross join takes no keys");
  }
  if (!is_cross && on.empty() && !(has_left && has_right)) {
    fail<ArgumentError>("a join needs `on`, or both `left_on` and `right_on`");
  }
  keywords.set("on", {});
  if (!on.empty()) {
    keywords.set("left_on", on);
    keywords.set("right_on", on);
  }
  return make_step("join", {std::move(left), std::move(right)}, std::move(keywords), location);
}

StepPtr make_scan(std::shared_ptr<const Source> source) {
  std::shared_ptr<Step> step = scan_step(std::move(source));
  step->location = locate({});
  return step;
}

// A scan of a table cannot fail, and every eager call makes one, so its source line is not
// recorded.
StepPtr make_scan(Table table) { return scan_step(table_source(std::move(table))); }

}  // namespace frazil

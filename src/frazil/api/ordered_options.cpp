#include "frazil/api/ordered_options.h"

namespace frazil {

Options AsOfOptions::to_step() const {
  Options step{{"by_left", by_left.nodes()},
               {"by_right", by_right.nodes()},
               {"strategy", strategy},
               {"suffix", suffix},
               {"coalesce", coalesce},
               {"allow_exact_matches", allow_exact_matches},
               {"check_sortedness", check_sortedness}};
  step.set("tolerance", tolerance);
  if (on) step.set("on", on->node());
  if (left_on) step.set("left_on", left_on->node());
  if (right_on) step.set("right_on", right_on->node());
  if (!by.nodes().empty()) step.set("by", by.nodes());
  return step;
}

Options DynamicGroupOptions::to_step(const IntoExpr& index) const {
  return {{"index", index.node()}, {"keys", group_by.nodes()},
          {"every", every},        {"period", period},
          {"offset", offset},      {"include_boundaries", include_boundaries},
          {"closed", closed},      {"label", label},
          {"start_by", start_by}};
}

Options RollingGroupOptions::to_step(const IntoExpr& index) const {
  return {{"index", index.node()},
          {"keys", group_by.nodes()},
          {"period", period},
          {"offset", offset},
          {"closed", closed}};
}

}  // namespace frazil

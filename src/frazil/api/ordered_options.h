// The arguments of the frame methods that work on sorted rows; see frame_options.h. A duration
// is text such as "1d12h", or "3i" for an index of integers.
#pragma once

#include "frazil/api/frame_options.h"
#include "frazil/base/export.h"

namespace frazil {

struct FRAZIL_EXPORT AsOfOptions {
  std::optional<IntoExpr> on = {};
  std::optional<IntoExpr> left_on = {};
  std::optional<IntoExpr> right_on = {};
  ExprList by = {};
  ExprList by_left = {};
  ExprList by_right = {};
  std::string strategy = "backward";  // Or "forward", "nearest".
  std::string suffix = "_right";
  Option tolerance = {};  // A number or a duration.
  bool coalesce = true;
  bool allow_exact_matches = true;
  bool check_sortedness = true;

  Options to_step() const;
};

struct FRAZIL_EXPORT DynamicGroupOptions {
  std::string every;
  std::optional<std::string> period = {};  // By default `every`.
  std::optional<std::string> offset = {};
  bool include_boundaries = false;
  std::string closed = "left";  // Or "right", "both", "none".
  std::string label = "left";   // Or "right", "datapoint".
  ExprList group_by = {};
  std::string start_by = "window";  // Or "datapoint", or a day such as "monday".

  Options to_step(const IntoExpr& index) const;
};

struct FRAZIL_EXPORT RollingGroupOptions {
  std::string period;
  std::optional<std::string> offset = {};  // By default minus `period`.
  std::string closed = "right";
  ExprList group_by = {};

  Options to_step(const IntoExpr& index) const;
};

}  // namespace frazil

// Frame methods that are made of several steps. Each takes a query and returns a longer one, and
// most need the query's schema at once, so a fault in their input is thrown here.
#pragma once

#include "frazil/api/frame_options.h"
#include "frazil/frontend/frame/step.h"

namespace frazil::composed {

StepPtr fill_null(const StepPtr& input, const Expr& value, bool matches_supertype);
StepPtr fill_nan(const StepPtr& input, const Expr& value);
StepPtr drop_nans(const StepPtr& input, const ExprList& subset);
StepPtr gather_every(const StepPtr& input, size_t step, size_t offset);
StepPtr gather(const StepPtr& input, const StepPtr& indices, bool null_on_oob);
StepPtr update(const StepPtr& input, const StepPtr& other, const UpdateOptions& options);
StepPtr reduce(const StepPtr& input, const std::string& function, const Options& options,
               const std::vector<Expr>& arguments);

StepPtr summary(const StepPtr& input);
StepPtr compare(const StepPtr& left, const StepPtr& right, const std::vector<std::string>& on);

StepPtr unnest(const StepPtr& input, const ExprList& columns,
               const std::optional<std::string>& separator, bool recursive);
// What an unpivot does with each column, and the type that its values have in common.
struct UnpivotRoles {
  std::vector<std::string> index;
  std::vector<std::string> on;
  DataType common;
};
UnpivotRoles unpivot_roles(const Schema& schema, const UnpivotOptions& options);
StepPtr unpivot(const StepPtr& input, const UnpivotOptions& options);
StepPtr match_to_schema(const StepPtr& input, const Schema& schema, const MatchOptions& options);

}  // namespace frazil::composed

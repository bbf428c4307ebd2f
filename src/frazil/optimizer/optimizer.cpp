#include "frazil/optimizer/optimizer.h"

namespace frazil {

void optimize(Plan& plan, bool rewrite) {
  if (plan.shared_count() > 0) inline_shared_plans(plan);
  // A join's keys may simplify an outer join below it, even without a filter.
  if (rewrite && (plan.may_have<Filter>() || plan.may_have<Join>())) push_filters(plan);
  if (rewrite && plan.may_have<Aggregate>() &&
      (plan.may_have<Join>() || plan.may_have<Union>() || plan.may_have<Results>())) {
    const size_t known = plan.shared_count();
    share_equal_subplans(plan);
    if (plan.shared_count() > known) inline_shared_plans(plan);
  }
  if (rewrite && plan.may_have<Slice>()) push_slices(plan);
  // Files that have only now been opened can count their rows.
  if (narrow_scans(plan) && rewrite && plan.may_have<Slice>()) push_slices(plan);
  prune_columns(plan);
  if (prune_fields(plan)) prune_columns(plan);
  const bool has_joins = plan.may_have<Join>();
  if (!has_joins && !plan.may_have<Aggregate>() && !plan.may_have<Sort>()) return;
  settle_order(plan, rewrite);
  if (rewrite && has_joins) plan_joins(plan);
  if (rewrite && has_joins && plan.may_have<RowOrder>()) group_before_ordering(plan);
  if (rewrite && plan.may_have<Sort>()) merge_sorts(plan);
  prune_columns(plan);
  if (rewrite && has_joins) place_runtime_filters(plan);
  if (rewrite && has_joins) find_inequalities(plan);
}

}  // namespace frazil

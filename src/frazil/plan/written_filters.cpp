#include "frazil/plan/written_filters.h"

#include "frazil/base/tree.h"
#include "frazil/expr/overflow.h"

namespace frazil {

std::vector<ExprPtr> filters_as_written(const Scan& scan, const Schema& schema) {
  const auto unbind = [&](const BoundPtr& node, std::vector<ExprPtr> arguments) {
    if (node->is_literal()) return make_literal(Scalar::at(node->values, 0));
    if (!node->is_column()) return make_expr(node->name, std::move(arguments), node->options);
    return make_column(schema[scan.source_of(node->column)].name);
  };
  std::vector<ExprPtr> written;
  for (const BoundPtr& filter : scan.filters) {
    const BoundPtr safe = letting_overflow_pass(filter);
    // These must run once, and on just the rows that reach them.
    if (!safe || safe->has_callback) break;
    written.push_back(fold_tree<ExprPtr>(safe, bound_arguments, unbind));
  }
  return written;
}

}  // namespace frazil

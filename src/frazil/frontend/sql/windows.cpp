// Calls with OVER, as the engine's `over`.
#include "frazil/frontend/sql/translate.h"

namespace frazil::sql_frontend {

ExprPtr translate_window(const Expression& call, Translator& translator) {
  const WindowSpec& window = *call.window;
  if (function_of(call).traits.kind != SqlTraits::Kind::Aggregate || !window.order_by.empty() ||
      window.frame)
    fail_at<NotImplementedError>(call.span, "only aggregates over whole partitions are supported");
  std::vector<ExprPtr> arguments{translator.aggregate(call)};
  for (const ExpressionPtr& key : window.partition_by)
    arguments.push_back(translator.part_for_each_row(*key));
  return arguments.size() == 1 ? arguments[0] : make_expr("over", std::move(arguments));
}

}  // namespace frazil::sql_frontend

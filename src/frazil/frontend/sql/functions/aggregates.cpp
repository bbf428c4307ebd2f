// Aggregate functions. But for the counts, each gives null for no rows.
#include "frazil/frontend/sql/catalog.h"

namespace frazil::sql_frontend {
namespace {

constexpr SqlTraits kAggregate{.kind = SqlTraits::Kind::Aggregate};

ExprPtr expand_count(const SqlCall& call) {
  return cast(make_expr(call.size() == 0 ? "len" : "count", call.arguments()), Int64);
}

ExprPtr expand_sum(const SqlCall& call) {
  const bool is_narrow = call.type() == Boolean || call.type().is_null() ||
                         (call.type().is_integer() && call.type().width() < 8);
  const ExprPtr has_values = make_expr("gt", {make_expr("count", {call[0]}), literal(0)});
  return when(has_values, make_expr("sum", {is_narrow ? cast(call[0], Int64) : call[0]}),
              literal({}));
}

const SqlFamily kFamily(
    "Aggregates",
    {
        {"count",
         {0, 1},
         "x",
         "The number of values that are not null; `count(*)` counts rows.",
         expand_count,
         kAggregate},
        {"count_if,countif", 1, "condition", "The number of rows where it is true.",
         [](const SqlCall& call) { return cast(make_expr("sum", {call.as(0, Boolean)}), Int64); },
         kAggregate},
        {"sum", 1, "x", "The sum.", expand_sum, kAggregate},
        {"avg,mean", 1, "x", "The mean.", calling("mean"), kAggregate},
        {"min", 1, "x", "The least.", calling("min"), kAggregate},
        {"max", 1, "x", "The greatest.", calling("max"), kAggregate},
        {"stddev,stddev_samp,stdev,stdev_samp", 1, "x", "The standard deviation of a sample.",
         calling("std"), kAggregate},
    });

}  // namespace
}  // namespace frazil::sql_frontend

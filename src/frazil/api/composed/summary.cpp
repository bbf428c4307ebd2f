// A row of statistics for each column. One aggregation makes them all, as a list of structs.

#include "frazil/api/as_text.h"
#include "frazil/api/column_names.h"
#include "frazil/api/composed/steps.h"
#include "frazil/api/data_frame.h"
#include "frazil/api/functions.h"

namespace frazil::composed {
namespace {

Expr statistics_of(const Field& field) {
  const auto& [name, type] = field;
  const Expr values = exact(name);
  const bool is_ordered = !type.is_nested() && type != Binary && !type.is_null();
  const auto bound = [&](const Expr& value) {
    return is_ordered ? as_text(value, field.type) : lit(Scalar::null(String));
  };
  const Expr numbers = values.cast(Float64);
  const auto measure = [&](const Expr& value) {
    return field.type.is_numeric() ? value : lit(Scalar::null(Float64));
  };
  const auto quartile = [&](double share) { return measure(numbers.quantile(share, "linear")); };
  return struct_(
      {lit(name).alias("column"), lit(type.to_string()).alias("type"),
       values.count().cast(Int64).alias("count"),
       values.null_count().cast(Int64).alias("null_count"),
       // The sketch counts null as a value, and may guess more values than there are.
       min_horizontal({values.approx_n_unique().cast(Int64) - values.has_nulls().cast(Int64),
                       values.count().cast(Int64)})
           .alias("approx_unique"),
       bound(values.min()).alias("min"), bound(values.max()).alias("max"),
       measure(numbers.mean()).alias("mean"), measure(numbers.std()).alias("std"),
       quartile(0.25).alias("q25"), quartile(0.5).alias("median"), quartile(0.75).alias("q75")});
}

}  // namespace

StepPtr summary(const StepPtr& input) {
  const Schema schema = query_schema(input);
  if (schema.empty())
    return LazyFrame::from_plan(summary(DataFrame{Series("", {1})}.plan())).head(0).plan();
  std::vector<IntoExpr> columns;
  for (const Field& field : schema) columns.emplace_back(statistics_of(field));
  return LazyFrame::from_plan(input)
      .select(list(columns).alias("all"))
      .explode("all")
      .unnest("all")
      .plan();
}

}  // namespace frazil::composed

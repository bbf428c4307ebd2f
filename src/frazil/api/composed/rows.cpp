// Composed methods that fill in values, pick rows, or reduce them.

#include "frazil/api/column_names.h"
#include "frazil/api/composed/steps.h"
#include "frazil/api/data_frame.h"
#include "frazil/api/functions.h"
#include "frazil/base/check.h"
#include "frazil/function/registry.h"

namespace frazil::composed {
namespace {

// Whether a column of `type` is of the value's kind, so that the value can fill it.
bool is_filled_by(const DataType& type, const DataType& value, bool matches_supertype) {
  if (type.is_null()) return true;
  if (value == String) return type == String || type.has_categories();
  if (value.is_numeric() && matches_supertype) return type.is_numeric();
  return value.is_integer() ? type == Int64 : type.id() == value.id();
}

Expr floats_among(const ExprPtr& columns) {
  const std::vector ids{static_cast<int>(TypeId::Float16), static_cast<int>(TypeId::Float32),
                        static_cast<int>(TypeId::Float64)};
  const ExprPtr floats = make_expr("selector", {}, {{"kind", "dtypes"}, {"type_ids", ids}});
  return Expr(make_expr("selector", {columns, floats}, {{"kind", "intersection"}}));
}

Schema schema_of(const Expr& expression, const DataFrame& input) {
  return input.lazy().select(expression).collect_schema();
}

struct UpdateKeys {
  std::vector<std::string> left;
  std::vector<std::string> right;
};

UpdateKeys keys_of(const UpdateOptions& options) {
  if (options.how != "left" && options.how != "inner" && options.how != "full") {
    fail<ArgumentError>("`how` must be 'left', 'inner' or 'full', not '{}'", options.how);
  }
  if (!options.on.empty()) return {options.on, options.on};
  if (options.left_on.empty() != options.right_on.empty()) {
    fail<ArgumentError>("`update` needs both `left_on` and `right_on`, or neither");
  }
  return {options.left_on, options.right_on};
}

void require_keys(std::string_view side, const std::vector<std::string>& keys,
                  const std::vector<std::string>& names) {
  for (const std::string& key : without(keys, names)) {
    fail<ArgumentError>("{} join column '{}' not found", side, key);
  }
}

}  // namespace

StepPtr fill_null(const StepPtr& input, const Expr& value, bool matches_supertype) {
  const LazyFrame frame = LazyFrame::from_plan(input);
  if (value.node()->name != "lit") return frame.with_columns(all().fill_null(value)).plan();
  const DataType type = schema_of(value, {})[0].type;
  std::vector<Expr> filled;
  for (const Field& field : frame.collect_schema()) {
    if (is_filled_by(field.type, type, matches_supertype)) {
      filled.push_back(exact(field.name).fill_null(value));
    }
  }
  return frame.with_columns(filled).plan();
}

StepPtr fill_nan(const StepPtr& input, const Expr& value) {
  return LazyFrame::from_plan(input)
      .with_columns(floats_among(all().node()).fill_nan(value))
      .plan();
}

StepPtr drop_nans(const StepPtr& input, const ExprList& subset) {
  // The literal stands for a subset that has no float.
  std::vector<IntoExpr> tests{true};
  for (const ExprPtr& columns : subset.nodes()) {
    tests.emplace_back(floats_among(columns).is_nan().ne_missing(true));
  }
  return LazyFrame::from_plan(input).filter(all_horizontal(tests)).plan();
}

StepPtr gather_every(const StepPtr& input, size_t step, size_t offset) {
  if (step == 0) fail<InvalidOperationError>("the step of `gather_every` cannot be zero");
  const std::string row = scratch_name("row");
  return LazyFrame::from_plan(input)
      .slice(static_cast<int64_t>(std::min<size_t>(offset, INT64_MAX)))
      .with_row_index(row)
      .filter(exact(row) % step == 0)
      .drop(row)
      .plan();
}

StepPtr gather(const StepPtr& input, const StepPtr& indices, bool null_on_oob) {
  const Expr wanted = exact(scratch_name("wanted"));
  const LazyFrame rows = LazyFrame::from_plan(input).cache();
  // Gathering the row numbers resolves negative indices and checks the bounds.
  const Expr numbers(make_expr(
      "int_range", {lit(0).node(), exact("len").first().fill_null(0).node(), lit(1).node()}));
  const LazyFrame positions =
      LazyFrame::from_plan(indices)
          .select(nth(0).alias(scratch_name("wanted")))
          .join(rows.select(len()), {.how = "cross", .maintain_order = "left"})
          .select(numbers.call("gather", {wanted}, {{"null_on_oob", null_on_oob}})
                      .cast(UInt32)
                      .alias(scratch_name("wanted")));
  return positions.join(rows.with_row_index(scratch_name("wanted")), {.on = wanted, .how = "left"})
      .drop(wanted)
      .plan();
}

StepPtr update(const StepPtr& input, const StepPtr& other, const UpdateOptions& options) {
  LazyFrame left = LazyFrame::from_plan(input);
  LazyFrame right = LazyFrame::from_plan(other);
  const std::vector<std::string> names = left.collect_schema().names();
  const Schema offered = right.collect_schema();
  UpdateKeys keys = keys_of(options);
  require_keys("left", keys.left, names);
  require_keys("right", keys.right, offered.names());
  if (keys.left.empty()) {
    keys.left = keys.right = {scratch_name("row")};
    left = left.with_row_index(keys.left[0]);
    right = right.with_row_index(keys.right[0]);
  }

  const std::string matched = scratch_name("matched");
  std::vector<Expr> taken{lit(true).alias(matched)};
  std::vector<Expr> right_keys;
  for (const std::string& key : keys.right) {
    const std::string name = scratch_name("key", right_keys.size());
    taken.push_back(exact(key).alias(name));
    right_keys.push_back(exact(name));
  }
  std::vector<Expr> results;
  for (const std::string& name : names) {
    Expr result = exact(name);
    if (offered.find(name) && !is_among(name, keys.right)) {
      const std::string renamed = scratch_name("new", results.size());
      taken.push_back(exact(name).alias(renamed));
      const Expr replaces = exact(options.include_nulls ? matched : renamed).is_not_null();
      result = when(replaces).then(exact(renamed)).otherwise(result).alias(name);
    }
    results.push_back(result);
  }
  return left
      .join(right.select(taken), {.how = options.how,
                                  .left_on = exact(keys.left),
                                  .right_on = right_keys,
                                  .coalesce = true,
                                  .maintain_order = options.maintain_order})
      .select(results)
      .plan();
}

StepPtr reduce(const StepPtr& input, const std::string& function, const Options& options,
               const std::vector<Expr>& arguments) {
  if (Registry::instance().find(function) == nullptr) {
    fail<InvalidOperationError>("there is no function named '{}'", function);
  }
  std::vector<Expr> reductions;
  std::vector<DataType> accepted;
  for (const auto& [name, type] : query_schema(input)) {
    reductions.push_back(exact(name).call(function, arguments, options));
    if (std::ranges::count(accepted, type) > 0) continue;
    try {
      schema_of(reductions.back(), {Series(name, Column::empty(type))});
      accepted.push_back(type);
    } catch (const InvalidOperationError&) {
      reductions.back() = lit(Scalar::null(function == "product" ? Null : type)).alias(name);
    }
  }
  if (reductions.empty()) return DataFrame({}, 1).plan();
  return LazyFrame::from_plan(input).select(reductions).plan();
}

}  // namespace frazil::composed

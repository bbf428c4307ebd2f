// The functions that hand values to a user's function: map_batches and rolling_map.
#include "frazil/function/user_function.h"

#include "frazil/column/builder.h"
#include "frazil/column/categories.h"
#include "frazil/function/cast.h"
#include "frazil/function/exact_cast.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/segments.h"
#include "frazil/function/supertype.h"
#include "frazil/function/window/window_bounds.h"

namespace frazil {
namespace {

struct UserCall {
  std::shared_ptr<const UserFunction> function;
  std::vector<std::string> names;
  DataType type;

  // `rows` is the size that the result must have, if any.
  Column operator()(Columns arguments, std::optional<size_t> rows) const {
    const Column result = function->run(arguments, names);
    if (!differs_only_by_nulls(result.type(), type)) {
      fail<SchemaError>("expected output type '{}', got '{}': set `return_dtype`", type.to_string(),
                        result.type().to_string());
    }
    if (rows && result.size() != *rows) {
      fail<ShapeError>("a function gave {} values where {} were expected", result.size(), *rows);
    }
    return cast_column(result, type);
  }
};

// Without a declared type, the function is tried on two rows of placeholders.
DataType result_type(const Call& call, const UserCall& user, size_t count) {
  if (count < call.arguments.size()) return call.arguments.back().type;
  if (call.options.has("dtype")) return call.options.get<DataType>("dtype");
  std::vector<Column> samples;
  for (const Argument& argument : call.arguments) {
    samples.push_back(flatten(Column::constant(placeholder_value(argument.type, true, 1), 2)));
  }
  try {
    return user.function->run(samples, user.names).type();
  } catch (const CancelledError&) {
    throw;
  } catch (const std::exception& error) {
    fail<InvalidOperationError>(
        "not able to infer the output type of a function, which failed on made-up values: give it "
        "a `return_dtype`. {}",
        error.what());
  }
}

// With the option `typed_by_last`, the last argument only gives the result's type.
Binding bind_map_batches(const Call& call) {
  const size_t count = call.arguments.size() - (call.options.has("typed_by_last") ? 1 : 0);
  UserCall user{UserFunction::in(call.options.given())};
  for (const Argument& argument : call.arguments.first(count)) user.names.push_back(argument.name);
  user.type = result_type(call, user, count);
  const bool is_scalar = call.options.get<bool>("returns_scalar");
  if (call.options.get<bool>("is_elementwise") && !is_scalar) {
    return fallible({user.type, [=](Columns columns) {
                       if (columns[0].size() == 0) return Column::empty(user.type);
                       return user(columns.first(count), columns[0].size());
                     }});
  }
  return call_on_each_segment(
      user.type, is_scalar, [=](Columns parts) { return user(parts.first(count), std::nullopt); },
      "pass `is_elementwise=True` if the function can take them in parts, or group by more keys");
}

Binding bind_rolling_map(const Call& call) {
  const std::vector<double> weights = WindowPlan(call).weights(call.options);
  const DataType type = weights.empty() || call.type().is_float() ? call.type() : Float64;
  const Options options = options_for("rolling_list", call);
  const ExprPtr windows = make_expr("rolling_list", {make_cast(make_argument(0), type)}, options);
  std::vector<ExprPtr> arguments = {windows};
  ExprPtr window = make_element();
  if (!weights.empty()) {
    // A window that an end cuts short loses the weights at that end.
    const bool center = call.options.get<bool>("center");
    const size_t before = weights.size() - 1 - (center ? (weights.size() - 1) / 2 : 0);
    const ExprPtr row = make_expr("cum_count", {make_expr("is_null", {make_argument(0)})});
    arguments.push_back(make_expr("sub", {make_literal(static_cast<int64_t>(before + 1)), row}));
    const Column all = Column::of_values(
        Float64, Buffer::copy_of(weights.data(), weights.size() * sizeof(double)));
    const ExprPtr skipped = make_expr("max_horizontal", {make_argument(1), make_literal(0)});
    const ExprPtr own = make_expr(
        "slice", {make_expr("series", {}, {{"values", all}}), skipped, make_expr("len", {window})});
    window = make_expr("mul", {window, make_cast(own, type)});
  }
  const ExprPtr inner = make_expr(
      "map_batches", {window},
      {{"function", *call.options.find("function")}, {"dtype", Float64}, {"returns_scalar", true}});
  return rewrite(make_fitted(make_expr("list.agg", arguments, {{"expr", inner}}), type));
}

const FunctionFamily kFamily([](Registry& registry) {
  const OptionSpec function = required("function", OptionKind::Function);
  // Python passes it with every user's function. That of `rolling_map` gives a scalar regardless.
  const OptionSpec returns_scalar = {"returns_scalar", false};
  const OptionSpecs mapping = {function,
                               {"dtype", OptionKind::Type},
                               {"typed_by_last", OptionKind::Flag},
                               {"is_elementwise", false},
                               returns_scalar};
  registry.add("map_batches", Arity::variadic(), bind_map_batches, {.options = mapping});
  registry.add("map_each_column", {1, 2}, bind_map_batches, {.options = mapping});
  registry.add("rolling_map", 1, bind_rolling_map,
               {.options = common_options::fixed_window() + OptionSpecs{function, returns_scalar}});
});

}  // namespace

ExprPtr UserFunction::expand(std::span<const ExprPtr>, std::span<const DataType>) const {
  fail<InvalidOperationError>("this function makes values, not an expression");
}

Column UserFunction::call(std::span<const Column> arguments) const {
  return run(arguments, std::vector<std::string>(arguments.size()));
}

std::shared_ptr<const UserFunction> UserFunction::in(const Options& options) {
  auto function = std::dynamic_pointer_cast<const UserFunction>(
      options.get<std::shared_ptr<const Callback>>("function"));
  if (!function) fail<ArgumentError>("`function` is not one that an expression can call");
  return function;
}

Binding call_on_each_segment(const DataType& type, bool is_scalar, Elementwise function,
                             std::string_view remedy) {
  const auto kernel = [type, is_scalar, function = std::move(function)](Segments in) {
    ColumnBuilder results(type);
    Vector<uint32_t> offsets(in[0].count() + 1, 0);
    std::vector<Column> parts(in.size());
    for (size_t segment = 0; segment < in[0].count(); ++segment) {
      check_stop();
      for (size_t i = 0; i < parts.size(); ++i) {
        parts[i] = in[i].values.slice(in[i].start(segment), in[i].length(segment));
      }
      const Column result = function(parts);
      if (is_scalar && result.size() != 1) {
        fail<InvalidOperationError>(
            "a function with `returns_scalar=True` must give one value, but gave {}",
            result.size());
      }
      check_row_count(results.size() + result.size());
      if (in[0].count() == 1) return as_one_segment(result);
      results.append_column(result);
      offsets[segment + 1] = static_cast<uint32_t>(results.size());
    }
    return Segmented{results.finish(), std::move(offsets)};
  };
  const ResultLength length = is_scalar ? ResultLength::One : ResultLength::Changed;
  return in_pieces(fallible(segmentwise(type, length, kernel)), {Piecewise::MustFit{remedy}});
}

Column placeholder_value(const DataType& type, bool one, size_t list_size) {
  if (type.is_null() || (type.has_categories() && type.categories()->labels().size() == 0)) {
    return Column::nulls(type, 1);
  }
  if (type.storage() == Storage::View) return Scalar("", type).column();
  if (type.has_categories()) return Scalar(type, uint32_t{0}).column();
  if (!type.is_nested()) {
    return flatten(cast_column(Scalar(one && type.is_numeric() ? 1 : 0).column(), type, false));
  }
  ColumnBuilder builder(type);
  if (type.id() == TypeId::Struct) {
    for (size_t i = 0; i < type.fields().size(); ++i) {
      builder.field(i).append_column(placeholder_value(type.fields()[i].type, one, list_size));
    }
  } else {
    builder.elements().append_column(
        Column::constant(placeholder_value(type.inner(), one, list_size),
                         type.id() == TypeId::Array ? type.array_size() : list_size));
  }
  builder.close_nested();
  return builder.finish();
}

}  // namespace frazil

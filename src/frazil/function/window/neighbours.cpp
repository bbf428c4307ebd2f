// Values from nearby rows: shift, diff, fills, interpolation, peaks and runs.
#include "frazil/function/cast.h"
#include "frazil/function/overflow.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/segments.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

constexpr uint32_t kNullRow = RowPicker::kNullRow;

Column shift(Segments arguments) {
  const Segmented& input = arguments[0];
  const Column& values = input.values;
  const Column& fills = arguments[2].values;
  require_scalar(arguments[2], "fill_value");
  const auto distance_of = [&](size_t segment) {
    const auto size = static_cast<int64_t>(input.length(segment));
    return std::clamp(parameter(arguments[1], segment, "n"), -size, size);
  };
  if (input.count() == 1) {
    const int64_t distance = distance_of(0);
    const Column gap = Column::constant(fills, std::abs(distance));
    const Column kept = values.slice(distance < 0 ? gap.size() : 0, values.size() - gap.size());
    return concat_columns(values.type(),
                          distance < 0 ? std::array{kept, gap} : std::array{gap, kept});
  }
  const bool has_fills = fills.null_count() < fills.size();
  Vector<uint32_t> rows(values.size());
  for (size_t segment = 0; segment < input.count(); ++segment) {
    const int64_t distance = distance_of(segment);
    const size_t start = input.start(segment);
    const size_t size = input.length(segment);
    const size_t fill = has_fills ? values.size() + segment : kNullRow;
    for (size_t i = 0; i < size; ++i) {
      rows[start + i] = static_cast<uint32_t>(i - distance < size ? start + i - distance : fill);
    }
  }
  return gather_or_null(has_fills ? concat_columns(values.type(), {{values, fills}}) : values,
                        std::move(rows));
}

Binding bind_shift(const Call& call) {
  if (!call.type(1).is_numeric() && !call.type(1).is_null()) call.refuse();
  // A number counts a temporal type's own ticks.
  const auto type = call.type().is_temporal() && call.type(2).is_numeric()
                        ? call.type()
                        : supertype(std::array{call.arguments[0], call.arguments[2]});
  if (!type) call.refuse();
  Binding binding = for_each_row(*type, shift, {*type, Int64, *type});
  const auto& distance = call.arguments[1].literal;
  if (!distance || distance->is_null()) return binding;
  const auto rows = static_cast<size_t>(std::min(std::abs(distance->as_double()), 1e18));
  return in_pieces(std::move(binding), {distance->as_double() > 0 ? Piecewise::Reach{rows, 0}
                                                                  : Piecewise::Reach{0, rows}});
}

ExprPtr shifted(ExprPtr values, ExprPtr distance) {
  return make_expr("shift", {std::move(values), std::move(distance), make_literal(Scalar())});
}

Binding bind_diff(const Call& call) {
  const DataType& type = call.type();
  ExprPtr values = make_argument(0);
  // An unsigned difference is signed, and that of a UInt64 may fit where its operands do not.
  const bool is_widened = type.is_unsigned_integer() && type != UInt128;
  if (is_widened) values = make_cast(values, *supertype(type, Int8));
  const ExprPtr distance = make_argument(1);
  ExprPtr difference =
      make_expr("sub", {values, shifted(values, distance)}, is_widened ? unchecked() : Options());
  if (type == UInt64) difference = make_narrowed(call, difference, Int64);
  if (call.options.choice("null_behavior") == 0) return rewrite(difference);
  const ExprPtr present = shifted(make_expr("eq_missing", {values, values}), distance);
  return rewrite(make_expr("filter", {difference, present}));
}

Binding bind_pct_change(const Call& call) {
  if (!call.type().is_float()) return through_float64(call);
  const ExprPtr before = shifted(make_argument(0), make_argument(1));
  return rewrite(make_expr("truediv", {make_expr("sub", {make_argument(0), before}), before}));
}

// For each row, the nearest valid one at most `limit` rows before it, or after it if `backward`.
Vector<uint32_t> nearest_valid_rows(const Segmented& input, bool backward, size_t limit) {
  Vector<uint32_t> rows(input.values.size());
  const Bitmap& valid = input.values.validity();
  for (size_t segment = 0; segment < input.count(); ++segment) {
    uint32_t last = kNullRow;
    size_t distance = 0;
    for (size_t i = 0; i < input.length(segment); ++i) {
      const size_t row = backward ? input.start(segment + 1) - 1 - i : input.start(segment) + i;
      const bool is_valid = !valid || valid[row];
      last = is_valid ? static_cast<uint32_t>(row) : last;
      distance = is_valid ? 0 : distance + 1;
      rows[row] = distance <= limit ? last : kNullRow;
    }
  }
  return rows;
}

Scalar constant_of(const DataType& type, bool one) {
  if (type.storage() == Storage::View) return {"", type};
  if (type.is_decimal()) return {type, one ? kPowersOfTen[type.scale()] : int128_t{0}};
  return Scalar::at(cast_column(Scalar(one ? 1 : 0).column(), type), 0);
}

Binding bind_fill_by_strategy(const Call& call) {
  enum Strategy : uint8_t { Forward, Backward, Min, Max, Mean, Zero, One };
  const auto strategy = static_cast<Strategy>(call.options.choice("strategy"));
  const DataType& type = call.type();
  if (strategy <= Backward) {
    const auto limit = call.options.get_or<int64_t>("limit", INT64_MAX);
    if (limit < 0) fail<ArgumentError>("`limit` must not be negative, but is {}", limit);
    const bool backward = strategy == Backward;
    Binding binding = for_each_row(type, [=](Segments in) {
      if (!in[0].values.validity()) return in[0].values;
      return gather_or_null(in[0].values, nearest_valid_rows(in[0], backward, limit));
    });
    if (limit == INT64_MAX) return resuming_from_last(std::move(binding), backward);
    const auto rows = static_cast<size_t>(limit);
    return in_pieces(std::move(binding),
                     {backward ? Piecewise::Reach{0, rows} : Piecewise::Reach{rows, 0}});
  }
  const bool is_text = type.storage() == Storage::View;
  if (type.is_nested() || (strategy == Mean && type == Boolean) || (strategy == One && is_text) ||
      (strategy >= Zero && (type.has_categories() || type.is_null()))) {
    call.refuse();
  }
  const ExprPtr values = make_argument(0);
  const ExprPtr fill =
      strategy >= Zero
          ? make_literal(constant_of(type, strategy == One))
          : make_cast(make_expr(call.options.get<std::string>("strategy"), {values}), type);
  return rewrite(make_expr("fill_null", {values, fill}));
}

Column interpolate_nearest(Segments arguments) {
  Vector<uint32_t> rows = nearest_valid_rows(arguments[0], false, SIZE_MAX);
  const Vector<uint32_t> after = nearest_valid_rows(arguments[0], true, SIZE_MAX);
  for (uint32_t row = 0; row < rows.size(); ++row) {
    if (rows[row] == kNullRow) continue;
    if (after[row] == kNullRow || after[row] - row <= row - rows[row]) rows[row] = after[row];
  }
  return gather_or_null(arguments[0].values, std::move(rows));
}

// `distance(first, last)` says how far two rows lie apart on the x axis.
template <typename Distance>
Column interpolate_linear(const Segmented& input, const Distance& distance) {
  const Vector<uint32_t> before = nearest_valid_rows(input, false, SIZE_MAX);
  const Vector<uint32_t> after = nearest_valid_rows(input, true, SIZE_MAX);
  const Column wide = widen(input.values);
  const Column filled = dispatch_wide(wide, [&]<typename T>(T) {
    Vector<T> result(wide.size(), 0);
    const Bitmap validity = Bitmap::from_test(wide.size(), [&](size_t row) {
      if (before[row] == kNullRow || after[row] == kNullRow) return false;
      const T low = wide.values<T>()[before[row]];
      const T high = wide.values<T>()[after[row]];
      const double span = before[row] == after[row] ? 0 : distance(before[row], after[row]);
      if (span == 0) {
        result[row] = low;
      } else if constexpr (std::is_floating_point_v<T>) {
        result[row] = low + (high - low) / span * distance(before[row], row);
      } else {
        // Two Decimals can lie further apart than Int128 reaches.
        const uint128_t rise = static_cast<uint128_t>(std::max(low, high)) - std::min(low, high);
        const uint32_t run = after[row] - before[row];
        const size_t part = row - before[row];
        const uint128_t step = rise / run * part + rise % run * part / run;
        result[row] = static_cast<T>(high < low ? low - step : low + step);
      }
      return true;
    });
    return Column::of_values(wide.type(), result.release(), validity);
  });
  return narrow(filled, input.values.type());
}

Binding bind_interpolate(const Call& call) {
  const DataType& type = call.type();
  if (call.options.choice("method") == 1) {
    return for_each_row(type, interpolate_nearest);
  }
  if (!type.is_numeric() && !type.is_temporal()) return rewrite(make_argument(0));
  const DataType& result = type.is_integer() ? Float64 : type;
  const auto kernel = [](Segments in) {
    return interpolate_linear(
        in[0], [](size_t first, size_t last) { return static_cast<double>(last - first); });
  };
  return for_each_row(result, kernel, {result});
}

Column interpolate_by(Segments arguments) {
  const Indices& offsets = arguments[0].offsets;
  const Column by = flatten(broadcast_to(arguments[1], offsets));
  if (by.null_count() > 0) fail<InvalidOperationError>("`interpolate_by` takes no null in `by`");
  const Indices order = sort_within(offsets, {by}, {{}});
  const Column places = widen(gather(by, order));
  // Large integers are subtracted first, since floats cannot tell close ones apart.
  const std::function<double(size_t, size_t)> distance = [&](size_t first, size_t last) {
    return dispatch_wide(places, [&]<typename T>(T) {
      const T* at = places.values<T>();
      if constexpr (std::is_floating_point_v<T>) {
        return at[last] - at[first];
      } else {
        return static_cast<double>(static_cast<std::make_unsigned_t<T>>(at[last]) - at[first]);
      }
    });
  };
  const Column sorted = interpolate_linear({gather(arguments[0].values, order), offsets}, distance);
  Vector<uint32_t> back(order.size());
  for (uint32_t i = 0; i < order.size(); ++i) back[order[i]] = i;
  return gather(sorted, std::move(back));
}

Binding bind_interpolate_by(const Call& call) {
  if (!call.type(0).is_numeric() || !(call.type(1).is_numeric() || call.type(1).is_temporal())) {
    call.refuse();
  }
  const DataType& type = call.type().is_float() ? call.type() : Float64;
  return fallible(for_each_row(type, interpolate_by, {type, call.type(1)}));
}

// Beyond the ends of the segment lie zeros.
Binding bind_peak(const Call& call) {
  const DataType& type = call.type();
  if (!type.is_numeric() && !type.is_temporal() && type != Boolean) call.refuse();
  const auto passes = [&](int distance) {
    const ExprPtr neighbour = make_expr("shift", {make_argument(0), make_literal(distance),
                                                  make_literal(constant_of(type, false))});
    return make_expr(call.name == "peak_max" ? "gt" : "lt", {make_argument(0), neighbour});
  };
  return rewrite(make_expr("and", {passes(1), passes(-1)}));
}

Column rle_id(Segments arguments) {
  const Segmented& input = arguments[0];
  const Bitmap starts = run_starts(input);
  Vector<uint32_t> ids(input.values.size());
  for (size_t segment = 0; segment < input.count(); ++segment) {
    uint32_t runs = 0;
    for (size_t row = input.start(segment); row < input.start(segment + 1); ++row) {
      runs += starts[row] ? 1 : 0;
      ids[row] = runs - 1;
    }
  }
  return Column::of_values(UInt32, ids.release());
}

Binding bind_rle(const Call& call) {
  const DataType type = Struct({{"len", UInt32}, {"value", call.type()}});
  return segmentwise(type, ResultLength::Changed, [type](Segments in) {
    const size_t rows = in[0].values.size();
    const Bitmap is_start = run_starts(in[0]);
    const Indices starts = Indices::of_set_bits(is_start, rows);
    Vector<uint32_t> lengths(starts.size());
    for (size_t i = 0; i < starts.size(); ++i) {
      lengths[i] =
          (i + 1 < starts.size() ? starts[i + 1] : static_cast<uint32_t>(rows)) - starts[i];
    }
    const Segmented runs = keep_rows(in[0], is_start);
    const std::vector<Column> fields = {Column::of_values(UInt32, lengths.release()), runs.values};
    return Segmented{Column::of_structs(type, starts.size(), fields), runs.offsets};
  });
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("shift", 3, bind_shift, kPassesValuesOn);
  registry.add("diff", 2, bind_diff, {.options = common_options::diff()});
  registry.add("pct_change", 2, bind_pct_change);
  registry.add("fill_null_by_strategy", 1, bind_fill_by_strategy,
               {.options = {required(one_of("strategy", {"forward", "backward", "min", "max",
                                                         "mean", "zero", "one"})),
                            {"limit", OptionKind::Integer}}});
  registry.add("interpolate", 1, bind_interpolate,
               {.options = {one_of("method", {"linear", "nearest"})}});
  registry.add("interpolate_by", 2, bind_interpolate_by);
  registry.add("peak_max", 1, bind_peak);
  registry.add("peak_min", 1, bind_peak);
  registry.add("rle_id", 1, [](const Call&) { return for_each_row(UInt32, rle_id); });
  registry.add("rle", 1, bind_rle);
});

}  // namespace
}  // namespace frazil

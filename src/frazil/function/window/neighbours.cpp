// Values from nearby rows: shift, diff, fills, peaks and runs.
#include "frazil/function/window/neighbours.h"

#include <numeric>

#include "frazil/function/cast.h"
#include "frazil/function/long_loops.h"
#include "frazil/function/overflow.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/segments.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

constexpr uint32_t kNullRow = RowPicker::kNullRow;

// A fill that reaches further is not worth reading again as each piece's margin.
constexpr int64_t kLongestFillMargin = 256;

int64_t shift_distance(Segments arguments, size_t segment) {
  const auto size = static_cast<int64_t>(arguments[0].length(segment));
  return std::clamp(parameter(arguments[1], segment, "n"), -size, size);
}

Column shift(Segments arguments) {
  const Segmented& input = arguments[0];
  const Column& values = input.values;
  const Column& fills = arguments[2].values;
  require_scalar(arguments[2], "fill_value");
  if (input.count() == 1) {
    const int64_t distance = shift_distance(arguments, 0);
    const Column gap = Column::constant(fills, std::abs(distance));
    const Column kept = values.slice(distance < 0 ? gap.size() : 0, values.size() - gap.size());
    return concat_columns(values.type(),
                          distance < 0 ? std::array{kept, gap} : std::array{gap, kept});
  }
  const bool has_fills = fills.null_count() < fills.size();
  Vector<uint32_t> rows(values.size());
  for (size_t segment = 0; segment < input.count(); ++segment) {
    const int64_t distance = shift_distance(arguments, segment);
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
  const auto stretches = [](Segments outlines) {
    require_scalar(outlines[2], "fill_value");
    const int64_t distance = shift_distance(outlines, 0);
    const Piecewise::Spliced::Stretch gap{2, 0, static_cast<size_t>(std::abs(distance))};
    const Piecewise::Spliced::Stretch kept{0, distance < 0 ? gap.count : 0,
                                           outlines[0].length(0) - gap.count};
    return distance < 0 ? std::vector{kept, gap} : std::vector{gap, kept};
  };
  return in_pieces(for_each_row(*type, shift, {*type, Int64, *type}),
                   {Piecewise::Spliced{stretches}});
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

Scalar constant_of(const DataType& type, bool one) {
  if (type.storage() == Storage::View) return {"", type};
  if (type.is_decimal()) return {type, one ? kPowersOfTen[type.scale()] : int128_t{0}};
  return Scalar::at(cast_column(Scalar(one ? 1 : 0).column(), type), 0);
}

ExprPtr make_limited_fill(bool backward, int64_t limit) {
  const ExprPtr values = make_argument(0);
  const ExprPtr places = make_places(values);
  const ExprPtr known = make_expr("keep_where", {places, make_expr("is_not_null", {values})});
  const ExprPtr gap = make_expr("abs", {make_expr("sub", {places, make_filled(known, backward)})});
  return make_expr("keep_where",
                   {make_filled(values, backward), make_expr("le", {gap, make_literal(limit)})});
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
      if (in[0].values.null_count() == 0) return in[0].values;
      return gather_or_null(in[0].values, nearest_valid_rows(in[0], backward, limit));
    });
    if (limit == INT64_MAX)
      return resuming_from_last(std::move(binding), backward, /*only_at_nulls=*/true);
    if (limit > kLongestFillMargin)
      return restated(std::move(binding), [=] { return make_limited_fill(backward, limit); });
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
    long_range(input.start(segment), input.start(segment + 1), [&](size_t row) {
      runs += starts[row] ? 1 : 0;
      ids[row] = runs - 1;
    });
  }
  return Column::of_values(UInt32, ids.release());
}

ExprPtr make_run_starts() { return make_expr("starts_peers", {make_argument(0)}); }

Binding bind_rle_id(const Call& /*call*/) {
  return restated(for_each_row(UInt32, rle_id), [] {
    return make_expr("sub", {make_expr("cum_sum", {make_run_starts()}), make_literal(1U)});
  });
}

ExprPtr make_runs() {
  const ExprPtr values = make_argument(0);
  const ExprPtr starts = make_expr("filter", {make_places(values), make_run_starts()});
  const ExprPtr ends = make_expr("shift", {starts, make_literal(-1), make_length(values)});
  return make_expr("struct",
                   {make_cast(make_expr("sub", {ends, starts}), UInt32),
                    make_expr("filter", {values, make_run_starts()})},
                   {{"names", std::vector<std::string>{"len", "value"}}});
}

Binding bind_rle(const Call& call) {
  const DataType type = Struct({{"len", UInt32}, {"value", call.type()}});
  const auto kernel = [type](Segments in) {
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
  };
  return restated(segmentwise(type, ResultLength::Changed, kernel), make_runs);
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("shift", 3, bind_shift, kPassesValuesOn);
  registry.add("diff", 2, bind_diff, {.options = common_options::diff()});
  registry.add("pct_change", 2, bind_pct_change);
  registry.add("fill_null_by_strategy", 1, bind_fill_by_strategy,
               {.options = {required(one_of("strategy", {"forward", "backward", "min", "max",
                                                         "mean", "zero", "one"})),
                            {"limit", OptionKind::Integer}}});
  registry.add("peak_max", 1, bind_peak);
  registry.add("peak_min", 1, bind_peak);
  registry.add("rle_id", 1, bind_rle_id);
  registry.add("rle", 1, bind_rle);
});

}  // namespace

Vector<uint32_t> nearest_valid_rows(const Segmented& input, bool backward, size_t limit) {
  Vector<uint32_t> rows(input.values.size());
  std::iota(rows.begin(), rows.end(), 0U);
  for_each_gap(input, [&](size_t first, size_t end, size_t segment) {
    const bool has_source =
        backward ? end < input.start(segment + 1) : first > input.start(segment);
    const size_t reach = has_source ? std::min(limit, end - first) : 0;
    for (size_t row = first; row < end; ++row) {
      const bool is_reached = (backward ? end - row : row - first + 1) <= reach;
      rows[row] = is_reached ? static_cast<uint32_t>(backward ? end : first - 1) : kNullRow;
    }
  });
  return rows;
}

}  // namespace frazil

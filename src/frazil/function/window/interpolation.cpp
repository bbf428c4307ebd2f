// interpolate and interpolate_by.
#include <cmath>
#include <type_traits>

#include "frazil/function/long_loops.h"
#include "frazil/function/order/ranking.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/segments.h"
#include "frazil/function/window/neighbours.h"

namespace frazil {
namespace {

constexpr uint32_t kNoRow = RowPicker::kNullRow;

Column interpolate_nearest(Segments arguments) {
  Vector<uint32_t> rows = nearest_valid_rows(arguments[0], false, SIZE_MAX);
  const Vector<uint32_t> after = nearest_valid_rows(arguments[0], true, SIZE_MAX);
  long_loop(rows.size(), [&](size_t row) {
    if (rows[row] == kNoRow) return;
    if (after[row] == kNoRow || after[row] - row <= row - rows[row]) rows[row] = after[row];
  });
  return gather_or_null(arguments[0].values, std::move(rows));
}

// The value that lies `part` of the `span` from `low` to `high`. For integers both count rows.
template <typename T>
T interpolated(T low, T high, double span, double part) {
  if (span == 0) return low;
  if constexpr (std::is_floating_point_v<T>) {
    if (!std::isfinite(high - low)) return static_cast<T>(point_between(low, high, part / span));
    return low + (high - low) / span * part;
  } else {
    // Two Decimals can lie further apart than Int128 reaches.
    const uint128_t rise = static_cast<uint128_t>(std::max(low, high)) - std::min(low, high);
    const auto run = static_cast<uint64_t>(span);
    const auto rows = static_cast<uint64_t>(part);
    const uint128_t step = rise / run * rows + rise % run * rows / run;
    return static_cast<T>(high < low ? low - step : low + step);
  }
}

// Between two rows of widened columns. Large integers are subtracted first, since floats cannot
// tell close ones apart.
double distance_between(const Column& from, size_t first, const Column& to, size_t last) {
  return dispatch_wide(from, [&]<typename T>(T) {
    const T start = from.values<T>()[first];
    const T end = to.values<T>()[last];
    if constexpr (std::is_floating_point_v<T>) {
      return end - start;
    } else {
      return static_cast<double>(static_cast<std::make_unsigned_t<T>>(end) - start);
    }
  });
}

// `distance(first, last)` says how far two rows lie apart on the x axis.
template <typename Distance>
Column interpolate_linear(const Segmented& input, const Distance& distance) {
  if (input.values.null_count() == 0) return input.values;
  const Column wide = widen(input.values);
  const Column filled = dispatch_wide(wide, [&]<typename T>(T) {
    Vector<T> values;
    values.append({wide.values<T>(), wide.size()});
    BitmapBuilder validity;
    for_each_gap(input, [&](size_t first, size_t end, size_t segment) {
      if (first == input.start(segment) || end == input.start(segment + 1)) {
        validity.append_repeated(true, first - validity.size());
        return validity.append_repeated(false, end - first);
      }
      const double span = distance(first - 1, end);
      long_range(first, end, [&](size_t row) {
        values[row] = interpolated(values[first - 1], values[end], span, distance(first - 1, row));
      });
    });
    validity.append_repeated(true, wide.size() - validity.size());
    return Column::of_values(wide.type(), values.release(), validity.finish());
  });
  return narrow(filled, input.values.type());
}

// For each row: the nearest values before and after it, where those lie, and where it lies itself.
std::vector<ExprPtr> make_neighbours(const ExprPtr& places) {
  const ExprPtr values = make_argument(0);
  const ExprPtr known = make_expr("keep_where", {places, make_expr("is_not_null", {values})});
  return {make_filled(values, false), make_filled(values, true), make_filled(known, false),
          make_filled(known, true), places};
}

// Takes the columns of make_neighbours().
Column between_neighbours(Columns in) {
  std::vector<Column> wide;
  for (const Column& column : in) wide.push_back(widen(flatten(column)));
  const Bitmap valid = joint_validity(wide);
  const Column filled = dispatch_wide(wide[0], [&]<typename T>(T) {
    Vector<T> result(wide[0].size(), 0);
    for (size_t row = 0; row < result.size(); ++row) {
      if (valid && !valid[row]) continue;
      const T low = wide[0].values<T>()[row];
      const double span = distance_between(wide[2], row, wide[3], row);
      result[row] = interpolated(low, wide[1].values<T>()[row], span,
                                 distance_between(wide[2], row, wide[4], row));
    }
    return Column::of_values(wide[0].type(), result.release(), valid);
  });
  return narrow(filled, in[0].type());
}

// A value stays as it is, even at a place that is infinite and so no distance from itself.
Column between_neighbours_or_own(Columns in) {
  return choose(in[5].row_validity(), in[5], between_neighbours(in.first(5)));
}

ExprPtr make_nearest() {
  const std::vector<ExprPtr> near = make_neighbours(make_places(make_argument(0)));
  const ExprPtr takes_next =
      make_expr("le", {make_expr("sub", {near[3], near[4]}), make_expr("sub", {near[4], near[2]})});
  return make_expr("keep_where", {make_expr("when", {takes_next, near[1], near[0]}),
                                  make_expr("is_not_null", {takes_next})});
}

Binding bind_interpolate(const Call& call) {
  const DataType& type = call.type();
  if (call.options.choice("method") == 1)
    return restated(for_each_row(type, interpolate_nearest), make_nearest);
  if (!type.is_numeric() && !type.is_temporal()) return rewrite(make_argument(0));
  const DataType& result = type.is_integer() ? Float64 : type;
  const auto kernel = [](Segments in) {
    return interpolate_linear(
        in[0], [](size_t first, size_t last) { return static_cast<double>(last - first); });
  };
  return in_pieces(for_each_row(result, kernel, {result}),
                   {Piecewise::Restated{between_neighbours},
                    [] { return make_neighbours(make_places(make_argument(0))); }});
}

Column interpolate_by(Segments arguments) {
  const Indices& offsets = arguments[0].offsets;
  const Column by = flatten(broadcast_to(arguments[1], offsets));
  if (by.null_count() > 0) fail<InvalidOperationError>("`interpolate_by` takes no null in `by`");
  if (arguments[0].values.null_count() == 0) return arguments[0].values;
  const Indices order = sort_within(offsets, {by}, {{}});
  const Column places = widen(gather(by, order));
  const auto distance = [&](size_t first, size_t last) {
    return distance_between(places, first, places, last);
  };
  const Column sorted = interpolate_linear({gather(arguments[0].values, order), offsets}, distance);
  return gather(sorted, inverse_order(order));
}

Binding bind_interpolate_by(const Call& call) {
  if (!call.type(0).is_numeric() || !(call.type(1).is_numeric() || call.type(1).is_temporal())) {
    call.refuse();
  }
  const DataType& type = call.type().is_float() ? call.type() : Float64;
  const auto inputs = [] {
    std::vector<ExprPtr> neighbours = make_neighbours(make_argument(1));
    neighbours.push_back(make_argument(0));
    return neighbours;
  };
  return in_pieces(
      fallible(for_each_row(type, interpolate_by, {type, call.type(1)})),
      {Piecewise::Restated{between_neighbours_or_own}, inputs, /*follows_index=*/true});
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("interpolate", 1, bind_interpolate,
               {.options = {one_of("method", {"linear", "nearest"})}});
  registry.add("interpolate_by", 2, bind_interpolate_by);
});

}  // namespace
}  // namespace frazil

// Running totals and extremes: cum_sum, cum_prod, cum_min, cum_max, cum_count.
#include "frazil/function/piecewise.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/window/segments.h"

namespace frazil {
namespace {

// Calls `visit(row, is_first)` for each valid row, segment by segment.
template <typename Visit>
void scan(const Segmented& input, bool reverse, const Visit& visit) {
  const Bitmap valid = input.values.validity();
  const size_t step = reverse ? SIZE_MAX : 1;
  for (size_t segment = 0; segment < input.count(); ++segment) {
    size_t row = reverse ? input.start(segment + 1) - 1 : input.start(segment);
    bool is_first = true;
    for (size_t left = input.length(segment); left > 0; --left, row += step) {
      if (!valid || valid[row]) visit(row, std::exchange(is_first, false));
    }
  }
}

// `combine(held, value)` gives the next value to hold.
template <typename Combine>
Binding running(const Call& call, const DataType& type, Combine combine) {
  const auto kernel = [=, reverse = call.options.get<bool>("reverse", false)](Segments in) {
    const Column wide = widen(in[0].values);
    return dispatch_wide(wide, [&]<typename T>(T held) {
      Vector<T> result(wide.size());
      if (wide.validity()) std::ranges::fill(result, 0);
      scan(in[0], reverse, [&, in = wide.values<T>(), out = result.data()](size_t row, bool first) {
        out[row] = held = first ? in[row] : combine(held, in[row]);
      });
      return narrow(Column::of_values(wide.type(), result.release(), wide.validity()), type);
    });
  };
  return resuming_from_last(for_each_row(type, kernel, {type}),
                            call.options.get<bool>("reverse", false));
}

template <typename Operation>
struct Wrapping {
  template <typename T>
  T operator()(T left, T right) const {
    if constexpr (std::is_floating_point_v<T>) {
      return Operation()(left, right);
    } else {
      return Operation()(static_cast<std::make_unsigned_t<T>>(left), right);
    }
  }
};

// A piece resumes from the result before it, so a total must be rounded only after the scan.
bool is_narrow_float(const DataType& type) { return type.is_float() && type != Float64; }

Binding bind_cum_sum(const Call& call) {
  const DataType& type = call.type();
  if (is_narrow_float(type)) return through_float64(call);
  if (type.is_decimal()) {
    const auto add = []<typename T>(T left, T right) {
      int128_t sum = 0;
      if (__builtin_add_overflow(int128_t(left), int128_t(right), &sum) ||
          !fits_precision(sum, kMaxDecimalPrecision)) {
        fail<ComputeError>("overflow in `cum_sum`: a total needs more than 38 digits");
      }
      return static_cast<T>(sum);
    };
    return fallible(running(call, Decimal(kMaxDecimalPrecision, type.scale()), add));
  }
  if (!type.is_numeric() && type != Boolean && type.id() != TypeId::Duration) call.refuse();
  const bool is_small = type.is_integer() && type.width() < 4;
  return running(call, type == Boolean ? UInt32 : (is_small ? Int64 : type),
                 Wrapping<std::plus<>>());
}

Binding bind_cum_prod(const Call& call) {
  const DataType& type = call.type();
  if (is_narrow_float(type)) return through_float64(call);
  if (!type.is_integer() && !type.is_float() && type != Boolean) call.refuse();
  return running(call, type.is_float() || type.width() >= 8 ? type : Int64,
                 Wrapping<std::multiplies<>>());
}

// NaN counts only until there is a number.
Binding bind_cum_extreme(const Call& call) {
  const DataType& type = call.type();
  const bool greatest = call.name == "cum_max";
  if (type.is_numeric() || type.is_temporal() || type == Boolean) {
    return running(call, type, [greatest]<typename T>(T held, T value) {
      return (greatest ? value > held : value < held) || held != held ? value : held;
    });
  }
  if (type.is_nested() || type.is_null()) call.refuse();
  const bool reverse = call.options.get<bool>("reverse", false);
  const auto kernel = [=](Segments in) {
    const Column keys = order_keys(in[0].values);
    Vector<uint32_t> rows(keys.size(), RowPicker::kNullRow);
    size_t best = 0;
    scan(in[0], reverse, [&](size_t row, bool first) {
      if (first || (keys.string_at(row) > keys.string_at(best)) == greatest) best = row;
      rows[row] = static_cast<uint32_t>(best);
    });
    return gather_or_null(in[0].values, std::move(rows));
  };
  return resuming_from_last(for_each_row(type, kernel), reverse);
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("cum_sum", 1, bind_cum_sum);
  registry.add("cum_prod", 1, bind_cum_prod);
  registry.add("cum_min", 1, bind_cum_extreme);
  registry.add("cum_max", 1, bind_cum_extreme);
  registry.add("cum_count", 1, [](const Call& call) {
    return rewrite(
        make_expr("cum_sum", {make_expr("is_not_null", {make_argument(0)})}, call.options));
  });
});

}  // namespace
}  // namespace frazil

// Running totals and extremes: cum_sum, cum_prod, cum_min, cum_max, cum_count.
#include <numeric>
#include "frazil/function/long_loops.h"
#include "frazil/function/overflow.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/segments.h"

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
    long_range(input.start(segment), input.start(segment + 1), [&](size_t /*done*/) {
      if (!valid || valid[row]) visit(row, std::exchange(is_first, false));
      row += step;
    });
  }
}

// Goes on from `held`, if there is one. Returns false if `combine` did.
template <typename T, typename Combine>
bool accumulate(const Column& values, size_t start, size_t end, bool reverse, Combine combine,
                std::optional<T>& so_far, T* out) {
  const T* in = values.values<T>();
  const Bitmap& valid = values.validity();
  const size_t step = reverse ? SIZE_MAX : 1;
  size_t row = reverse ? end - 1 : start;
  for (; start < end && !so_far; ++start, row += step) {
    out[row] = in[row];
    if (!valid || valid[row]) so_far = in[row];
  }
  if (start == end) return true;
  T held = *so_far;
  bool fits = true;
  if (!valid) {
    long_range(start, end, [&](size_t /*done*/) {
      fits &= combine(held, in[row]);
      out[std::exchange(row, row + step)] = held;
    });
  } else {
    long_range(start, end, [&](size_t /*done*/) {
      if (valid[row]) fits &= combine(held, in[row]);
      out[std::exchange(row, row + step)] = held;
    });
  }
  so_far = held;
  return fits;
}

// `combine(held, value)` updates what is held, and returns false if that overflows.
template <typename Combine>
Binding running(const Call& call, const DataType& type, Combine combine, bool can_overflow) {
  const OverflowGuard guard(call, type);
  const bool reverse = call.options.get<bool>("reverse");
  // `last` is the bits of the widened result that each segment goes on from, and then ended on.
  const auto run = [=](const Segmented& input, std::optional<uint128_t>& last) {
    const Column wide = widen(input.values);
    return dispatch_wide(wide, [&]<typename T>(T) {
      Vector<T> result(wide.size());
      bool fits = true;
      std::optional<T> held;
      for (size_t segment = 0; segment < input.count(); ++segment) {
        held = last ? std::optional(load<T>(&*last)) : std::nullopt;
        fits &= accumulate(wide, input.start(segment), input.start(segment + 1), reverse, combine,
                           held, result.data());
      }
      if (held) store(&last.emplace(), *held);
      if (!fits) guard.report();
      const Column totals = Column::of_values(wide.type(), result.release(), wide.validity());
      return can_overflow ? guard.narrow(totals) : narrow(totals, type);
    });
  };
  const auto kernel = [run](Segments in) {
    std::optional<uint128_t> none;
    return run(in[0], none);
  };
  const auto resume = [run, last = std::optional<uint128_t>()](Columns piece) mutable {
    return run(as_one_segment(piece[0]), last);
  };
  Binding binding = for_each_row(type, kernel, {type});
  binding.fallible = can_overflow && guard.raises();
  return in_pieces(std::move(binding), {Piecewise::Running{resume, reverse}});
}

template <bool kMultiplies>
struct Accumulate {
  template <typename T>
  bool operator()(T& held, T value) const {
    if constexpr (std::is_floating_point_v<T>) {
      held = kMultiplies ? held * value : held + value;
      return true;
    } else {
      return !(kMultiplies ? __builtin_mul_overflow(held, value, &held)
                           : __builtin_add_overflow(held, value, &held));
    }
  }
};

bool is_narrow_float(const DataType& type) { return type.is_float() && type != Float64; }

Column count_trues(const Segmented& input, bool reverse, uint32_t before) {
  const Bitmap is_true = true_bits(input.values);
  Vector<uint32_t> counts(input.values.size());
  for (size_t segment = 0; segment < input.count(); ++segment) {
    const size_t start = input.start(segment);
    const size_t end = input.start(segment + 1);
    uint32_t held = before;
    const Bitmap own = is_true.slice(start);
    for (size_t first = start; first < end; first += 64) {
      uint64_t word = own.word((first - start) / 64);
      if (word == ~uint64_t{0} && end - first >= 64) {
        std::iota(&counts[first], &counts[first] + 64, held + 1);
        held += 64;
        continue;
      }
      for (uint32_t& count : std::span(counts).subspan(first, std::min<size_t>(end - first, 64))) {
        count = held += word & 1;
        word >>= 1;
      }
    }
    // What follows a row is all, less what precedes it.
    for (size_t row = start; reverse && row < end; ++row)
      counts[row] = before + held - counts[row] + (is_true[row] ? 1 : 0);
  }
  return Column::of_values(UInt32, counts.release(), input.values.validity());
}

Binding bind_running_count(bool reverse) {
  const auto resume = [reverse, before = uint32_t{0}](Columns piece) mutable {
    const auto trues = static_cast<uint32_t>(true_bits(piece[0]).count_set(piece[0].size()));
    return count_trues(as_one_segment(piece[0]), reverse, std::exchange(before, before + trues));
  };
  return in_pieces(
      for_each_row(UInt32, [reverse](Segments in) { return count_trues(in[0], reverse, 0); }),
      {Piecewise::Running{resume, reverse}});
}

Binding bind_cum_sum(const Call& call) {
  const DataType& type = call.type();
  if (type == Boolean) return bind_running_count(call.options.get<bool>("reverse"));
  if (is_narrow_float(type)) return through_float64(call);
  if (type.is_decimal()) {
    const auto add = []<typename T>(T& held, T value) {
      return Accumulate<false>()(held, value) &&
             fits_precision(static_cast<int128_t>(held), kMaxDecimalPrecision);
    };
    return running(call, Decimal(kMaxDecimalPrecision, type.scale()), add, /*can_overflow=*/true);
  }
  if (!type.is_numeric() && type.id() != TypeId::Duration) call.refuse();
  const bool is_small = type.is_integer() && type.width() < 4;
  return running(call, is_small ? Int64 : type, Accumulate<false>(), !type.is_float() && !is_small);
}

Binding bind_cum_prod(const Call& call) {
  const DataType& type = call.type();
  if (is_narrow_float(type)) return through_float64(call);
  if (!type.is_integer() && !type.is_float() && type != Boolean) call.refuse();
  return running(call, type.is_float() || type.width() >= 8 ? type : Int64, Accumulate<true>(),
                 !type.is_float());
}

// NaN counts only until there is a number.
Binding bind_cum_extreme(const Call& call) {
  const DataType& type = call.type();
  const bool greatest = call.name == "cum_max";
  if (type == Boolean) {
    const ExprPtr deciding = greatest ? make_argument(0) : make_expr("not", {make_argument(0)});
    return rewrite(
        make_expr(greatest ? "gt" : "eq",
                  {make_expr("cum_sum", {deciding}, call.options.given()), make_literal(0U)}));
  }
  if (type.is_numeric() || type.is_temporal()) {
    const auto keep_extreme = [greatest]<typename T>(T& held, T value) {
      // Most values lose by this one comparison, which then holds up nothing.
      if (greatest ? value <= held : value >= held) [[likely]]
        return true;
      if (value == value || held != held) held = value;
      return true;
    };
    return running(call, type, keep_extreme, /*can_overflow=*/false);
  }
  if (type.is_nested() || type.is_null()) call.refuse();
  const bool reverse = call.options.get<bool>("reverse");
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
  const Declaration running = {.options = {{"reverse", false}}};
  registry.add("cum_sum", 1, bind_cum_sum, running);
  registry.add("cum_prod", 1, bind_cum_prod, running);
  registry.add("cum_min", 1, bind_cum_extreme, running);
  registry.add("cum_max", 1, bind_cum_extreme, running);
  registry.add(
      "cum_count", 1,
      [](const Call& call) {
        return rewrite(make_expr("cum_sum", {make_expr("is_not_null", {make_argument(0)})},
                                 call.options.given()));
      },
      running);
});

}  // namespace
}  // namespace frazil

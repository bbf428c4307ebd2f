// sum and mean.
#include <cmath>
#include <numeric>

#include "frazil/column/dispatch.h"
#include "frazil/function/aggregate/accumulation.h"
#include "frazil/function/overflow.h"
#include "frazil/function/registry.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/platform/cpu.h"

namespace frazil {
namespace {

// A sum with its rounding error beside it (Knuth's TwoSum). Its rounded value does not depend on
// the order of the terms unless they cancel beyond about 30 digits.
template <typename T>
struct Compensated {
  T sum;
  T error;

  void add(const T& term) {
    const T next = sum + term;
    const T taken = next - sum;
    error += (sum - (next - taken)) + (term - taken);
    sum = next;
  }
};

// What a sum of no values is.
enum class Empty : uint8_t { Zero, Null };

class FloatSum final : public Accumulator {
 public:
  explicit FloatSum(Empty empty) : empty_(empty) {}

  void resize(size_t groups) override { totals_.resize(groups, {0, kNoTerms}); }

  void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    const double* values = arguments[0].values<double>();
    Total* totals = totals_.data();
    if (groups == nullptr) return add_run(totals[0], values, arguments[0].validity(), rows);
    if (!arguments[0].validity() && totals_.size() <= kFewGroups && rows >= kFewGroups * kCopies) {
      return add_to_few(values, groups, rows);
    }
    vectorized([=, this, &validity = arguments[0].validity()] {
      update_each(totals_, validity, groups, rows,
                  [=](size_t group, size_t row) { totals[group].add(values[row]); });
    });
  }

  void update_runs(std::span<const Column> arguments, const Indices& offsets,
                   size_t first_group) override {
    const double* values = arguments[0].values<double>();
    const Bitmap& validity = arguments[0].validity();
    for_each_run(offsets, first_group, [&](size_t group, size_t first, size_t rows) {
      if (validity || rows >= kLongRun)
        return add_run(totals_[group], values + first, validity.slice(first), rows);
      Total total = totals_[group];
      for (const double value : std::span(values + first, rows)) total.add(value);
      totals_[group] = total;
    });
  }

  void merge(std::span<const Column> state, const uint32_t* groups, size_t rows) override {
    for_each_valid({}, groups, rows,
                   [totals = totals_.data(), sums = state[0].values<double>(),
                    errors = state[1].values<double>()](size_t group, size_t row) {
                     add_total(totals[group], {sums[row], errors[row]});
                   });
  }

  std::vector<Column> export_state() override {
    return {column_of([](Total total) { return total.sum; }),
            column_of([](Total total) { return total.error; })};
  }

  // The error of an infinite sum is NaN, and means nothing.
  Column finish() override {
    const Column sums = column_of(
        [](Total total) { return std::isfinite(total.sum) ? total.sum + total.error : total.sum; });
    if (empty_ == Empty::Zero) return sums;
    return sums.keep_valid(
        Bitmap::from_test(totals_.size(), [&](size_t group) { return has_terms(totals_[group]); }));
  }

 private:
  using Total = Compensated<double>;

  static constexpr size_t kFewGroups = 32;
  static constexpr size_t kCopies = 8;
  // The error of a total that has no terms. Adding any term leaves another error, at least +0.
  static constexpr double kNoTerms = -0.0;

  static bool has_terms(const Total& total) {
    return total.error != 0 || !std::signbit(total.error);
  }

  static void add_total(Total& total, const Total& other) {
    if (!has_terms(other)) return;
    total.add(other.sum);
    total.error += other.error;
  }

  // Consecutive rows would wait on each other's total, so they take turns among copies. That also
  // lets four be added at once.
  void add_to_few(const double* values, const uint32_t* groups, size_t rows) {
    using Pair = double __attribute__((vector_size(16)));
    using Lanes = double __attribute__((vector_size(32)));
    Pair copies[kFewGroups][kCopies];
    std::fill_n(&copies[0][0], totals_.size() * kCopies, Pair{0, kNoTerms});
    const size_t whole = rows - rows % 4;
    vectorized([=, &copies] {
      for (size_t row = 0; row < whole; row += 4) {
        Pair* turn = &copies[0][row % kCopies];
        Pair& a = turn[groups[row] * kCopies];
        Pair& b = turn[groups[row + 1] * kCopies + 1];
        Pair& c = turn[groups[row + 2] * kCopies + 2];
        Pair& d = turn[groups[row + 3] * kCopies + 3];
        Lanes even = __builtin_shufflevector(a, c, 0, 1, 2, 3);
        Lanes odd = __builtin_shufflevector(b, d, 0, 1, 2, 3);
        Compensated<Lanes> lanes{__builtin_shufflevector(even, odd, 0, 4, 2, 6),
                                 __builtin_shufflevector(even, odd, 1, 5, 3, 7)};
        Lanes terms;
        std::memcpy(&terms, values + row, sizeof(terms));
        lanes.add(terms);
        even = __builtin_shufflevector(lanes.sum, lanes.error, 0, 4, 2, 6);
        odd = __builtin_shufflevector(lanes.sum, lanes.error, 1, 5, 3, 7);
        a = __builtin_shufflevector(even, even, 0, 1);
        b = __builtin_shufflevector(odd, odd, 0, 1);
        c = __builtin_shufflevector(even, even, 2, 3);
        d = __builtin_shufflevector(odd, odd, 2, 3);
      }
    });
    for (size_t row = whole; row < rows; ++row) totals_[groups[row]].add(values[row]);
    for (size_t group = 0; group < totals_.size(); ++group) {
      for (const Pair& copy : copies[group]) add_total(totals_[group], {copy[0], copy[1]});
    }
  }

  static void add_run(Total& total, const double* values, const Bitmap& validity, size_t rows) {
    if (rows == 0) return;
    if (validity) return add_valid(total, values, validity, rows);
    vectorized([=, &total] {
      constexpr size_t kLanes = 8;
      // For fewer rows, adding up the lanes would take the longer.
      const size_t whole = rows < 3 * kLanes ? 0 : rows - rows % kLanes;
      for (size_t row = whole; row < rows; ++row) total.add(values[row]);
      if (whole == 0) return;
      double sums[kLanes] = {};
      double errors[kLanes] = {};
      for (const double* terms = values; terms != values + whole; terms += kLanes) {
        read_ahead(terms);
#pragma GCC unroll 1
        for (size_t lane = 0; lane < kLanes; ++lane) {
          Total own{sums[lane], errors[lane]};
          own.add(terms[lane]);
          sums[lane] = own.sum;
          errors[lane] = own.error;
        }
      }
      for (size_t lane = 0; lane < kLanes; ++lane) {
        total.add(sums[lane]);
        total.error += errors[lane];
      }
    });
  }

  // Null rows are the fewer, so a block is copied and those are zeroed.
  static void add_valid(Total& total, const double* values, const Bitmap& validity, size_t rows) {
    constexpr size_t kBlockRows = 1024;
    double terms[kBlockRows];
    for (size_t first = 0; first < rows; first += kBlockRows) {
      const size_t count = std::min(kBlockRows, rows - first);
      std::copy_n(values + first, count, terms);
      size_t nulls = 0;
      for (size_t start = 0; start < count; start += 64) {
        for (uint64_t word = ~validity.word((first + start) / 64) & low_bits(count - start);
             word != 0; word &= word - 1, ++nulls) {
          terms[start + std::countr_zero(word)] = 0;
        }
      }
      if (nulls < count) add_run(total, terms, {}, count);
    }
  }

  template <typename Read>
  Column column_of(const Read& read) const {
    Vector<double> values(totals_.size());
    std::ranges::transform(totals_, values.begin(), read);
    return Column::of_values(Float64, values.release());
  }

  Empty empty_;
  Vector<Total> totals_;
};

// Adds up the two halves of each value's low 64 bits apart, which vectorises, and overflows for no
// column's rows.
template <typename T>
int128_t exact_sum_of(const T* values, const Bitmap& validity, size_t rows) {
  constexpr uint64_t kBias = std::is_same_v<T, uint64_t> ? 0 : uint64_t{1} << 63;
  int128_t total = vectorized([=] {
    uint64_t low = 0;
    uint64_t high = 0;
    for (size_t row = 0; row < rows; ++row) {
      const uint64_t biased = static_cast<uint64_t>(values[row]) ^ kBias;
      low += biased & UINT32_MAX;
      high += biased >> 32;
    }
    return (int128_t{high} << 32) + low - int128_t{kBias} * rows;
  });
  if (!validity) return total;
  // Null rows are the fewer, so all rows were added, whatever they hold, and those are taken back.
  for_each_valid(invert(validity, rows), nullptr, rows, [&](size_t, size_t row) {
    total -= int128_t{static_cast<uint64_t>(values[row]) ^ kBias} - kBias;
  });
  return total;
}

// `Total` is too wide to overflow.
template <typename Value, typename Total>
class IntegerSum final : public Accumulator {
 public:
  explicit IntegerSum(DataType type) : type_(std::move(type)) {}

  void resize(size_t groups) override { totals_.resize(groups, 0); }
  void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    add<Value>(arguments[0], groups, rows);
  }
  void update_runs(std::span<const Column> arguments, const Indices& offsets,
                   size_t first_group) override {
    for_each_run(offsets, first_group, [&](size_t group, size_t first, size_t rows) {
      const Value* values = arguments[0].values<Value>() + first;
      const Bitmap& validity = arguments[0].validity();
      totals_[group] += validity || rows >= kLongRun
                            ? sum_of(values, validity.slice(first), rows)
                            : std::accumulate(values, values + rows, Total{0});
    });
  }
  void merge(std::span<const Column> state, const uint32_t* groups, size_t rows) override {
    add<Total>(state[0], groups, rows);
  }
  std::vector<Column> export_state() override { return {finish()}; }
  Column finish() override { return Column::of_values(type_, totals_.release()); }

 private:
  template <typename T>
  static Total sum_of(const T* values, const Bitmap& validity, size_t rows) {
    if constexpr (sizeof(T) == 8 && sizeof(Total) == 16) {
      return exact_sum_of(values, validity, rows);
    } else {
      return fold_valid(
          validity, rows, Total{0}, [=](size_t row) -> Total { return values[row]; },
          std::plus<>());
    }
  }

  template <typename T>
  void add(const Column& column, const uint32_t* groups, size_t rows) {
    const T* values = column.values<T>();
    Total* totals = totals_.data();
    if (groups == nullptr) {
      totals[0] += sum_of(values, column.validity(), rows);
    } else {
      update_each(totals_, column.validity(), groups, rows,
                  [=](size_t group, size_t row) { totals[group] += values[row]; });
    }
  }

  DataType type_;
  Vector<Total> totals_;
};

// For values that fit 64 bits, however they are stored. The state is twice the total, plus one once
// there has been a value, so telling an empty sum from zero takes no memory of its own.
template <typename Stored>
class MarkedSum final : public Accumulator {
 public:
  MarkedSum(DataType type, Empty empty) : type_(std::move(type)), empty_(empty) {}

  void resize(size_t groups) override { states_.resize(groups, 0); }

  void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    const Stored* values = arguments[0].values<Stored>();
    if (groups == nullptr) return add_run(0, values, arguments[0].validity(), rows);
    update_each(states_, arguments[0].validity(), groups, rows,
                [=, states = states_.data()](size_t group, size_t row) {
                  states[group] = (states[group] + 2 * int128_t{narrowed(values[row])}) | 1;
                });
  }

  void update_runs(std::span<const Column> arguments, const Indices& offsets,
                   size_t first_group) override {
    for_each_run(offsets, first_group, [&](size_t group, size_t first, size_t rows) {
      add_run(group, arguments[0].values<Stored>() + first, arguments[0].validity().slice(first),
              rows);
    });
  }

  void merge(std::span<const Column> state, const uint32_t* groups, size_t rows) override {
    for_each_valid(
        {}, groups, rows,
        [states = states_.data(), others = state[0].values<int128_t>()](size_t group, size_t row) {
          states[group] = (states[group] + (others[row] & ~1)) | (others[row] & 1);
        });
  }

  std::vector<Column> export_state() override {
    return {Column::of_values(Int128, states_.release())};
  }

  Column finish() override {
    Bitmap validity;
    if (empty_ == Empty::Null && std::ranges::count(states_, 0) > 0)
      validity =
          Bitmap::from_test(states_.size(), [&](size_t group) { return states_[group] != 0; });
    for (int128_t& state : states_) state >>= 1;
    return Column::of_values(type_, states_.release(), validity);
  }

 private:
  static auto narrowed(Stored value) {
    return static_cast<std::conditional_t<sizeof(Stored) == 16, int64_t, Stored>>(value);
  }

  void add_run(size_t group, const Stored* values, const Bitmap& validity, size_t rows) {
    if ((validity ? validity.count_set(rows) : rows) == 0) return;
    states_[group] = (states_[group] + 2 * exact_sum_of(values, validity, rows)) | 1;
  }

  DataType type_;
  Empty empty_;
  Vector<int128_t> states_;
};

// For 128-bit integers and Decimals. It counts its overflows, so that only the final total decides
// whether the sum fits: the order of the terms must not.
template <typename T>
class WideSum final : public Accumulator {
 public:
  WideSum(DataType type, OverflowGuard guard, Empty empty)
      : type_(std::move(type)), guard_(std::move(guard)), empty_(empty) {}

  void resize(size_t groups) override {
    totals_.resize(groups, 0);
    carries_.resize(groups, 0);
  }

  void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    update_each(totals_, arguments[0].validity(), groups, rows,
                [totals = totals_.data(), carries = carries_.data(),
                 values = arguments[0].values<T>()](size_t group, size_t row) {
                  if (__builtin_add_overflow(totals[group], values[row], &totals[group])) {
                    carries[group] += values[row] > 0 ? 2 : -2;
                  }
                  carries[group] |= 1;
                });
  }

  void merge(std::span<const Column> state, const uint32_t* groups, size_t rows) override {
    update(state, groups, rows);
    for_each_valid({}, groups, rows, [&](size_t group, size_t row) {
      carries_[group] += state[1].values<int64_t>()[row] & ~1;
    });
  }

  std::vector<Column> export_state() override {
    const Bitmap validity = filled_groups();
    return {Column::of_values(type_of<T>(), totals_.release(), validity),
            Column::of_values(Int64, carries_.release())};
  }

  Column finish() override {
    const Bitmap fits = Bitmap::from_test(totals_.size(), [&](size_t group) {
      return carries_[group] >> 1 == 0 &&
             (!type_.is_decimal() || fits_precision(totals_[group], type_.precision()));
    });
    const Bitmap validity = empty_ == Empty::Null ? filled_groups() : Bitmap();
    return guard_.settle(Column::of_values(type_, totals_.release(), validity), fits);
  }

 private:
  Bitmap filled_groups() const {
    return Bitmap::from_test(carries_.size(), [&](size_t group) { return carries_[group] != 0; });
  }

  DataType type_;
  OverflowGuard guard_;
  Empty empty_;
  Vector<T> totals_;
  Vector<int64_t> carries_;  // Twice their number, plus one once there has been a value.
};

// Its values fit 64 bits, and no number of them can overflow 38 digits.
bool is_narrow_decimal(const DataType& type) { return type.is_decimal() && type.precision() <= 18; }

Binding bind_wide_sum(const Call& call, Empty empty) {
  const DataType& type = call.type();
  const DataType total = type.is_decimal() ? Decimal(kMaxDecimalPrecision, type.scale()) : type;
  if (is_narrow_decimal(type)) return {total, null_skipping<MarkedSum<int128_t>>(total, empty)};
  const OverflowGuard guard(call, total);
  return {.type = total,
          .implementation = type == UInt128 ? null_skipping<WideSum<uint128_t>>(total, guard, empty)
                                            : null_skipping<WideSum<int128_t>>(total, guard, empty),
          .fallible = guard.raises()};
}

Binding bind_sum(const Call& call) {
  const DataType& type = call.type();
  const ExprPtr values = make_argument(0);
  if (type == Boolean) return {UInt32, Rewrite{make_expr("count_true", {values})}};
  if (type.is_null()) return {type, Rewrite{make_expr("max", {values})}};
  if (type == Float64) return {type, null_skipping<FloatSum>(Empty::Zero)};
  if (type.is_float()) {
    return {type, Rewrite{make_lenient_cast(make_expr("sum", {make_lenient_cast(values, Float64)}),
                                            type)}};
  }
  if (!type.is_numeric() && type.id() != TypeId::Duration) call.refuse();
  if (type.width() < 4) return rewrite(make_expr("exact_sum", {values}));
  if (type.width() < 16) {
    const ExprPtr exact = make_expr("exact_sum", {make_cast(values, type.physical())});
    return rewrite(make_narrowed(call, exact, type));
  }
  return bind_wide_sum(call, Empty::Zero);
}

// SQL's sum: null for no values, and at least Int64 for integers.
Binding bind_sum_or_null(const Call& own) {
  const Call call{"sum", own.arguments, own.options};  // For messages.
  const DataType& type = call.type();
  const ExprPtr values = make_argument(0);
  if (type == Float64) return {type, null_skipping<FloatSum>(Empty::Null)};
  if (type.is_float()) {
    const ExprPtr total = make_expr("sum_or_null", {make_lenient_cast(values, Float64)});
    return rewrite(make_lenient_cast(total, type));
  }
  const bool is_count = type == Boolean || type.is_null();
  if (!type.is_numeric() && !is_count && type.id() != TypeId::Duration) call.refuse();
  if (!is_count && type.width() == 16) return bind_wide_sum(call, Empty::Null);
  const ExprPtr exact = make_expr("exact_sum_or_null", {values});
  return rewrite(make_narrowed(call, exact, is_count || type.width() < 8 ? Int64 : type));
}

Binding bind_exact_sum_or_null(const Call& call) {
  const DataType& type = call.type();
  if (type == UInt64) return {Int128, null_skipping<MarkedSum<uint64_t>>(Int128, Empty::Null)};
  if (type == Int32) return {Int128, null_skipping<MarkedSum<int32_t>>(Int128, Empty::Null)};
  return {Int128, null_skipping<MarkedSum<int64_t>>(Int128, Empty::Null), {Int64}};
}

// The exact sum of integers of up to 64 bits: Int128, or Int64 where that holds any count's worth.
Binding bind_exact_sum(const Call& call) {
  if (call.type().width() < 4 || call.type() == Int32) {
    return {Int64, null_skipping<IntegerSum<int32_t, uint64_t>>(Int64), {Int32}};
  }
  if (call.type() == UInt64) return {Int128, null_skipping<IntegerSum<uint64_t, int128_t>>(Int128)};
  return {Int128, null_skipping<IntegerSum<int64_t, int128_t>>(Int128), {Int64}};
}

// The sum over the count, so that a query with both works each out once.
Binding bind_mean(const Call& call) {
  const DataType& type = call.type();
  const ExprPtr values = make_argument(0);
  const ExprPtr count = make_expr("count", {values});
  if (type.is_temporal()) {
    const bool is_date = type == Date;
    const DataType result = is_date ? Datetime() : type;
    ExprPtr total = make_expr("exact_sum", {make_lenient_cast(values, type.physical())});
    if (is_date)
      total = make_expr("mul", {total, make_literal(int128_t{86'400'000'000})}, unchecked());
    const ExprPtr mean =
        make_expr("floordiv", {total, make_lenient_cast(count, Int128)}, unchecked());
    return {result, Rewrite{make_lenient_cast(make_lenient_cast(mean, Int64), result)}};
  }
  if (type.is_null()) return {type, Rewrite{make_expr("max", {values})}};
  if (!type.is_numeric() && type != Boolean) call.refuse();
  const bool is_exact = type.is_integer() && type.width() <= 8;
  const ExprPtr total = is_exact ? make_lenient_cast(make_expr("exact_sum", {values}), Float64)
                        : is_narrow_decimal(type) || type == Boolean
                            ? make_lenient_cast(make_expr("sum", {values}), Float64)
                            : make_expr("sum", {make_lenient_cast(values, Float64)});
  const DataType result = type.is_float() ? type : Float64;
  return {result, Rewrite{make_lenient_cast(make_expr("per_count", {total, count}), result)}};
}

// One call, so that the means of many columns are quick to plan. It is null for a count of zero.
Binding bind_per_count(const Call& call) {
  if (!call.type(0).is_numeric() && !call.type(0).is_null()) call.refuse();
  if (!call.type(1).is_integer() && !call.type(1).is_null()) call.refuse();
  const Elementwise kernel = [](Columns in) {
    return map_or_null<double>(
        in, Float64,
        [totals = Rows<double>(in[0]), counts = Rows<uint32_t>(in[1])](size_t row, double& out) {
          out = totals[row] / counts[row];
          return counts[row] > 0;
        });
  };
  return {Float64, kernel, {Float64, UInt32}};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("sum", 1, bind_sum, {.id = FunctionId::Sum});
  registry.add("exact_sum", 1, bind_exact_sum,
               {.properties = kInternal, .id = FunctionId::ExactSum});
  registry.add("sum_or_null", 1, bind_sum_or_null, kInternal);
  registry.add("exact_sum_or_null", 1, bind_exact_sum_or_null, kInternal);
  registry.add("per_count", 2, bind_per_count, kInternal | kPropagatesNulls);
  registry.add("mean", 1, bind_mean);
});

}  // namespace
}  // namespace frazil

// sum and mean.
#include <cmath>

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

class FloatSum final : public Accumulator {
 public:
  void resize(size_t groups) override { totals_.resize(groups, {0, 0}); }

  void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    const double* values = arguments[0].values<double>();
    Total* totals = totals_.data();
    if (groups == nullptr) return add_run(totals[0], values, arguments[0].validity(), rows);
    if (!arguments[0].validity() && totals_.size() <= kFewGroups && rows >= kFewGroups * kCopies) {
      return add_to_few(values, groups, rows);
    }
    vectorized([=, &validity = arguments[0].validity()] {
      for_each_valid(validity, groups, rows,
                     [=](size_t group, size_t row) { totals[group].add(values[row]); });
    });
  }

  void update_runs(std::span<const Column> arguments, const Indices& offsets,
                   size_t first_group) override {
    for_each_run(offsets, first_group, [&](size_t group, size_t first, size_t rows) {
      add_run(totals_[group], arguments[0].values<double>() + first,
              arguments[0].validity().slice(first), rows);
    });
  }

  void merge(std::span<const Column> state, const uint32_t* groups, size_t rows) override {
    for_each_valid({}, groups, rows,
                   [totals = totals_.data(), sums = state[0].values<double>(),
                    errors = state[1].values<double>()](size_t group, size_t row) {
                     totals[group].add(sums[row]);
                     totals[group].error += errors[row];
                   });
  }

  std::vector<Column> export_state() override {
    return {column_of([](Total total) { return total.sum; }),
            column_of([](Total total) { return total.error; })};
  }

  // The error of an infinite sum is NaN, and means nothing.
  Column finish() override {
    return column_of(
        [](Total total) { return std::isfinite(total.sum) ? total.sum + total.error : total.sum; });
  }

 private:
  using Total = Compensated<double>;

  static constexpr size_t kFewGroups = 32;
  static constexpr size_t kCopies = 8;

  // Consecutive rows would wait on each other's total, so they take turns among copies. That also
  // lets four be added at once.
  void add_to_few(const double* values, const uint32_t* groups, size_t rows) {
    using Pair = double __attribute__((vector_size(16)));
    using Lanes = double __attribute__((vector_size(32)));
    Pair copies[kFewGroups][kCopies];
    std::fill_n(&copies[0][0], totals_.size() * kCopies, Pair{});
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
      for (const Pair& copy : copies[group]) {
        totals_[group].add(copy[0]);
        totals_[group].error += copy[1];
      }
    }
  }

  static void add_run(Total& total, const double* values, const Bitmap& validity, size_t rows) {
    if (validity) {
      Total own = total;
      for_each_valid(validity, nullptr, rows, [&](size_t, size_t row) { own.add(values[row]); });
      total = own;
      return;
    }
    vectorized([=, &total] {
      using Lanes = double __attribute__((vector_size(32)));
      constexpr size_t kLanes = sizeof(Lanes) / sizeof(double);
      Compensated<Lanes> lanes{};
      size_t row = 0;
      for (; row + kLanes <= rows; row += kLanes) {
        Lanes terms;
        std::memcpy(&terms, values + row, sizeof(terms));
        lanes.add(terms);
      }
      for (; row < rows; ++row) total.add(values[row]);
      for (size_t lane = 0; lane < kLanes; ++lane) {
        total.add(lanes.sum[lane]);
        total.error += lanes.error[lane];
      }
    });
  }

  template <typename Read>
  Column column_of(const Read& read) const {
    Vector<double> values(totals_.size());
    std::ranges::transform(totals_, values.begin(), read);
    return Column::of_values(Float64, values.release());
  }

  Vector<Total> totals_;
};

// Adds up the two halves of the values apart, which vectorises, and overflows for no column's rows.
template <typename T>
int128_t exact_sum_of(const T* values, size_t rows) {
  constexpr uint64_t kBias = std::is_signed_v<T> ? uint64_t{1} << 63 : 0;
  return vectorized([=] {
    uint64_t low = 0;
    uint64_t high = 0;
    for (size_t row = 0; row < rows; ++row) {
      const uint64_t biased = static_cast<uint64_t>(values[row]) ^ kBias;
      low += biased & UINT32_MAX;
      high += biased >> 32;
    }
    return (int128_t{high} << 32) + low - int128_t{kBias} * rows;
  });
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
      totals_[group] +=
          sum_of(arguments[0].values<Value>() + first, arguments[0].validity().slice(first), rows);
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
      if (!validity) return exact_sum_of(values, rows);
    }
    return vectorized([=, &validity] {
      Total total = 0;
      for_each_valid(validity, nullptr, rows, [&](size_t, size_t row) { total += values[row]; });
      return total;
    });
  }

  template <typename T>
  void add(const Column& column, const uint32_t* groups, size_t rows) {
    const T* values = column.values<T>();
    Total* totals = totals_.data();
    if (groups == nullptr) {
      totals[0] += sum_of(values, column.validity(), rows);
    } else {
      for_each_valid(column.validity(), groups, rows,
                     [=](size_t group, size_t row) { totals[group] += values[row]; });
    }
  }

  DataType type_;
  Vector<Total> totals_;
};

// For 128-bit integers and Decimals. It counts its overflows, so that only the final total decides
// whether the sum fits: the order of the terms must not.
template <typename T>
class WideSum final : public Accumulator {
 public:
  WideSum(DataType type, OverflowGuard guard) : type_(std::move(type)), guard_(std::move(guard)) {}

  void resize(size_t groups) override {
    totals_.resize(groups, 0);
    carries_.resize(groups, 0);
  }

  void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    for_each_valid(arguments[0].validity(), groups, rows,
                   [totals = totals_.data(), carries = carries_.data(),
                    values = arguments[0].values<T>()](size_t group, size_t row) {
                     if (__builtin_add_overflow(totals[group], values[row], &totals[group])) {
                       carries[group] += values[row] > 0 ? 1 : -1;
                     }
                   });
  }

  void merge(std::span<const Column> state, const uint32_t* groups, size_t rows) override {
    update(state, groups, rows);
    for_each_valid({}, groups, rows, [&](size_t group, size_t row) {
      carries_[group] += state[1].values<int64_t>()[row];
    });
  }

  std::vector<Column> export_state() override {
    return {Column::of_values(type_of<T>(), totals_.release()),
            Column::of_values(Int64, carries_.release())};
  }

  Column finish() override {
    const Bitmap fits = Bitmap::from_test(totals_.size(), [&](size_t group) {
      return carries_[group] == 0 &&
             (!type_.is_decimal() || fits_precision(totals_[group], type_.precision()));
    });
    return guard_.settle(Column::of_values(type_, totals_.release()), fits);
  }

 private:
  DataType type_;
  OverflowGuard guard_;
  Vector<T> totals_;
  Vector<int64_t> carries_;
};

Binding bind_sum(const Call& call) {
  const DataType& type = call.type();
  const ExprPtr values = make_argument(0);
  if (type == Boolean) return {UInt32, Rewrite{make_expr("count_true", {values})}};
  if (type.is_null()) return {type, Rewrite{make_expr("max", {values})}};
  if (type == Float64) return {type, null_skipping<FloatSum>()};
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
  const DataType total = type.is_decimal() ? Decimal(kMaxDecimalPrecision, type.scale()) : type;
  const OverflowGuard guard(call, total);
  return {.type = total,
          .implementation = type == UInt128 ? null_skipping<WideSum<uint128_t>>(total, guard)
                                            : null_skipping<WideSum<int128_t>>(total, guard),
          .fallible = guard.raises()};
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
  const ExprPtr divisor = make_expr("when", {make_expr("gt", {count, make_literal(0U)}), count,
                                             make_literal(Scalar::null(UInt32))});
  if (type.is_temporal()) {
    const bool is_date = type == Date;
    const DataType result = is_date ? Datetime() : type;
    ExprPtr total = make_expr("exact_sum", {make_lenient_cast(values, type.physical())});
    if (is_date)
      total = make_expr("mul", {total, make_literal(int128_t{86'400'000'000})}, unchecked());
    const ExprPtr mean =
        make_expr("floordiv", {total, make_lenient_cast(divisor, Int128)}, unchecked());
    return {result, Rewrite{make_lenient_cast(make_lenient_cast(mean, Int64), result)}};
  }
  if (type.is_null()) return {type, Rewrite{make_expr("max", {values})}};
  if (!type.is_numeric() && type != Boolean) call.refuse();
  const bool is_exact = type.is_integer() && type.width() <= 8;
  const ExprPtr total = is_exact ? make_lenient_cast(make_expr("exact_sum", {values}), Float64)
                                 : make_expr("sum", {make_lenient_cast(values, Float64)});
  const DataType result = type.is_float() ? type : Float64;
  return {result, Rewrite{make_lenient_cast(
                      make_expr("truediv", {total, make_lenient_cast(divisor, Float64)}), result)}};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("sum", 1, bind_sum, {.id = FunctionId::Sum});
  registry.add("exact_sum", 1, bind_exact_sum,
               {.properties = kInternal, .id = FunctionId::ExactSum});
  registry.add("mean", 1, bind_mean);
});

}  // namespace
}  // namespace frazil

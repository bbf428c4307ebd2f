// The loops that elementwise kernels share. For source files only.
//
// Arguments are flat or constant. A result is null wherever an argument is.
#pragma once

#include <array>

#include "frazil/column/dispatch.h"
#include "frazil/context/long_loop.h"
#include "frazil/function/registry.h"
#include "frazil/platform/cpu.h"

namespace frazil {

using Columns = std::span<const Column>;

// The flat column that holds the values: itself, or a constant's one row.
inline const Column& stored(const Column& column) {
  return column.is_constant() ? column.base() : column;
}

// The rows that are valid in all columns; absent if all are.
Bitmap joint_validity(Columns columns);
// One bit for each row of a Boolean column.
Bitmap row_bits(const Column& booleans);
// The rows of a Boolean column that are true, so not null.
Bitmap true_bits(const Column& booleans);
// The first row that is set in `bits` and clear in `except`, where absent bitmaps are all set.
std::optional<size_t> first_row_in(const Bitmap& bits, const Bitmap& except, size_t rows);

// Each row from one side or the other. An absent mask is all set. The result is flat or constant.
Column choose(const Bitmap& mask, const Column& if_set, const Column& if_clear);

// As Call::refuse, where Polars raises another class of error.
template <typename ErrorType>
[[noreturn]] void refuse_with(const Call& call) {
  try {
    call.refuse();
  } catch (const InvalidOperationError& error) {
    throw ErrorType(error.what());
  }
}

// A kernel for one argument, which is always flat.
Elementwise unary(std::function<Column(const Column&)> kernel);
Binding rewrite(ExprPtr expression);
ExprPtr make_cast(ExprPtr value, const DataType& type);
// Null for a value that does not convert.
ExprPtr make_lenient_cast(ExprPtr value, const DataType& type);
// make_argument(i) for each of the call's arguments.
std::vector<ExprPtr> all_arguments(const Call& call);
// For a call whose result is Float16, which has no arithmetic of its own.
Binding through_float32(const Call& call);

// Reads a column by row, whatever its form. Loops over this do not vectorise.
template <typename T>
class Rows {
 public:
  explicit Rows(const Column& column)
      : values_(stored(column).values<T>()), mask_(column.is_constant() ? 0 : SIZE_MAX) {}
  const T& operator[](size_t row) const { return values_[row & mask_]; }

 private:
  const T* values_;
  size_t mask_;
};

class TextRows {
 public:
  explicit TextRows(const Column& column)
      : views_(column), heaps_(stored(column).heaps() ? stored(column).heap_data() : &kNoHeap) {}
  const View& view(size_t row) const { return views_[row]; }
  // Short and long strings come in any mix, so this takes no branch on that.
  std::string_view operator[](size_t row) const {
    const View& own = views_[row];
    const uintptr_t is_long = -static_cast<uintptr_t>(!own.is_inline());
    const uintptr_t in_heap =
        reinterpret_cast<uintptr_t>(heaps_[own.heap & is_long].data()) + own.offset;
    const uintptr_t in_view = reinterpret_cast<uintptr_t>(&own.prefix);
    return {reinterpret_cast<const char*>((in_heap & is_long) | (in_view & ~is_long)), own.size};
  }

 private:
  static inline const Buffer kNoHeap;

  Rows<View> views_;
  const Buffer* heaps_;
};

// Reads a column in blocks of 64 rows, one for each word of a bitmap. A constant is one block
// that repeats, so that a single vectorised loop serves every mix of forms.
template <typename T>
class Blocks {
 public:
  explicit Blocks(const Column& column) : values_(stored(column).values<T>()) {
    if (!column.is_constant()) return;
    for (size_t i = 0; i < 64; ++i) store(repeated_.data() + i * sizeof(T), *values_);
    values_ = reinterpret_cast<const T*>(repeated_.data());
    stride_ = 0;
  }
  Blocks(const Blocks&) = delete;
  Blocks& operator=(const Blocks&) = delete;

  const T* operator[](size_t word) const { return values_ + word * stride_; }

 private:
  alignas(32) std::array<char, 64 * sizeof(T)> repeated_;
  const T* values_;
  size_t stride_ = 64;
};

// `out[i] = operation(in[i])` over a flat column, vectorised. It also runs on null rows.
template <typename In, typename Out, typename Operation>
Column map_values(const Column& column, const DataType& type, const Operation& operation) {
  Vector<Out> result(column.size());
  // Operators also convert whole tables' columns.
  for (size_t first = 0; first < column.size(); first += kRowsBetweenStops) {
    if (first > 0) check_stop();
    vectorized([in = column.values<In>() + first, out = result.data() + first,
                rows = std::min(kRowsBetweenStops, column.size() - first), operation] {
      for (size_t i = 0; i < rows; ++i) out[i] = static_cast<Out>(operation(in[i]));
    });
  }
  return Column::of_values(type, result.release(), column.validity());
}

// As map_values, for two columns of one storage.
template <typename T, typename Operation>
Column map_pairs(Columns columns, const DataType& type, const Operation& operation) {
  const size_t rows = columns[0].size();
  Vector<T> result(rows);
  vectorized([left = stored(columns[0]).values<T>(), right = stored(columns[1]).values<T>(),
              left_is_flat = columns[0].is_flat(), right_is_flat = columns[1].is_flat(),
              out = result.data(), rows, operation] {
    if (!left_is_flat) {
      const T constant = *left;
      for (size_t i = 0; i < rows; ++i) out[i] = static_cast<T>(operation(constant, right[i]));
    } else if (!right_is_flat) {
      const T constant = *right;
      for (size_t i = 0; i < rows; ++i) out[i] = static_cast<T>(operation(left[i], constant));
    } else {
      for (size_t i = 0; i < rows; ++i) out[i] = static_cast<T>(operation(left[i], right[i]));
    }
  });
  return Column::of_values(type, result.release(), joint_validity(columns));
}

// Calls `compute(row, out)` on every row, null ones too. A row for which it returns false is null.
template <typename Out, typename Compute>
Column map_or_null(Columns columns, const DataType& type, const Compute& compute) {
  const size_t rows = columns[0].size();
  Vector<Out> result(rows);
  Bitmap computed = Bitmap::from_test(rows, [&compute, out = result.data()](size_t row) {
    out[row] = {};
    return compute(row, out[row]);
  });
  if (computed.count_set(rows) == rows) computed = {};
  return Column::of_values(type, result.release(),
                           intersect(joint_validity(columns), computed, rows));
}

// The first row that is null in `result` although no argument is.
std::optional<size_t> first_lost_row(Columns columns, const Column& result);

// Throws ComputeError, naming the arguments' values, if `result` lost a row.
Column require_in_range(std::string_view operation, Columns columns, Column result);

}  // namespace frazil

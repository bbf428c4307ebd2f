// What the whole-segment functions share. For source files only.
#pragma once

#include "frazil/algorithm/sort.h"
#include "frazil/column/gather.h"
#include "frazil/function/scalar/kernel.h"

namespace frazil {

using Segments = std::span<const Segmented>;
using SegmentKernel = std::function<Segmented(Segments)>;

// Bindings of functions that read the order of their rows.
Binding segmentwise(DataType type, ResultLength length, SegmentKernel kernel,
                    std::vector<DataType> casts = {});
// The kernel gives one value for each row of the first argument.
Binding for_each_row(DataType type, std::function<Column(Segments)> kernel,
                     std::vector<DataType> casts = {});
Binding fallible(Binding binding);

// Throws ComputeError if one column cannot hold this many rows.
void check_row_count(uint128_t rows);

// Collects the rows of a result, segment by segment.
class RowPicker {
 public:
  RowPicker() { offsets_.push_back(0); }

  void pick(size_t row) { rows_.push_back(static_cast<uint32_t>(row)); }
  void pick_null() { rows_.push_back(kNullRow); }
  void pick_range(size_t first, size_t count) {
    // A loop that ends on the count would mispredict. The excess is overwritten, or in the padding.
    constexpr uint32_t kStep = 8;
    uint32_t* out = rows_.extend(count);
    auto row = static_cast<uint32_t>(first);
    for (const uint32_t* end = rows_.end(); out < end; out += kStep, row += kStep) {
      for (uint32_t i = 0; i < kStep; ++i) out[i] = row + i;
    }
  }
  void repeat(size_t row, size_t count);
  void close_segment() {
    if (rows_.size() > kMaxColumnRows) check_row_count(rows_.size());
    offsets_.push_back(static_cast<uint32_t>(rows_.size()));
  }

  // The picked rows of `values`; or else their numbers, as UInt32.
  Segmented finish(const Column& values);
  Segmented finish();

  static constexpr uint32_t kNullRow = UINT32_MAX;

 private:
  Vector<uint32_t> rows_;
  Vector<uint32_t> offsets_;
};

// The rows of `values`, and null for RowPicker::kNullRow.
Column gather_or_null(const Column& values, Vector<uint32_t> rows);
// Likewise, but not flat, so that the workers that read it share the copying.
Column take_or_null(const Column& values, Vector<uint32_t> rows);

[[noreturn]] void refuse_length(std::string_view what, size_t length);

// The value of an Int64 argument that must have one row in each segment; `what` names it.
inline std::optional<int64_t> optional_parameter(const Segmented& argument, size_t segment,
                                                 std::string_view what) {
  if (argument.length(segment) != 1) refuse_length(what, argument.length(segment));
  const size_t row = argument.start(segment);
  if (!argument.values.is_valid(row)) return std::nullopt;
  return argument.values.values<int64_t>()[row];
}
inline int64_t parameter(const Segmented& argument, size_t segment, std::string_view what) {
  const auto value = optional_parameter(argument, segment, what);
  if (!value) fail<ComputeError>("`{}` must not be null", what);
  return *value;
}
void require_scalar(const Segmented& argument, std::string_view what);
// Refuses the call unless the arguments from `first` on are integers, or null.
void require_integers(const Call& call, size_t first);

Segmented as_one_segment(const Column& values);

// Where each row is in an order of all rows.
Indices inverse_order(const Indices& order);

// Each segment of `first`, followed by that of `second`.
Segmented append_segments(const Segmented& first, const Segmented& second);

// The rows in order within their segments. The sort is stable.
Indices sort_within(const Indices& offsets, std::vector<Column> keys,
                    std::vector<SortOrder> orders);

// Sorts in place, with NaN last. The library's sort is the quicker for a few, but cannot be
// stopped.
template <typename T>
void sort_numbers(Vector<T>& numbers) {
  if (numbers.size() <= kRowsBetweenStops / 4)
    return void(std::ranges::sort(numbers, [](T a, T b) { return a < b || (b != b && a == a); }));
  const Column column = Column::of_values(type_of<T>(), numbers.release());
  const Column sorted = gather(column, sort_rows({&column, 1}, {{SortOrder{}}}, column.size()));
  numbers.append({sorted.values<T>(), sorted.size()});
}

// For each row, whether it differs from the one before it or starts a segment. Nulls are equal.
Bitmap run_starts(const Segmented& input);

// A flat Binary column whose bytes order as the values do.
Column order_keys(const Column& values);

// A flat column of numbers, Booleans or temporals in one of the four types that loops are written
// for (Int64, Int128, UInt128, Float64), and the way back, on which integers wrap.
Column widen(const Column& column);
Column narrow(const Column& column, const DataType& type);

template <typename Visit>
decltype(auto) dispatch_wide(const Column& widened, Visit&& visit) {
  switch (widened.type().storage()) {
    case Storage::Int64: return visit(int64_t{});
    case Storage::Int128: return visit(int128_t{});
    case Storage::UInt128: return visit(uint128_t{});
    default: return visit(double{});
  }
}

// Binds a function that works in Float64 for another type: through casts there and back. Floats
// keep their width, and temporals their meaning if `keeps_temporal`.
Binding through_float64(const Call& call, bool keeps_temporal = false);

}  // namespace frazil

#include "frazil/function/segments.h"

#include <numeric>

#include "frazil/algorithm/partition.h"
#include "frazil/column/builder.h"
#include "frazil/column/row_bytes.h"
#include "frazil/function/cast.h"
#include "frazil/function/long_loops.h"
#include "frazil/function/scalar/conversion.h"
#include "frazil/function/scalar/row_comparison.h"

namespace frazil {
namespace {

// Clears the rows that stand for null, and returns the validity.
Bitmap take_out_nulls(Vector<uint32_t>& rows) {
  const bool has_nulls = vectorized([all = rows.data(), count = rows.size()] {
    uint32_t greatest = 0;
    for (size_t i = 0; i < count; ++i) greatest = std::max(greatest, all[i]);
    return greatest == RowPicker::kNullRow;
  });
  if (!has_nulls) return {};
  return vectorized([all = rows.data(), count = rows.size()] {
    return long_test(count, [=](size_t i) {
      const bool is_valid = all[i] != RowPicker::kNullRow;
      all[i] = is_valid ? all[i] : 0;
      return is_valid;
    });
  });
}

}  // namespace

Binding segmentwise(DataType type, ResultLength length, SegmentKernel kernel,
                    std::vector<DataType> casts) {
  return {.type = std::move(type),
          .implementation = WholeSegment{length, std::move(kernel)},
          .casts = std::move(casts),
          .reads_order = true};
}

Binding for_each_row(DataType type, std::function<Column(Segments)> kernel,
                     std::vector<DataType> casts) {
  const auto run = [kernel = std::move(kernel)](Segments arguments) {
    return Segmented{flatten(kernel(arguments)), arguments[0].offsets};
  };
  return segmentwise(std::move(type), ResultLength::Same, run, std::move(casts));
}

Binding fallible(Binding binding) {
  binding.fallible = true;
  return binding;
}

void check_row_count(uint128_t rows) {
  if (rows > kMaxColumnRows) {
    fail<ComputeError>("this expression handles at most {} rows at once", kMaxColumnRows);
  }
}

void RowPicker::repeat(size_t row, size_t count) {
  check_row_count(uint128_t{rows_.size()} + count);
  rows_.resize(rows_.size() + count, static_cast<uint32_t>(row));
}

Segmented RowPicker::finish(const Column& values) {
  return {gather_or_null(values, std::move(rows_)), std::move(offsets_)};
}

Segmented RowPicker::finish() {
  const Bitmap validity = take_out_nulls(rows_);
  return {Column::of_values(UInt32, rows_.release(), validity), std::move(offsets_)};
}

Column gather_or_null(const Column& values, Vector<uint32_t> rows) {
  return flatten(take_or_null(values, std::move(rows)));
}

Column take_or_null(const Column& values, Vector<uint32_t> rows) {
  if (values.size() == 0) return Column::nulls(values.type(), rows.size());
  const Bitmap validity = take_out_nulls(rows);
  return take(values, std::move(rows), validity);
}

void refuse_length(std::string_view what, size_t length) {
  fail<ShapeError>("'{}' must be a scalar value, not {} values", what, length);
}

void require_scalar(const Segmented& argument, std::string_view what) {
  for (size_t segment = 0; segment < argument.count(); ++segment) {
    if (argument.length(segment) != 1) refuse_length(what, argument.length(segment));
  }
}

void require_integers(const Call& call, size_t first) {
  for (const Argument& argument : call.arguments.subspan(first)) {
    if (!argument.type.is_integer() && !argument.type.is_null()) call.refuse();
  }
}

Segmented as_one_segment(const Column& values) {
  Vector<uint32_t> offsets(2, 0);
  offsets[1] = static_cast<uint32_t>(values.size());
  return {values, std::move(offsets)};
}

Indices inverse_order(const Indices& order) {
  Vector<uint32_t> places(order.size());
  long_loop(order.size(), [out = places.data(), rows = order.data()](size_t i) {
    out[rows[i]] = static_cast<uint32_t>(i);
  });
  return places;
}

Segmented append_segments(const Segmented& first, const Segmented& second) {
  const Column both = concat_columns(first.values.type(), {{first.values, second.values}});
  if (first.count() == 1) return as_one_segment(both);
  RowPicker picker;
  for (size_t segment = 0; segment < first.count(); ++segment) {
    picker.pick_range(first.start(segment), first.length(segment));
    picker.pick_range(first.values.size() + second.start(segment), second.length(segment));
    picker.close_segment();
  }
  return picker.finish(both);
}

Indices sort_within(const Indices& offsets, std::vector<Column> keys,
                    std::vector<SortOrder> orders) {
  if (offsets.size() > 2) {
    keys.insert(keys.begin(), Column::of_values(UInt32, segment_ids(offsets).release()));
    orders.insert(orders.begin(), SortOrder());
  }
  return sort_rows(keys, orders, offsets[offsets.size() - 1]);
}

Bitmap run_starts(const Segmented& input) {
  const Column& values = input.values;
  const size_t rows = values.size();
  if (rows == 0) return Bitmap::filled(0, true);
  const Bitmap equal = equal_rows(values.slice(0, rows - 1), values.slice(1, rows - 1));
  const Bitmap& valid = values.validity();
  const Bitmap next_valid = valid.slice(1);
  // Bit `i` of the pairs is about row `i + 1`, so each word gives its top bit to the next.
  Vector<uint64_t> words(divide_up(rows, 64), 0);
  for (size_t w = 0; w * 64 < rows - 1; ++w) {
    uint64_t differs = ~equal.word(w);
    if (valid)
      differs =
          (differs & valid.word(w) & next_valid.word(w)) | (valid.word(w) ^ next_valid.word(w));
    words[w] |= differs << 1;
    if (w + 1 < words.size()) words[w + 1] = differs >> 63;
  }
  for (const uint32_t start : input.offsets) {
    if (start < rows) words[start / 64] |= uint64_t{1} << (start % 64);
  }
  return Bitmap(words.release());
}

Column order_keys(const Column& values) {
  const bool is_text = values.type().id() == TypeId::Categorical;
  const Column plain = is_text ? flatten(cast_column(values, String)) : values;
  if (plain.type().storage() == Storage::View) return plain.relabel(Binary);
  if (plain.size() <= kRowsBetweenStops) return encode_rows(plain, RowBytes::Ordered);
  ColumnBuilder keys(Binary, plain.size());
  for (size_t first = 0; first < plain.size(); first += kRowsBetweenStops) {
    check_stop();
    const size_t count = std::min(kRowsBetweenStops, plain.size() - first);
    keys.append_column(encode_rows(plain.slice(first, count), RowBytes::Ordered));
  }
  return keys.finish();
}

Column widen(const Column& column) {
  const DataType physical = column.type().physical();
  const Column plain = column.relabel(physical);
  if (physical.width() == 16) return plain;
  const DataType& wide = physical.is_float() ? Float64 : (physical == UInt64 ? Int128 : Int64);
  return flatten(cast_column(plain, wide));
}

Column narrow(const Column& column, const DataType& type) {
  const DataType physical = type.physical();
  if (physical == column.type()) return column.relabel(type);
  return number_conversion(column.type(), physical, /*wrap=*/true).run(column).relabel(type);
}

Binding through_float64(const Call& call, bool keeps_temporal) {
  const DataType& type = call.type();
  const bool is_temporal = keeps_temporal && type.is_temporal();
  if (!type.is_numeric() && type != Boolean && !type.is_null() && !is_temporal) call.refuse();
  DataType result = type.is_float() || is_temporal ? type : Float64;
  if (type == Date) result = Datetime();
  std::vector<ExprPtr> arguments = all_arguments(call);
  if (is_temporal) arguments[0] = make_cast(arguments[0], result);
  arguments[0] = make_cast(arguments[0], Float64);
  return rewrite(make_lenient_cast(
      make_expr(std::string(call.name), arguments, call.options.given()), result));
}

}  // namespace frazil

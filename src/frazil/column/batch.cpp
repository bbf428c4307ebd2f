#include "frazil/column/batch.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/column/gather.h"

namespace frazil {

namespace {

// Long strings are measured on a sample of about this many rows.
constexpr size_t kMeasuredStrings = 64;
constexpr size_t kRememberedConstants = 16;

size_t value_bytes_of(const Column& column) {
  const size_t rows = column.size();
  size_t bytes = column.buffer().size() + divide_up(rows, 8);
  if (column.heaps()) {
    const size_t step = rows / kMeasuredStrings + 1;
    for (size_t row = 0; row < rows; row += step) {
      bytes += column.views()[row].is_inline() ? 0 : column.views()[row].size * step;
    }
  } else if (column.elements()) {
    const size_t first = column.element_offset(0);
    bytes += value_bytes_of(column.elements().slice(first, column.element_offset(rows) - first));
  }
  for (const Column& field : column.fields()) bytes += value_bytes_of(field);
  return bytes;
}

}  // namespace

size_t Batch::value_bytes() const {
  size_t bytes = 0;
  for (const Column& column : columns) bytes += value_bytes_of(column);
  return bytes;
}

Batch Batch::empty(std::span<const DataType> types) {
  Batch batch;
  for (const DataType& type : types) batch.columns.push_back(Column::empty(type));
  return batch;
}

Batch Batch::take(const Indices& indices, const Bitmap& validity) const {
  Batch result{indices.size(), {}};
  result.columns.reserve(columns.size());
  std::vector<std::pair<const uint32_t*, Indices>> composed;
  for (const Column& column : columns) {
    if (!column.is_indexed() || column.validity() || rows == 0) {
      result.columns.push_back(frazil::take(column, indices, validity));
      continue;
    }
    const uint32_t* own = column.indices().data();
    auto known = std::ranges::find(composed, own, &std::pair<const uint32_t*, Indices>::first);
    if (known == composed.end()) {
      known = composed.emplace(known, own, column.indices().take(indices));
    }
    result.columns.push_back(Column::indexed(column.base(), known->second, validity));
  }
  return result;
}

Batch Batch::slice(size_t offset, size_t count) const {
  Batch result{count, {}};
  result.columns.reserve(columns.size());
  for (const Column& column : columns) result.columns.push_back(column.slice(offset, count));
  return result;
}

Batch Batch::select(std::span<const size_t> positions) const {
  Batch result{rows, {}};
  result.columns.reserve(positions.size());
  for (const size_t position : positions) result.columns.push_back(columns[position]);
  return result;
}

size_t Batch::byte_size() const {
  size_t bytes = 0;
  for (const Column& column : columns) bytes += column.byte_size();
  return bytes;
}

std::vector<DataType> types_of(std::span<const Column> columns) {
  std::vector<DataType> types;
  types.reserve(columns.size());
  for (const Column& column : columns) types.push_back(column.type());
  return types;
}

Batch compacted(Batch batch) {
  for (Column& column : batch.columns) column = compact(column);
  return batch;
}

Batch concat_batches(std::span<const DataType> types, std::span<const Batch> batches) {
  Batch result;
  for (const Batch& batch : batches) result.rows += batch.rows;
  if (result.rows > kMaxColumnRows) {
    fail<ComputeError>("this operation handles at most {} rows at once", kMaxColumnRows);
  }
  std::vector<Column> pieces(batches.size());
  result.columns.reserve(types.size());
  // A constant may fill many columns, as nulls do in a diagonal concat. They share one copy.
  std::vector<size_t> constants;
  for (size_t column = 0; column < types.size(); ++column) {
    if (!batches.empty() && batches[0].columns[column].is_constant()) {
      const auto same = std::ranges::find_if(constants, [&](size_t other) {
        return std::ranges::all_of(batches, [&](const Batch& batch) {
          return batch.columns[other].is(batch.columns[column]);
        });
      });
      if (same != constants.end()) {
        result.columns.push_back(result.columns[*same]);
        continue;
      }
      if (constants.size() < kRememberedConstants) constants.push_back(column);
    }
    for (size_t i = 0; i < batches.size(); ++i) pieces[i] = batches[i].columns[column];
    result.columns.push_back(concat_columns(types[column], pieces));
  }
  return result;
}

}  // namespace frazil

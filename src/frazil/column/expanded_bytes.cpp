#include "frazil/column/expanded_bytes.h"

#include <algorithm>

#include "frazil/context/budget.h"

namespace frazil {
namespace {

// Below this, the work for each batch would outweigh that for its rows.
constexpr size_t kLeastBatchBytes = size_t{128} << 10;
// Larger batches are no faster, since they fit in no cache.
constexpr size_t kMostBatchBytes = size_t{32} << 20;
// In thinner slices of a wide batch, the columns' headers would outweigh their values.
constexpr size_t kLeastColumnBytes = 1024;
constexpr size_t kLeastSampledStrings = 32;

// What every row takes, whatever it holds. A bit counts as a byte.
size_t fixed_row_bytes(const DataType& type) {
  switch (type.storage()) {
    case Storage::List: return sizeof(int64_t);
    case Storage::Array: return type.array_size() * fixed_row_bytes(type.inner());
    case Storage::Struct: {
      size_t bytes = 0;
      for (const Field& field : type.fields()) bytes += fixed_row_bytes(field.type);
      return bytes;
    }
    default: return std::max<size_t>(1, type.width());
  }
}

// Whether the rows of a flat column may take more than that.
bool has_varying_rows(const Column& flat) {
  if (flat.heaps() || flat.type().storage() == Storage::List) return true;
  if (flat.elements()) return has_varying_rows(flat.elements());
  return std::ranges::any_of(flat.fields(), has_varying_rows);
}

size_t heap_bytes_of(const View& view) { return view.is_inline() ? 0 : view.size; }

// What rows `first` to `last` of a flat column take beyond their fixed bytes.
size_t varying_bytes(const Column& flat, size_t first, size_t last) {
  size_t bytes = 0;
  if (flat.heaps()) {
    for (size_t row = first; row < last; ++row) bytes += heap_bytes_of(flat.views()[row]);
  } else if (flat.elements()) {
    const size_t from = flat.element_offset(first);
    const size_t to = flat.element_offset(last);
    if (flat.type().storage() == Storage::List) {
      bytes = (to - from) * fixed_row_bytes(flat.elements().type());
    }
    bytes += varying_bytes(flat.elements(), from, to);
  }
  for (const Column& field : flat.fields()) bytes += varying_bytes(field, first, last);
  return bytes;
}

const Column& flat_part(const Column& column) { return column.is_flat() ? column : column.base(); }

// Calls `visit(row, bytes)` with the varying bytes of each row of a flat or indexed column.
template <typename Visit>
void visit_varying_bytes(const Column& column, Visit visit) {
  const Column& flat = flat_part(column);
  const uint32_t* indices = column.is_indexed() ? column.indices().data() : nullptr;
  const View* views = flat.heaps() ? flat.views() : nullptr;
  // Rows that repeat a list of strings mostly come together, so it is measured once for them.
  size_t measured = SIZE_MAX;
  size_t bytes = 0;
  for (size_t row = 0; row < column.size(); ++row) {
    if (column.validity() && !column.validity()[row]) continue;
    const size_t source = indices != nullptr ? indices[row] : row;
    if (views != nullptr) {
      bytes = heap_bytes_of(views[source]);
    } else if (source != measured) {
      bytes = varying_bytes(flat, source, source + 1);
      measured = source;
    }
    visit(row, bytes);
  }
}

// A sample of one row in `step` misses about `step` strings of any kind, and no string is longer
// than its heap.
size_t sampling_step(const Column& strings, size_t tolerance) {
  size_t step = strings.size() / kLeastSampledStrings;
  size_t largest_heap = 1;
  if (step < 2 || tolerance == 0) return 1;
  for (const Buffer& heap : *flat_part(strings).heaps()) {
    largest_heap = std::max(largest_heap, heap.size());
  }
  step = std::min(step, tolerance / largest_heap);
  return std::max<size_t>(step, 1);
}

size_t sampled_heap_bytes(const Column& strings, size_t step) {
  constexpr uint32_t kGoldenRatio = 0x9E3779B9;
  const View* views = flat_part(strings).views();
  size_t bytes = 0;
  uint32_t phase = 0;  // Moves within the steps, so that lengths with a period cannot hide.
  for (size_t first = 0; first < strings.size(); first += step, phase += kGoldenRatio) {
    const size_t rows = std::min(step, strings.size() - first);
    const size_t row = first + ((uint64_t{phase} * rows) >> 32);
    if (strings.validity() && !strings.validity()[row]) continue;
    bytes += rows * heap_bytes_of(views[strings.is_flat() ? row : strings.indices()[row]]);
  }
  return bytes;
}

}  // namespace

size_t expanded_bytes(const Column& column, size_t tolerance) {
  size_t bytes = column.size() * fixed_row_bytes(column.type());
  const Column& flat = flat_part(column);
  if (!has_varying_rows(flat)) return bytes;
  if (column.is_constant()) return bytes + column.size() * varying_bytes(flat, 0, 1);
  if (flat.heaps()) {
    const size_t step = sampling_step(column, tolerance);
    if (step > 1) return bytes + sampled_heap_bytes(column, step);
  }
  if (column.is_flat() && flat.type().storage() == Storage::List && !column.validity()) {
    const size_t first = flat.element_offset(0);
    const size_t count = flat.element_offset(flat.size()) - first;
    return bytes + expanded_bytes(flat.elements().slice(first, count), tolerance);
  }
  // Lists of plain values need only their offsets, which a tight loop can wait for many at a time.
  if (column.is_indexed() && flat.type().storage() == Storage::List && !column.validity() &&
      !has_varying_rows(flat.elements())) {
    const int64_t* const offsets = flat.offsets();
    int64_t count = 0;
    for (const uint32_t row : column.indices()) count += offsets[row + 1] - offsets[row];
    return bytes + static_cast<size_t>(count) * fixed_row_bytes(flat.elements().type());
  }
  if (column.is_flat() && !column.validity()) return bytes + varying_bytes(flat, 0, flat.size());
  visit_varying_bytes(column, [&](size_t, size_t varying) { bytes += varying; });
  return bytes;
}

size_t expanded_bytes(const Batch& batch, size_t tolerance) {
  size_t bytes = 0;
  for (const Column& column : batch.columns) bytes += expanded_bytes(column, tolerance);
  return bytes;
}

namespace {

// Adds the bytes that differ between rows, and returns those that all have.
size_t add_varying_bytes(const Column& column, std::span<size_t> bytes) {
  const size_t fixed = fixed_row_bytes(column.type());
  if (!has_varying_rows(flat_part(column))) return fixed;
  if (column.is_constant()) return fixed + varying_bytes(column.base(), 0, 1);
  visit_varying_bytes(column, [&](size_t row, size_t varying) { bytes[row] += varying; });
  return fixed;
}

}  // namespace

void add_row_bytes(const Column& column, std::span<size_t> bytes) {
  const size_t common = add_varying_bytes(column, bytes);
  for (size_t& row : bytes) row += common;
}

size_t batch_byte_limit() {
  return std::clamp(worker_share() / 2, kLeastBatchBytes, kMostBatchBytes);
}

Indices run_ends(std::span<const size_t> row_bytes, size_t max_bytes) {
  Vector<uint32_t> ends;
  size_t bytes = 0;
  for (size_t row = 0; row < row_bytes.size(); ++row) {
    if (bytes > 0 && bytes + row_bytes[row] > max_bytes) {
      ends.push_back(static_cast<uint32_t>(row));
      bytes = 0;
    }
    bytes += row_bytes[row];
  }
  if (!row_bytes.empty()) ends.push_back(static_cast<uint32_t>(row_bytes.size()));
  return ends;
}

Indices slice_ends(const Batch& batch, size_t max_bytes) {
  max_bytes = std::max(max_bytes, batch.columns.size() * kLeastColumnBytes);
  if (batch.rows < 2 || expanded_bytes(batch, worker_share()) <= max_bytes) return {};
  Vector<size_t> bytes(batch.rows, 0);
  size_t common = 0;
  for (const Column& column : batch.columns) common += add_varying_bytes(column, bytes);
  for (size_t& row : bytes) row += common;
  // Slices that only just fit would be cut again by each operator that adds a column.
  return run_ends(bytes, max_bytes * 2 / 3);
}

void for_each_slice(Batch batch, size_t max_bytes, const std::function<void(Batch)>& visit) {
  const Indices ends = slice_ends(batch, max_bytes);
  if (ends.empty()) return visit(std::move(batch));
  size_t first = 0;
  for (const size_t end : ends) {
    visit(batch.slice(first, end - first));
    first = end;
  }
}

}  // namespace frazil

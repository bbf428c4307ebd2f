#include "frazil/algorithm/row_packer.h"

#include "frazil/base/check.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/gather.h"

namespace frazil {
namespace {

// Zero for a type that is not packed.
size_t slot_bytes(const DataType& type) {
  if (type.storage() == Storage::Bit) return 1;
  if (type.storage() == Storage::View) return sizeof(uint32_t);
  return type.storage() == Storage::Null || type.storage() > Storage::View ? 0 : type.width();
}

std::string_view text_or_nothing(const Column& strings, size_t row) {
  return strings.is_valid(row) ? strings.string_at(row) : std::string_view();
}

// `tails` are where each row's next string goes, and move past those that are written.
void write_slots(const Column& column, size_t offset, std::span<uint8_t* const> rows,
                 std::span<uint8_t*> tails) {
  const Storage storage = column.type().storage();
  if (storage == Storage::Bit) {
    for (size_t i = 0; i < rows.size(); ++i) rows[i][offset] = column.bits()[i] ? 1 : 0;
  } else if (storage == Storage::View) {
    for (size_t i = 0; i < rows.size(); ++i) {
      const std::string_view text = text_or_nothing(column, i);
      store(rows[i] + offset, static_cast<uint32_t>(text.size()));
      tails[i] = std::ranges::copy(text, tails[i]).out;
    }
  } else {
    dispatch_width(column.type().width(), [&]<typename T>(T) {
      const T* const values = column.values<T>();
      for (size_t i = 0; i < rows.size(); ++i) store(rows[i] + offset, values[i]);
    });
  }
}

Column read_slots(const DataType& type, size_t offset, std::span<const char* const> rows,
                  std::span<const char*> tails, Bitmap validity) {
  if (type.storage() == Storage::Bit) {
    const auto is_set = [&](size_t i) { return rows[i][offset] != 0; };
    return Column::of_bits(rows.size(), Bitmap::from_test(rows.size(), is_set), std::move(validity))
        .relabel(type);
  }
  if (type.storage() == Storage::View) {
    size_t long_bytes = 0;
    for (const char* const row : rows) {
      if (const auto size = load<uint32_t>(row + offset); size > View::kInlineSize)
        long_bytes += size;
    }
    HeapWriter heaps;
    if (long_bytes > 0) heaps.reserve(long_bytes);
    Vector<View> views(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto size = load<uint32_t>(rows[i] + offset);
      views[i] = heaps.add({std::exchange(tails[i], tails[i] + size), size});
    }
    return Column::of_views(type, views.release(), heaps.finish(), std::move(validity));
  }
  return dispatch_width(type.width(), [&]<typename T>(T) {
    Vector<T> values(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) values[i] = load<T>(rows[i] + offset);
    return Column::of_values(type, values.release(), std::move(validity));
  });
}

}  // namespace

RowPacker::RowPacker(std::vector<DataType> types) : types_(std::move(types)) {
  for (size_t column = 0; column < types_.size(); ++column) {
    const size_t bytes = slot_bytes(types_[column]);
    bytes > 0 ? slots_.push_back({column, row_bytes_}) : kept_.push_back(column);
    row_bytes_ += bytes;
  }
  const size_t validity_bytes = divide_up(slots_.size(), 8);
  for (Slot& slot : slots_) slot.offset += validity_bytes;
  row_bytes_ += validity_bytes;
}

std::vector<DataType> RowPacker::packed_types() const {
  std::vector<DataType> types{Binary};
  for (const size_t column : kept_) types.push_back(types_[column]);
  return types;
}

Batch RowPacker::pack(const Batch& batch) const {
  std::vector<Column> columns;
  Vector<size_t> sizes(batch.rows, row_bytes_);
  for (const Slot& slot : slots_) {
    const Column& column = columns.emplace_back(flatten(batch.columns[slot.column]));
    if (column.type().storage() != Storage::View) continue;
    for (size_t row = 0; row < batch.rows; ++row) sizes[row] += text_or_nothing(column, row).size();
  }

  // The rows share one heap, unless they are too large for it.
  auto heaps = std::make_shared<Heaps>();
  Vector<View> views(batch.rows);
  Vector<uint8_t*> rows(batch.rows);
  Vector<uint8_t*> tails(batch.rows);
  for (size_t first = 0, end = 0; first < batch.rows; first = end) {
    size_t bytes = 0;
    for (; end < batch.rows && bytes + sizes[end] <= View::kMaxSize; ++end) bytes += sizes[end];
    if (end == first) fail<ComputeError>("a wide row of more than 2 GiB cannot be partitioned");
    heaps->push_back(Vector<uint8_t>(bytes).release());
    for (size_t row = first, offset = 0; row < end; offset += sizes[row++]) {
      views[row].heap = static_cast<uint32_t>(heaps->size() - 1);
      views[row].offset = static_cast<uint32_t>(offset);
      rows[row] = heaps->back().data() + offset;
      tails[row] = rows[row] + row_bytes_;
      std::memset(rows[row], 0xff, slots_[0].offset);
    }
  }
  for (size_t i = 0; i < slots_.size(); ++i) {
    write_slots(columns[i], slots_[i].offset, rows, tails);
    for (size_t row = 0; columns[i].validity() && row < batch.rows; ++row) {
      if (!columns[i].validity()[row]) rows[row][i / 8] ^= 1 << (i % 8);
    }
  }
  for (size_t row = 0; row < batch.rows; ++row) {
    views[row] = View::of({reinterpret_cast<const char*>(rows[row]), sizes[row]}, views[row].heap,
                          views[row].offset);
  }
  Batch packed{batch.rows, {Column::of_views(Binary, views.release(), std::move(heaps))}};
  for (const size_t column : kept_) packed.columns.push_back(batch.columns[column]);
  return packed;
}

Batch RowPacker::unpack(const Batch& packed) const {
  Vector<const char*> rows(packed.rows);
  Vector<const char*> tails(packed.rows);
  std::vector<uint8_t> always_valid(slots_[0].offset, 0xff);
  for (size_t row = 0; row < packed.rows; ++row) {
    rows[row] = packed.columns[0].string_at(row).data();
    tails[row] = rows[row] + row_bytes_;
    for (size_t byte = 0; byte < always_valid.size(); ++byte) always_valid[byte] &= rows[row][byte];
  }
  Batch batch{packed.rows, std::vector<Column>(types_.size())};
  for (size_t i = 0; i < slots_.size(); ++i) {
    const auto has_bit = [i](const auto* bits) { return (bits[i / 8] >> (i % 8) & 1) != 0; };
    const auto is_valid = [&](size_t row) { return has_bit(rows[row]); };
    batch.columns[slots_[i].column] = read_slots(
        types_[slots_[i].column], slots_[i].offset, rows, tails,
        has_bit(always_valid.data()) ? Bitmap() : Bitmap::from_test(packed.rows, is_valid));
  }
  for (size_t i = 0; i < kept_.size(); ++i) batch.columns[kept_[i]] = packed.columns[i + 1];
  return batch;
}

}  // namespace frazil

#include "frazil/column/spilled_batch.h"

#include "frazil/base/check.h"
#include "frazil/base/cpu.h"

namespace frazil {
namespace {

bool may_narrow(const DataType& type) {
  return type.storage() == Storage::Int64 || type.storage() == Storage::UInt64;
}

struct SpillWriter {
  std::vector<size_t>& shape;
  std::vector<Buffer> pieces;
  size_t position = 0;

  void add_buffer(Buffer buffer) {
    position += round_up(buffer.size(), SpillFile::kPieceAlignment);
    shape.push_back(buffer.size());
    pieces.push_back(std::move(buffer));
  }

  void add_column(const Column& column) {
    FRAZIL_CHECK(column.is_flat());
    const size_t rows = column.size();
    add_buffer(column.validity() ? column.validity().aligned(rows) : Buffer());
    switch (column.type().storage()) {
      case Storage::Null: break;
      case Storage::Bit: add_buffer(column.bits().aligned(rows)); break;
      case Storage::View: add_strings(column); break;
      case Storage::List: add_lists(column); break;
      case Storage::Array: add_column(column.elements()); break;
      case Storage::Struct:
        for (const Column& field : column.fields()) add_column(field);
        break;
      default: may_narrow(column.type()) ? add_integers(column) : add_buffer(column.buffer());
    }
  }

  void add_integers(const Column& column) {
    const size_t rows = column.size();
    const auto* values = column.values<uint64_t>();
    const uint64_t base = rows > 0 ? values[0] - (uint64_t{1} << 31) : 0;
    Vector<uint32_t> distances(rows);
    const uint64_t seen = vectorized([=, out = distances.data()] {
      uint64_t bits = 0;
      for (size_t row = 0; row < rows; ++row) {
        bits |= values[row] - base;
        out[row] = static_cast<uint32_t>(values[row] - base);
      }
      return bits;
    });
    shape.push_back(base);
    add_buffer(seen <= UINT32_MAX ? distances.release() : column.buffer());
  }

  void add_strings(const Column& column) {
    const size_t rows = column.size();
    const View* views = column.views();
    Vector<uint32_t> sizes(rows);
    size_t total = 0;
    for (size_t row = 0; row < rows; ++row) {
      sizes[row] = column.validity() && !column.validity()[row] ? 0 : views[row].size;
      total += sizes[row];
    }
    Buffer bytes = Buffer::allocate(total);
    uint8_t* out = bytes.data();
    const Buffer* heaps = column.heap_data();
    for (size_t row = 0; row < rows; out += sizes[row++]) {
      // The excess of a short string lands on the next, or in the buffer's padding.
      if (sizes[row] <= View::kInlineSize) {
        std::memcpy(out, &views[row].prefix, View::kInlineSize);
      } else {
        std::memcpy(out, views[row].text(heaps).data(), sizes[row]);
      }
    }
    add_buffer(sizes.release());
    add_buffer(std::move(bytes));
  }

  void add_lists(const Column& column) {
    const int64_t first = column.offsets()[0];
    Vector<int64_t> offsets(column.size() + 1);
    for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = column.offsets()[i] - first;
    const auto count = static_cast<size_t>(offsets.back());
    add_buffer(offsets.release());
    add_column(column.elements().slice(static_cast<size_t>(first), count));
  }
};

struct SpillReader {
  const size_t* shape;
  Buffer bytes;
  size_t position = 0;

  Buffer next_buffer() {
    const size_t size = *shape++;
    const size_t start =
        std::exchange(position, position + round_up(size, SpillFile::kPieceAlignment));
    return bytes.slice(start, size);
  }

  Buffer next_integers(size_t rows) {
    const uint64_t base = *shape++;
    Buffer stored = next_buffer();
    if (stored.size() == rows * sizeof(uint64_t)) return stored;
    Vector<uint64_t> values(rows);
    vectorized([=, distances = stored.as<uint32_t>(), out = values.data()] {
      for (size_t row = 0; row < rows; ++row) out[row] = base + distances[row];
    });
    return values.release();
  }

  Column next_strings(const DataType& type, size_t rows, const Bitmap& validity) {
    const Buffer sizes = next_buffer();
    const Buffer text = next_buffer();
    Vector<View> views(rows);
    Heaps heaps;
    size_t heap_start = 0;
    for (size_t row = 0, at = 0; row < rows; ++row) {
      const size_t size = sizes.as<uint32_t>()[row];
      if (size > View::kInlineSize && (heaps.empty() || at + size - heap_start > View::kMaxSize)) {
        heap_start = at;
        heaps.push_back(text.slice(at, std::min(text.size() - at, View::kMaxSize)));
      }
      views[row] = View::of({text.as<char>() + at, size}, heaps.size() - 1, at - heap_start);
      at += size;
    }
    return Column::of_views(
        type, views.release(),
        heaps.empty() ? nullptr : std::make_shared<const Heaps>(std::move(heaps)), validity);
  }

  Column next_column(const DataType& type, size_t rows) {
    Buffer first = next_buffer();
    const Bitmap validity = first.size() > 0 ? Bitmap(std::move(first)) : Bitmap();
    switch (type.storage()) {
      case Storage::Null: return Column::nulls(type, rows);
      case Storage::Bit: return Column::of_bits(rows, Bitmap(next_buffer()), validity);
      case Storage::View: return next_strings(type, rows, validity);
      case Storage::List: {
        const Buffer offsets = next_buffer();
        const auto count = static_cast<size_t>(offsets.as<int64_t>()[rows]);
        return Column::of_lists(type, offsets, next_column(type.inner(), count), validity);
      }
      case Storage::Array:
        return Column::of_arrays(type, rows, next_column(type.inner(), rows * type.array_size()),
                                 validity);
      case Storage::Struct: {
        std::vector<Column> fields;
        for (const Field& field : type.fields()) fields.push_back(next_column(field.type, rows));
        return Column::of_structs(type, rows, std::move(fields), validity);
      }
      default:
        return Column::of_values(type, may_narrow(type) ? next_integers(rows) : next_buffer(),
                                 validity);
    }
  }
};

}  // namespace

SpilledBatch::SpilledBatch(const Batch& batch, std::shared_ptr<SpillFile> file)
    : file_(std::move(file)), rows_(batch.rows), shape_(2 * (batch.columns.size() + 1)) {
  SpillWriter writer{shape_, {}};
  for (size_t column = 0; column <= batch.columns.size(); ++column) {
    shape_[2 * column] = shape_.size();
    shape_[2 * column + 1] = writer.position;
    if (column < batch.columns.size()) writer.add_column(batch.columns[column]);
  }
  shape_.shrink_to_fit();
  extent_ = file_->write(writer.pieces);
}

Batch SpilledBatch::load(std::span<const DataType> types) const {
  SpillReader reader{shape_.data() + shape_[0], file_->read(extent_)};
  Batch batch{rows_, {}};
  for (const DataType& type : types) batch.columns.push_back(reader.next_column(type, rows_));
  return batch;
}

Column SpilledBatch::load_column(size_t column, const DataType& type) const {
  const size_t start = shape_[2 * column + 1];
  const SpillFile::Extent part{extent_.offset + start, shape_[2 * column + 3] - start};
  return SpillReader{shape_.data() + shape_[2 * column], file_->read(part)}.next_column(type,
                                                                                        rows_);
}

}  // namespace frazil

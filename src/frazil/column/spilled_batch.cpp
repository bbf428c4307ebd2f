#include "frazil/column/spilled_batch.h"

#include "frazil/base/check.h"

namespace frazil {
namespace {

struct Writer {
  std::vector<size_t>& shape;
  std::vector<Buffer> pieces;

  void add_buffer(Buffer buffer) {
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
      default: add_buffer(column.buffer());
    }
  }

  // The heaps may be shared with other batches, so only this one's strings are written.
  void add_strings(const Column& column) {
    if (!column.heaps()) {
      add_buffer(column.buffer());
      shape.push_back(0);
      return;
    }
    const std::span<const View> source(column.views(), column.size());
    size_t bytes = 0;
    for (const View& view : source) bytes += view.is_inline() ? 0 : view.size;
    HeapWriter writer;
    writer.reserve(bytes);
    Vector<View> views(source.size());
    std::ranges::transform(source, views.begin(), [&](const View& view) {
      return view.is_inline() ? view : writer.add(view.text(column.heap_data()));
    });
    add_buffer(views.release());
    const auto heaps = writer.finish();
    shape.push_back(heaps ? heaps->size() : 0);
    for (size_t i = 0; heaps && i < heaps->size(); ++i) add_buffer((*heaps)[i]);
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

struct Reader {
  const size_t* shape;
  Buffer bytes;
  size_t position = 0;

  Buffer next_buffer() {
    const size_t size = *shape++;
    const size_t start =
        std::exchange(position, position + round_up(size, SpillFile::kPieceAlignment));
    return bytes.slice(start, size);
  }

  Column next_column(const DataType& type, size_t rows) {
    Buffer first = next_buffer();
    const Bitmap validity = first.size() > 0 ? Bitmap(std::move(first)) : Bitmap();
    switch (type.storage()) {
      case Storage::Null: return Column::nulls(type, rows);
      case Storage::Bit: return Column::of_bits(rows, Bitmap(next_buffer()), validity);
      case Storage::View: {
        const Buffer views = next_buffer();
        Heaps heaps(*shape++);
        for (Buffer& heap : heaps) heap = next_buffer();
        return Column::of_views(
            type, views, heaps.empty() ? nullptr : std::make_shared<const Heaps>(heaps), validity);
      }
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
      default: return Column::of_values(type, next_buffer(), validity);
    }
  }
};

}  // namespace

SpilledBatch::SpilledBatch(const Batch& batch, std::shared_ptr<SpillFile> file)
    : file_(std::move(file)), rows_(batch.rows) {
  Writer writer{shape_, {}};
  for (const Column& column : batch.columns) writer.add_column(column);
  extent_ = file_->write(writer.pieces);
}

Batch SpilledBatch::load(std::span<const DataType> types) const {
  Reader reader{shape_.data(), file_->read(extent_)};
  Batch batch{rows_, {}};
  for (const DataType& type : types) batch.columns.push_back(reader.next_column(type, rows_));
  return batch;
}

}  // namespace frazil

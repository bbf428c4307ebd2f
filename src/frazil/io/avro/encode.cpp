#include "frazil/base/check.h"
#include "frazil/context/query_context.h"
#include "frazil/io/avro/records.h"
#include "frazil/io/varint.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

// Readers hold a block whole, and compression gains little from larger ones.
constexpr size_t kAvroBlockBytes = size_t{1} << 20;

class AvroEncoder {
 public:
  size_t size() const { return bytes_.size(); }
  Buffer finish() { return bytes_.release(); }

  void write_or_null(const Column& column, size_t row) {
    if (column.type().is_null()) return;
    const bool is_valid = column.is_valid(row);
    write_integer(is_valid ? 1 : 0);
    if (is_valid) write(column, row);
  }

 private:
  void write(const Column& column, size_t row) {
    switch (column.type().storage()) {
      case Storage::Bit: return bytes_.push_back(column.bits()[row] ? 1 : 0);
      case Storage::Int8: return write_integer(column.values<int8_t>()[row]);
      case Storage::Int16: return write_integer(column.values<int16_t>()[row]);
      case Storage::Int32: return write_integer(column.values<int32_t>()[row]);
      case Storage::Int64: {
        const int64_t value = column.values<int64_t>()[row];
        return write_integer(column.type().id() == TypeId::Time ? value / 1'000 : value);
      }
      case Storage::Int128: return write_decimal(column.values<int128_t>()[row]);
      case Storage::Float32:
        return store(bytes_.extend(sizeof(float)), column.values<float>()[row]);
      case Storage::Float64:
        return store(bytes_.extend(sizeof(double)), column.values<double>()[row]);
      case Storage::View: {
        const std::string_view text = column.string_at(row);
        write_integer(std::ssize(text));
        return bytes_.append({reinterpret_cast<const uint8_t*>(text.data()), text.size()});
      }
      case Storage::List: return write_items(column, row);
      case Storage::Struct:
        for (const Column& field : column.fields()) write_or_null(field, row);
        return;
      default: fail<ComputeError>("Avro has no type for {}", column.type().to_string());
    }
  }

  void write_integer(int64_t value) {
    append_varint(bytes_, static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63));
  }

  // Two's complement, with the highest byte first, in as few as keep the sign.
  void write_decimal(int128_t value) {
    int count = 1;
    while (value >> (8 * count - 1) != value >> 127) ++count;
    write_integer(count);
    while (count-- > 0) bytes_.push_back(static_cast<uint8_t>(value >> (8 * count)));
  }

  void write_items(const Column& lists, size_t row) {
    const Column& items = lists.elements();
    const bool have_keys = lists.type().id() == TypeId::Map;
    const int64_t end = lists.offsets()[row + 1];
    if (end > lists.offsets()[row]) write_integer(end - lists.offsets()[row]);
    for (int64_t item = lists.offsets()[row]; item < end; ++item) {
      if (have_keys) write(items.fields()[0], item);
      write_or_null(have_keys ? items.fields()[1] : items, item);
    }
    write_integer(0);
  }

  Vector<uint8_t> bytes_;
};

}  // namespace

std::vector<std::pair<size_t, Buffer>> encode_avro(const Table& table) {
  const size_t step = settings().batch_rows;
  std::vector<std::vector<std::pair<size_t, Buffer>>> parts(divide_up(table.height(), step));
  parallel_for(parts.size(), [&](size_t part) {
    AvroEncoder encoder;
    size_t records = 0;
    const auto end_block = [&] {
      parts[part].emplace_back(std::exchange(records, 0), encoder.finish());
    };
    for (const Batch& batch :
         table.slice(part * step, std::min(step, table.height() - part * step)).to_batches()) {
      for (size_t row = 0; row < batch.rows; ++row, ++records) {
        if (encoder.size() >= kAvroBlockBytes) end_block();
        for (const Column& column : batch.columns) encoder.write_or_null(column, row);
      }
    }
    end_block();
  });
  std::vector<std::pair<size_t, Buffer>> blocks;
  for (auto& part : parts) std::ranges::move(part, std::back_inserter(blocks));
  return blocks;
}

}  // namespace frazil

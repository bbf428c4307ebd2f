#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/context/query_context.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/io/avro/records.h"
#include "frazil/io/byte_reader.h"
#include "frazil/parallel/thread_pool.h"
#include "frazil/text/utf8.h"
#include "frazil/time/calendar.h"

namespace frazil {
namespace {

constexpr size_t kItemsBetweenStops = 1 << 16;

class AvroDecoder {
 public:
  explicit AvroDecoder(std::string_view bytes)
      : reader_(Buffer::borrow(bytes.data(), bytes.size(), nullptr)) {}

  bool is_at_end() const { return reader_.remaining() == 0; }

  void read(const AvroEncoding& encoding, ColumnBuilder& out) {
    using Kind = AvroEncoding::Kind;
    const AvroEncoding& own = encoding.kind == Kind::Union ? pick(encoding.parts) : encoding;
    switch (own.kind) {
      case Kind::Null: return out.append_nulls();
      case Kind::Boolean: return out.append_bool(reader_.byte() != 0);
      case Kind::Int:
      case Kind::Long: return append_integer(reader_.zigzag(), own.kind == Kind::Int, out);
      case Kind::Float: {
        const auto value = load<float>(reader_.take(sizeof(float)));
        return out.type() == Float32 ? out.append_value(value) : out.append_value(double{value});
      }
      case Kind::Double: return out.append_value(load<double>(reader_.take(sizeof(double))));
      case Kind::Bytes: return append_bytes(take(reader_.zigzag()), out);
      case Kind::Fixed: return append_bytes(take(own.size), out);
      case Kind::Enum: return out.append_string(pick(own.symbols));
      case Kind::Record:
        for (size_t i = 0; i < own.parts.size(); ++i) read(own.parts[i], out.field(i));
        return out.close_nested();
      case Kind::Array:
      case Kind::Map: return read_items(own.parts[0], own.kind == Kind::Map, out);
      case Kind::Union: fail<ComputeError>("a union holds a union");
    }
  }

 private:
  template <typename T>
  const T& pick(const std::vector<T>& choices) {
    const int64_t number = reader_.zigzag();
    if (static_cast<uint64_t>(number) >= choices.size())
      fail<ComputeError>("there is no choice {} among {}", number, choices.size());
    return choices[number];
  }

  std::string_view take(size_t size) {
    return {reinterpret_cast<const char*>(reader_.take(size)), size};
  }

  static void append_integer(int64_t value, bool is_int, ColumnBuilder& out) {
    const auto require = [&](bool fits) {
      if (fits) return;
      fail<InvalidOperationError>("{} cannot hold the Avro value {} exactly",
                                  out.type().to_string(), value);
    };
    if (out.type().id() == TypeId::Time) {
      const int64_t tick = is_int ? 1'000'000 : 1'000;
      require(value >= 0 && value < kNanosecondsPerDay / tick);
      return out.append_value(value * tick);
    }
    if (out.type().storage() == Storage::Int64) return out.append_value(value);
    if (out.type().storage() == Storage::Int32) {
      require(static_cast<int32_t>(value) == value);
      return out.append_value(static_cast<int32_t>(value));
    }
    FRAZIL_CHECK(out.type() == Float64);
    require(static_cast<int128_t>(static_cast<double>(value)) == value);
    out.append_value(static_cast<double>(value));
  }

  static void append_bytes(std::string_view bytes, ColumnBuilder& out) {
    if (out.type().id() == TypeId::String && !is_valid_utf8(bytes))
      fail<ComputeError>("a string is not valid UTF-8");
    if (!out.type().is_decimal()) return out.append_string(bytes);
    // Two's complement, with the highest byte first.
    int128_t value = !bytes.empty() && static_cast<int8_t>(bytes[0]) < 0 ? -1 : 0;
    bool fits = true;
    for (const uint8_t byte : bytes) {
      fits &= !__builtin_mul_overflow(value, 256, &value);
      value |= byte;
    }
    if (!fits || !fits_precision(value, out.type().precision()))
      fail<ComputeError>("a value has too many digits for {}", out.type().to_string());
    out.append_value(value);
  }

  // They come in runs, up to an empty one. A negative count is followed by the run's size.
  void read_items(const AvroEncoding& item, bool have_keys, ColumnBuilder& out) {
    ColumnBuilder& items = out.elements();
    while (const int64_t given = reader_.zigzag()) {
      if (given < 0) reader_.zigzag();
      uint64_t count = given < 0 ? 0 - static_cast<uint64_t>(given) : given;
      // An item may take no bytes, so the bytes alone would not end a wrong count.
      if (count > kMaxColumnRows - items.size())
        fail<ComputeError>("a list has more than {} items", kMaxColumnRows);
      for (; count > 0; --count) {
        if (count % kItemsBetweenStops == 0) check_stop();
        if (have_keys) append_bytes(take(reader_.zigzag()), items.field(0));
        read(item, have_keys ? items.field(1) : items);
        if (have_keys) items.close_nested();
      }
    }
    out.close_nested();
  }

  ByteReader reader_;
};

}  // namespace

Table decode_avro(const AvroEncoding& encoding, const DataType& type,
                  std::span<const AvroBlock> blocks) {
  const size_t batch_rows = settings().batch_rows;
  std::vector<size_t> starts{0};
  for (size_t i = 0, rows = 0; i < blocks.size(); ++i) {
    if (blocks[i].records > kMaxColumnRows)
      fail<ComputeError>("a block has {} records", blocks[i].records);
    if ((rows += blocks[i].records) < batch_rows && i + 1 < blocks.size()) continue;
    starts.push_back(i + 1);
    rows = 0;
  }
  std::vector<Batch> batches(starts.size() - 1);
  parallel_for(batches.size(), [&](size_t part) {
    ColumnBuilder records(type, batch_rows);
    for (const AvroBlock& block : blocks.subspan(starts[part], starts[part + 1] - starts[part])) {
      AvroDecoder decoder(block.bytes);
      for (size_t record = 0; record < block.records; ++record) {
        if (record % batch_rows == 0) check_stop();
        decoder.read(encoding, records);
      }
      if (!decoder.is_at_end())
        fail<ComputeError>("a block holds more than its {} records", block.records);
    }
    const Column all = records.finish();
    batches[part] = {all.size(), {all.fields().begin(), all.fields().end()}};
  });
  Schema schema;
  for (const Field& field : type.fields()) schema.add(field);
  return Table::from_batches(std::move(schema), batches);
}

}  // namespace frazil

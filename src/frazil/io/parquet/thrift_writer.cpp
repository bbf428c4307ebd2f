#include "frazil/io/parquet/thrift_writer.h"

#include "frazil/base/check.h"

namespace frazil::parquet_io {
namespace {

// A step between two fields' numbers, or a list's length, shares a byte with a kind of value.
constexpr size_t kLargestInHalfByte = 15;

}  // namespace

void ThriftWriter::append_struct(Bytes& out, const Fields& fields) {
  ThriftWriter writer(out);
  fields(writer);
  out.push_back(static_cast<uint8_t>(Wire::Stop));
}

void ThriftWriter::start(int id, Wire wire) {
  const auto step = static_cast<size_t>(id - std::exchange(last_id_, id));
  FRAZIL_CHECK(step > 0 && step <= kLargestInHalfByte);
  out_.push_back(static_cast<uint8_t>(step << 4 | static_cast<uint8_t>(wire)));
}

void ThriftWriter::int32(int id, size_t value) {
  FRAZIL_CHECK(value <= INT32_MAX);
  start(id, Wire::I32);
  append_integer(value);
}

void ThriftWriter::int64(int id, size_t value) {
  start(id, Wire::I64);
  append_integer(value);
}

void ThriftWriter::text(int id, std::string_view value) {
  start(id, Wire::Binary);
  append_text(value);
}

void ThriftWriter::nested(int id, const Fields& fields) {
  start(id, Wire::Struct);
  append_struct(fields);
}

void ThriftWriter::nested(int id, std::string_view whole_struct) {
  start(id, Wire::Struct);
  std::ranges::copy(whole_struct, out_.extend(whole_struct.size()));
}

void ThriftWriter::start_list(int id, Wire element, size_t count) {
  start(id, Wire::List);
  out_.push_back(static_cast<uint8_t>(std::min(count, kLargestInHalfByte) << 4 |
                                      static_cast<uint8_t>(element)));
  if (count >= kLargestInHalfByte) append_varint(out_, count);
}

void ThriftWriter::append_boolean(bool value) {
  out_.push_back(static_cast<uint8_t>(value ? Wire::True : Wire::False));
}

void ThriftWriter::append_text(std::string_view value) {
  append_varint(out_, value.size());
  std::ranges::copy(value, out_.extend(value.size()));
}

}  // namespace frazil::parquet_io

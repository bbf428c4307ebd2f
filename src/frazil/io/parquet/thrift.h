// Reads Thrift's compact protocol, in which footers and page headers are written. We parse both
// ourselves: libparquet's objects for a footer are many times its size, and are not counted.
#pragma once

#include <algorithm>
#include <string_view>

#include "frazil/io/byte_reader.h"

namespace frazil::parquet_io {

// clang-format off
enum class Wire : uint8_t {
  Stop, True, False, Byte, I16, I32, I64, Double, Binary, List, Set, Map, Struct, Uuid,
};
// clang-format on

// Throws EndOfBytes, or another ComputeError for what is malformed. Each method takes the kind of
// value that the file says comes next.
class ThriftReader {
 public:
  // `subject` names the bytes in errors. Both outlive the reader.
  ThriftReader(const Buffer& bytes, const char* subject)
      : reader_(bytes), size_(bytes.size()), subject_(subject) {}

  size_t position() const { return size_ - reader_.remaining(); }

  // `visit(id, wire)` must read or skip the field's value.
  template <typename Visit>
  void for_each_field(Wire wire, const Visit& visit) {
    require(wire == Wire::Struct);
    int64_t id = 0;
    for (uint8_t byte = reader_.byte(); byte != 0; byte = reader_.byte()) {
      id = byte >= 16 ? id + byte / 16 : static_cast<int16_t>(reader_.zigzag());
      visit(id, static_cast<Wire>(byte % 16));
    }
  }

  struct ListHead {
    size_t count;
    Wire element;
  };
  ListHead start_list(Wire wire) {
    require(wire == Wire::List || wire == Wire::Set);
    const uint8_t head = reader_.byte();
    return {head / 16 == 15 ? reader_.varint() : head / 16, element_wire(head % 16)};
  }

  // `visit(index, wire)` must read or skip the element. Returns the number of elements.
  template <typename Visit>
  size_t for_each_element(Wire wire, const Visit& visit) {
    const auto [count, element] = start_list(wire);
    for (size_t i = 0; i < count; ++i) visit(i, element);
    return count;
  }

  int64_t integer(Wire wire) {
    require(wire >= Wire::I16 && wire <= Wire::I64);
    return reader_.zigzag();
  }
  // An integer that is not negative.
  size_t count(Wire wire) {
    const int64_t value = integer(wire);
    require(value >= 0 && (wire == Wire::I64 || value <= INT32_MAX));
    return static_cast<size_t>(value);
  }
  template <typename Enum>
  Enum enumerator(Wire wire) {
    return static_cast<Enum>(std::min<size_t>(count(wire), UINT8_MAX));
  }
  bool boolean_element(Wire wire) {
    require(wire == Wire::Byte);
    return reader_.byte() == static_cast<uint8_t>(Wire::True);
  }
  std::string_view text(Wire wire);
  void skip(Wire wire, int depth = 0);

  void require(bool is_sound) const {
    if (!is_sound) fail_malformed();
  }
  [[noreturn]] void fail_malformed() const;

 private:
  // In a collection, a Boolean takes a byte of its own.
  static Wire element_wire(int wire) { return std::max(static_cast<Wire>(wire), Wire::Byte); }

  ByteReader reader_;
  size_t size_;
  const char* subject_;
};

}  // namespace frazil::parquet_io

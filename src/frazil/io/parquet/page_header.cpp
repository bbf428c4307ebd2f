#include "frazil/io/parquet/page_header.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/io/byte_reader.h"

namespace frazil::parquet_io {
namespace {

// A header is short unless it carries long strings as statistics.
constexpr size_t kUsualHeaderBytes = 256;
constexpr size_t kMaxHeaderBytes = size_t{16} << 20;
constexpr int kMaxStructDepth = 16;

// clang-format off
enum class Wire : uint8_t {
  Stop, True, False, Byte, I16, I32, I64, Double, Binary, List, Set, Map, Struct, Uuid,
};
// clang-format on

[[noreturn]] void fail_malformed() { fail<ComputeError>("a page header is malformed"); }

class HeaderParser {
 public:
  explicit HeaderParser(const Buffer& bytes) : reader_(bytes) {}

  size_t remaining() const { return reader_.remaining(); }

  PageHeader parse() {
    for_each_field([&](int64_t id, Wire wire) {
      switch (id) {
        case 1: header_.type = enumerator<PageType>(wire); break;
        case 2: header_.size = count(wire); break;
        case 3: header_.stored_size = count(wire); break;
        case 4:
          if (wire != Wire::I32) fail_malformed();
          header_.checksum = static_cast<uint32_t>(reader_.zigzag());
          break;
        case 5:
        case 7: parse_data_or_dictionary(wire); break;
        case 8: parse_data_v2(wire); break;
        default: skip(wire, 0);
      }
    });
    return header_;
  }

 private:
  // The two agree in their first fields.
  void parse_data_or_dictionary(Wire outer) {
    if (outer != Wire::Struct) fail_malformed();
    for_each_field([&](int64_t id, Wire wire) {
      if (id == 1) {
        header_.value_count = count(wire);
      } else if (id == 2) {
        header_.encoding = enumerator<Encoding>(wire);
      } else if (id == 3 && wire == Wire::I32) {
        header_.level_encoding = enumerator<Encoding>(wire);
      } else {
        skip(wire, 0);
      }
    });
  }

  void parse_data_v2(Wire outer) {
    if (outer != Wire::Struct) fail_malformed();
    for_each_field([&](int64_t id, Wire wire) {
      switch (id) {
        case 1: header_.value_count = count(wire); break;
        case 4: header_.encoding = enumerator<Encoding>(wire); break;
        case 5: header_.definition_bytes = count(wire); break;
        case 6: header_.repetition_bytes = count(wire); break;
        case 7: header_.is_compressed = wire == Wire::True; break;
        default: skip(wire, 0);
      }
    });
  }

  template <typename Visit>
  void for_each_field(const Visit& visit) {
    int64_t id = 0;
    for (uint8_t byte = reader_.byte(); byte != 0; byte = reader_.byte()) {
      id = byte >= 16 ? id + byte / 16 : static_cast<int16_t>(reader_.zigzag());
      visit(id, static_cast<Wire>(byte % 16));
    }
  }

  size_t count(Wire wire) {
    if (wire != Wire::I32) fail_malformed();
    const int64_t value = reader_.zigzag();
    if (value < 0 || value > INT32_MAX) fail_malformed();
    return static_cast<size_t>(value);
  }

  template <typename Enum>
  Enum enumerator(Wire wire) {
    return static_cast<Enum>(std::min<size_t>(count(wire), UINT8_MAX));
  }

  // In a collection, a Boolean takes a byte of its own.
  void skip_element(int wire, int depth) {
    skip(std::max(static_cast<Wire>(wire), Wire::Byte), depth + 1);
  }

  void skip(Wire wire, int depth) {
    if (depth > kMaxStructDepth) fail_malformed();
    switch (wire) {
      case Wire::True:
      case Wire::False: break;
      case Wire::Byte: reader_.take(1); break;
      case Wire::I16:
      case Wire::I32:
      case Wire::I64: reader_.varint(); break;
      case Wire::Double: reader_.take(8); break;
      case Wire::Uuid: reader_.take(16); break;
      case Wire::Binary: reader_.take(reader_.varint()); break;
      case Wire::List:
      case Wire::Set: {
        const uint8_t head = reader_.byte();
        for (uint64_t left = head / 16 == 15 ? reader_.varint() : head / 16; left > 0; --left) {
          skip_element(head % 16, depth);
        }
        break;
      }
      case Wire::Map: {
        uint64_t left = reader_.varint();
        for (const uint8_t types = left > 0 ? reader_.byte() : 0; left > 0; --left) {
          skip_element(types / 16, depth);
          skip_element(types % 16, depth);
        }
        break;
      }
      case Wire::Struct:
        for_each_field([&](int64_t /*id*/, Wire field) { skip(field, depth + 1); });
        break;
      default: fail_malformed();
    }
  }

  ByteReader reader_;
  PageHeader header_;
};

}  // namespace

PageHeader read_page_header(const InputFile& file, size_t offset) {
  const size_t most = std::min(file.size() - std::min(offset, file.size()), kMaxHeaderBytes);
  for (size_t wanted = kUsualHeaderBytes;; wanted *= 16) {
    const Buffer bytes = file.read(offset, std::min(wanted, most));
    try {
      HeaderParser parser(bytes);
      PageHeader header = parser.parse();
      header.body_offset = offset + bytes.size() - parser.remaining();
      return header;
    } catch (const EndOfBytes&) {
      if (wanted >= most) fail_malformed();
    }
  }
}

}  // namespace frazil::parquet_io

#include "frazil/io/parquet/thrift.h"

#include "frazil/base/check.h"

namespace frazil::parquet_io {
namespace {

constexpr int kMaxStructDepth = 16;

}  // namespace

void ThriftReader::fail_malformed() const { fail<ComputeError>("{} is malformed", subject_); }

std::string_view ThriftReader::text(Wire wire) {
  require(wire == Wire::Binary);
  const uint64_t size = reader_.varint();
  return {reinterpret_cast<const char*>(reader_.take(size)), size};
}

void ThriftReader::skip(Wire wire, int depth) {
  require(depth <= kMaxStructDepth);
  const auto skip_inner = [&](auto /*number*/, Wire inner) { skip(inner, depth + 1); };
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
    case Wire::Set: for_each_element(wire, skip_inner); break;
    case Wire::Map: {
      uint64_t left = reader_.varint();
      for (const uint8_t types = left > 0 ? reader_.byte() : 0; left > 0; --left) {
        skip(element_wire(types / 16), depth + 1);
        skip(element_wire(types % 16), depth + 1);
      }
      break;
    }
    case Wire::Struct: for_each_field(wire, skip_inner); break;
    default: fail_malformed();
  }
}

}  // namespace frazil::parquet_io

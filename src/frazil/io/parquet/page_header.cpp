#include "frazil/io/parquet/page_header.h"

#include <algorithm>

#include "frazil/io/parquet/thrift.h"

namespace frazil::parquet_io {
namespace {

// A header is short unless it carries long strings as statistics.
constexpr size_t kUsualHeaderBytes = 256;
constexpr size_t kMaxHeaderBytes = size_t{16} << 20;

size_t page_count(ThriftReader& in, Wire wire) {
  in.require(wire == Wire::I32);
  return in.count(wire);
}

// The two agree in their first fields.
void parse_data_or_dictionary(ThriftReader& in, Wire outer, PageHeader& header) {
  in.for_each_field(outer, [&](int64_t id, Wire wire) {
    if (id == 1) {
      header.value_count = page_count(in, wire);
    } else if (id == 2) {
      header.encoding = in.enumerator<Encoding>(wire);
    } else if ((id == 3 || id == 4) && wire == Wire::I32) {
      (id == 3 ? header.definition_encoding : header.repetition_encoding) =
          in.enumerator<Encoding>(wire);
    } else {
      in.skip(wire);
    }
  });
}

void parse_data_v2(ThriftReader& in, Wire outer, PageHeader& header) {
  in.for_each_field(outer, [&](int64_t id, Wire wire) {
    switch (id) {
      case 1: header.value_count = page_count(in, wire); break;
      case 4: header.encoding = in.enumerator<Encoding>(wire); break;
      case 5: header.definition_bytes = page_count(in, wire); break;
      case 6: header.repetition_bytes = page_count(in, wire); break;
      case 7: header.is_compressed = wire == Wire::True; break;
      default: in.skip(wire);
    }
  });
}

PageHeader parse_page_header(ThriftReader& in) {
  PageHeader header;
  in.for_each_field(Wire::Struct, [&](int64_t id, Wire wire) {
    switch (id) {
      case 1: header.type = in.enumerator<PageType>(wire); break;
      case 2: header.size = page_count(in, wire); break;
      case 3: header.stored_size = page_count(in, wire); break;
      case 4: header.checksum = static_cast<uint32_t>(in.integer(wire)); break;
      case 5:
      case 7: parse_data_or_dictionary(in, wire, header); break;
      case 8: parse_data_v2(in, wire, header); break;
      default: in.skip(wire);
    }
  });
  return header;
}

}  // namespace

PageHeader read_page_header(const InputFile& file, size_t offset) {
  const size_t most = std::min(file.size() - std::min(offset, file.size()), kMaxHeaderBytes);
  for (size_t wanted = kUsualHeaderBytes;; wanted *= 16) {
    const Buffer bytes = file.read(offset, std::min(wanted, most));
    ThriftReader in(bytes, "a page header");
    try {
      PageHeader header = parse_page_header(in);
      header.body_offset = offset + in.position();
      return header;
    } catch (const EndOfBytes&) {
      in.require(wanted < most);
    }
  }
}

}  // namespace frazil::parquet_io

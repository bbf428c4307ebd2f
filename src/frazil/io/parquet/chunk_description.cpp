// Fields are written by the numbers that parquet.thrift gives them.
#include "frazil/io/parquet/chunk_description.h"

#include "frazil/io/parquet/page_header.h"
#include "frazil/io/parquet/thrift_writer.h"

namespace frazil::parquet_io {
namespace {

void write_statistics(ThriftWriter& out, const EncodedChunk& chunk, const LeafFormat& format) {
  const bool has_min = chunk.bounds && format.statistics.min;
  const bool has_max = chunk.bounds && format.statistics.max;
  // Old readers know only these two, and compare them as signed.
  if (has_max && format.is_signed) out.text(1, chunk.bounds->second);
  if (has_min && format.is_signed) out.text(2, chunk.bounds->first);
  if (format.statistics.null_count) out.int64(3, chunk.nulls);
  if (has_max) out.text(5, chunk.bounds->second);
  if (has_min) out.text(6, chunk.bounds->first);
  if (has_max) out.boolean(7, true);
  if (has_min) out.boolean(8, true);
}

void write_metadata(ThriftWriter& out, const EncodedChunk& chunk, const LeafFormat& format,
                    size_t offset, size_t filter_offset) {
  const bool has_dictionary = chunk.dictionary_bytes > 0;
  out.int32(1, static_cast<size_t>(format.column.physical));
  out.start_list(2, Wire::I32, has_dictionary ? 3 : 2);
  out.append_integer(static_cast<size_t>(Encoding::Plain));
  out.append_integer(static_cast<size_t>(Encoding::Rle));
  if (has_dictionary) out.append_integer(static_cast<size_t>(Encoding::RleDictionary));
  out.start_list(3, Wire::Binary, format.path.size());
  for (const std::string& name : format.path) out.append_text(name);
  out.int32(4, std::ranges::find(kStoredCodecs, format.codec) - kStoredCodecs.begin());
  out.int64(5, chunk.entries);
  out.int64(6, chunk.uncompressed_bytes);
  out.int64(7, chunk.pages.size());
  out.int64(9, offset + chunk.dictionary_bytes);
  if (has_dictionary) out.int64(11, offset);
  if (format.statistics.any()) {
    out.nested(12, [&](ThriftWriter& statistics) { write_statistics(statistics, chunk, format); });
  }
  const auto count_pages = [&](PageType type, Encoding encoding, size_t count) {
    out.append_struct([&](ThriftWriter& pages) {
      pages.int32(1, static_cast<size_t>(type));
      pages.int32(2, static_cast<size_t>(encoding));
      pages.int32(3, count);
    });
  };
  out.start_list(13, Wire::Struct, has_dictionary ? 2 : 1);
  if (has_dictionary) count_pages(PageType::Dictionary, Encoding::Plain, 1);
  count_pages(PageType::Data, has_dictionary ? Encoding::RleDictionary : Encoding::Plain,
              chunk.data_pages.size());
  if (!chunk.bloom_filter.empty()) {
    out.int64(14, filter_offset);
    out.int32(15, chunk.bloom_filter.size());
  }
}

void write_column_index(ThriftWriter& out, std::span<const EncodedPage> pages) {
  constexpr size_t kUnordered = 0;
  out.start_list(1, Wire::True, pages.size());
  for (const EncodedPage& page : pages) out.append_boolean(!page.has_values);
  out.start_list(2, Wire::Binary, pages.size());
  for (const EncodedPage& page : pages) out.append_text(page.bounds ? page.bounds->first : "");
  out.start_list(3, Wire::Binary, pages.size());
  for (const EncodedPage& page : pages) out.append_text(page.bounds ? page.bounds->second : "");
  out.int32(4, kUnordered);
  out.start_list(5, Wire::I64, pages.size());
  for (const EncodedPage& page : pages) out.append_integer(page.nulls);
}

void write_offset_index(ThriftWriter& out, std::span<const EncodedPage> pages, size_t offset) {
  out.start_list(1, Wire::Struct, pages.size());
  size_t row = 0;
  for (const EncodedPage& page : pages) {
    out.append_struct([&](ThriftWriter& place) {
      place.int64(1, offset);
      place.int32(2, page.stored_bytes);
      place.int64(3, row);
    });
    offset += page.stored_bytes;
    row += page.rows;
  }
}

}  // namespace

ChunkDescription describe_chunk(const EncodedChunk& chunk, const LeafFormat& format, size_t offset,
                                size_t filter_offset) {
  ChunkDescription described;
  ThriftWriter::append_struct(described.metadata, [&](ThriftWriter& out) {
    write_metadata(out, chunk, format, offset, filter_offset);
  });
  const auto is_bounded = [](const EncodedPage& page) { return page.bounds || !page.has_values; };
  if (format.statistics.all() && std::ranges::all_of(chunk.data_pages, is_bounded)) {
    ThriftWriter::append_struct(described.column_index, [&](ThriftWriter& out) {
      write_column_index(out, chunk.data_pages);
    });
  }
  ThriftWriter::append_struct(described.offset_index, [&](ThriftWriter& out) {
    write_offset_index(out, chunk.data_pages, offset + chunk.dictionary_bytes);
  });
  return described;
}

}  // namespace frazil::parquet_io

#include "frazil/io/parquet/data_page.h"

#include <arrow/util/crc32.h>

#include <bit>

#include "frazil/base/check.h"
#include "frazil/io/parquet/plain_values.h"
#include "frazil/io/parquet/run_reader.h"

namespace frazil::parquet_io {
namespace {

// Removes `count` bytes from the front of `bytes`.
Buffer split_off(Buffer& bytes, size_t count) {
  if (count > bytes.size()) throw EndOfBytes();
  Buffer front = bytes.slice(0, count);
  bytes = bytes.slice(count, bytes.size() - count);
  return front;
}

Buffer split_off_counted(Buffer& bytes) {
  return split_off(bytes, load<uint32_t>(split_off(bytes, sizeof(uint32_t)).data()));
}

// How far to shift a V1 page so that its values come out aligned, provided that it has no null:
// its levels are then a length, a varint and one byte.
size_t aligning_shift(size_t rows) {
  const size_t level_bytes = sizeof(uint32_t) + divide_up(std::bit_width(2 * rows), 7) + 1;
  return sizeof(int128_t) - level_bytes;
}

// Returns the number of stored values.
size_t read_levels(const Buffer& levels, DataPage& page) {
  RunReader reader(levels, 1);
  if (reader.starts_with_ones(page.rows)) return page.rows;
  Bitmap validity = reader.read_bits(page.rows);
  const size_t count = validity.count_set(page.rows);
  if (count == page.rows) return count;
  page.word_positions.resize(page.rows / 64 + 1);
  page.word_positions[0] = 0;
  for (size_t w = 0; w < page.rows / 64; ++w) {
    page.word_positions[w + 1] = page.word_positions[w] + std::popcount(validity.word(w));
  }
  page.validity = std::move(validity);
  return count;
}

[[noreturn]] void fail_encoding(Encoding encoding) {
  fail<UnknownEncoding>("a page has encoding {}, which its column cannot have",
                        static_cast<int>(encoding));
}

Buffer read_stored_bytes(const InputFile& file, const PageHeader& header) {
  Buffer bytes = file.read(header.body_offset, header.stored_size);
  if (header.checksum &&
      arrow::internal::crc32(0, bytes.data(), bytes.size()) != *header.checksum) {
    fail<ComputeError>("the page at byte {} fails its checksum: the file is damaged",
                       header.body_offset);
  }
  return bytes;
}

}  // namespace

DataPage read_data_page(const InputFile& file, const FlatColumn& column, Codec codec,
                        const PageHeader& header) {
  DataPage page{.rows = header.value_count};
  Buffer body = read_stored_bytes(file, header);
  Buffer levels;
  if (header.type == PageType::DataV2) {
    split_off(body, header.repetition_bytes);
    levels = split_off(body, header.definition_bytes);
    const size_t level_bytes = header.repetition_bytes + header.definition_bytes;
    if (level_bytes > header.size) throw EndOfBytes();
    body = decompress(header.is_compressed ? codec : Codec::None, body, header.size - level_bytes);
  } else if (column.is_optional) {
    if (header.level_encoding != Encoding::Rle) fail_encoding(header.level_encoding);
    body = decompress(codec, body, header.size, aligning_shift(page.rows));
    levels = split_off_counted(body);
  } else {
    body = decompress(codec, body, header.size);
  }

  const size_t count = column.is_optional ? read_levels(levels, page) : page.rows;
  if (count == 0) {
    page.values = Column::empty(column.type);
  } else if (header.encoding == Encoding::Plain) {
    page.values = decode_plain(column, body, count);
  } else if (header.encoding == Encoding::RleDictionary ||
             header.encoding == Encoding::PlainDictionary) {
    page.index_width = *split_off(body, 1).data();
    page.index_runs = std::move(body);
  } else if (header.encoding == Encoding::Rle && column.type == Boolean) {
    page.values = Column::of_bits(count, RunReader(split_off_counted(body), 1).read_bits(count));
  } else {
    fail_encoding(header.encoding);
  }
  return page;
}

Column read_dictionary_page(const InputFile& file, const FlatColumn& column, Codec codec,
                            const PageHeader& header) {
  if (header.encoding != Encoding::Plain && header.encoding != Encoding::PlainDictionary) {
    fail_encoding(header.encoding);
  }
  const Buffer stored = read_stored_bytes(file, header);
  return decode_plain(column, decompress(codec, stored, header.size), header.value_count);
}

}  // namespace frazil::parquet_io

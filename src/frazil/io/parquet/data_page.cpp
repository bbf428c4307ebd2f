#include "frazil/io/parquet/data_page.h"

#include <arrow/util/crc32.h>

#include <bit>

#include "frazil/base/check.h"
#include "frazil/io/parquet/level_bits.h"
#include "frazil/io/parquet/plain_values.h"
#include "frazil/io/parquet/run_reader.h"
#include "frazil/io/varint.h"

namespace frazil::parquet_io {
namespace {

constexpr size_t kChecksumStep = size_t{1} << 20;

Buffer take_counted(RangeStream& bytes) {
  return bytes.take(load<uint32_t>(bytes.take(sizeof(uint32_t)).data()));
}

// How far to shift a V1 page so that its values come out aligned, provided that it has no null:
// its levels are then a length, a varint and one byte.
size_t aligning_shift(size_t rows) {
  const size_t level_bytes = sizeof(uint32_t) + divide_up(std::bit_width(2 * rows), 7) + 1;
  return sizeof(int128_t) - level_bytes;
}

// The deprecated BIT_PACKED encoding puts the highest bit first. This gives one run of the usual
// kind.
Buffer repack_levels(const Buffer& packed, size_t count, size_t width) {
  const size_t groups = divide_up(count, 8);
  Vector<uint8_t> run;
  append_varint(run, 2 * groups + 1);
  const size_t start = run.size();
  run.resize(start + groups * width, 0);
  for (size_t bit = 0; bit < count * width; ++bit) {
    const size_t place = bit / width * width + (width - 1 - bit % width);
    run[start + place / 8] |= ((packed.data()[bit / 8] >> (7 - bit % 8)) & 1) << (place % 8);
  }
  return run.release();
}

Buffer take_levels(RangeStream& bytes, Encoding encoding, size_t count, uint8_t highest) {
  if (highest == 0) return {};
  if (encoding == Encoding::Rle) return take_counted(bytes);
  if (encoding != Encoding::BitPacked) fail_encoding(encoding);
  const size_t width = std::bit_width(highest);
  return repack_levels(bytes.take(divide_up(count * width, 8)), count, width);
}

size_t count_row_starts(const Buffer& repetitions, const FlatColumn& column, size_t levels) {
  return RunReader(repetitions, std::bit_width(column.max_repetition)).count_equal(0, levels, 0);
}

// For a leaf outside lists. Returns the number of stored values.
size_t read_validity(uint8_t highest, DataPage& page) {
  RunReader reader(page.definitions, std::bit_width(highest));
  if (reader.starts_with_repeats(highest, page.rows)) return page.rows;
  Bitmap validity;
  if (highest == 1) {
    validity = reader.read_bits(page.rows);
  } else {
    Vector<uint8_t> levels(page.rows);
    reader.read_bytes(0, page.rows, levels.data());
    validity = levels_from(levels, highest);
  }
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

void count_levels(const FlatColumn& column, DataPage& page) {
  page.rows = page.value_count = page.level_count;
  if (column.max_repetition > 0) {
    page.rows = count_row_starts(page.repetitions, column, page.level_count);
    page.value_count = RunReader(page.definitions, std::bit_width(column.max_definition))
                           .count_equal(0, page.level_count, column.max_definition);
  } else if (column.max_definition > 0) {
    page.value_count = read_validity(column.max_definition, page);
  }
}

void require_checksum(const PageHeader& header, uint32_t checksum) {
  if (checksum == header.checksum) return;
  fail<ComputeError>("the page at byte {} fails its checksum: the file is damaged",
                     header.body_offset);
}

Buffer read_stored_bytes(const InputFile& file, const PageHeader& header) {
  Buffer bytes = file.read(header.body_offset, header.stored_size);
  if (header.checksum)
    require_checksum(header, arrow::internal::crc32(0, bytes.data(), bytes.size()));
  return bytes;
}

void check_in_steps(const InputFile& file, const PageHeader& header) {
  if (!header.checksum) return;
  uint32_t checksum = 0;
  for (size_t done = 0; done < header.stored_size; done += kChecksumStep) {
    const Buffer part =
        file.read(header.body_offset + done, std::min(kChecksumStep, header.stored_size - done));
    checksum = arrow::internal::crc32(checksum, part.data(), part.size());
  }
  require_checksum(header, checksum);
}

// All of a V1 page, or what follows the levels of a V2 page.
StoredRange compressed_part(const PageSource& source, const PageHeader& header) {
  const size_t levels = header.repetition_bytes + header.definition_bytes;
  if (levels > std::min(header.size, header.stored_size)) throw EndOfBytes();
  return {&source.file, header.body_offset + levels, header.stored_size - levels,
          header.is_compressed ? source.codec : Codec::None, header.size - levels};
}

void read_values(const FlatColumn& column, Encoding encoding, RangeStream& body, DataPage& page) {
  if (encoding == Encoding::Plain) {
    page.values = decode_plain(column, body.peek(SIZE_MAX), page.value_count);
  } else if (encoding == Encoding::Rle && column.type == Boolean) {
    page.values = Column::of_bits(page.value_count,
                                  RunReader(take_counted(body), 1).read_bits(page.value_count));
  } else if (encoding == Encoding::RleDictionary || encoding == Encoding::PlainDictionary) {
    page.index_width = *body.take(1).data();
    page.index_runs = body.peek(SIZE_MAX);
  } else {
    fail_encoding(encoding);
  }
}

void require_plain(const PageHeader& dictionary) {
  if (dictionary.encoding != Encoding::Plain && dictionary.encoding != Encoding::PlainDictionary) {
    fail_encoding(dictionary.encoding);
  }
}

}  // namespace

bool PageSource::is_large(const PageHeader& header) const {
  const bool has_parts = codec != Codec::Lz4 && codec != Codec::Lz4Hadoop;
  return header.size > large_bytes && has_parts && !header.has_indices() &&
         column.physical != PhysicalType::Boolean;
}

DataPage read_data_page(const PageSource& source, const PageHeader& header) {
  const FlatColumn& column = source.column;
  DataPage page{.offset = header.body_offset, .level_count = header.value_count};
  const StoredRange range = compressed_part(source, header);
  const size_t level_bytes = header.size - range.size;
  const bool is_large = source.is_large(header);
  const bool is_v2 = header.type == PageType::DataV2;
  if (is_large) check_in_steps(source.file, header);
  const Buffer stored = is_large ? source.file.read(header.body_offset, level_bytes)
                                 : read_stored_bytes(source.file, header);
  const size_t shift = !is_v2 && column.max_definition > 0 ? aligning_shift(header.value_count) : 0;
  RangeStream body =
      is_large ? RangeStream(range)
               : RangeStream(decompress(range.codec, stored.slice(level_bytes, range.stored_size),
                                        range.size, shift));
  if (is_v2) {
    // A copy, since a slice would keep the compressed values alive.
    RangeStream levels(Buffer::copy_of(stored.data(), level_bytes));
    page.repetitions = levels.take(header.repetition_bytes);
    page.definitions = levels.take(header.definition_bytes);
  } else {
    page.repetitions =
        take_levels(body, header.repetition_encoding, page.level_count, column.max_repetition);
    page.definitions =
        take_levels(body, header.definition_encoding, page.level_count, column.max_definition);
  }
  count_levels(column, page);

  if (page.value_count == 0 || column.type.is_null()) {
    page.values = Column::nulls(column.type, page.value_count);
  } else if (is_large || (header.encoding >= Encoding::DeltaIntegers && !header.has_indices())) {
    EncodedValues values{column, header.encoding, page.value_count, source.block_bytes};
    if (is_large) {
      values.open = [range, levels = range.size - body.remaining()] {
        RangeStream stream(range);
        stream.drop(levels);
        return stream;
      };
    } else {
      values.open = [bytes = body.peek(SIZE_MAX)] { return RangeStream(bytes); };
    }
    page.blocks = [values] { return plain_blocks(values); };
  } else {
    read_values(column, header.encoding, body, page);
  }
  return page;
}

size_t count_page_rows(const PageSource& source, const PageHeader& header) {
  Buffer repetitions;
  if (header.type == PageType::DataV2) {
    repetitions = source.file.read(header.body_offset, header.repetition_bytes);
  } else {
    RangeStream body(compressed_part(source, header));
    repetitions = take_levels(body, header.repetition_encoding, header.value_count,
                              source.column.max_repetition);
  }
  return count_row_starts(repetitions, source.column, header.value_count);
}

Column read_dictionary_page(const PageSource& source, const PageHeader& header) {
  require_plain(header);
  Buffer bytes;
  if (header.size > source.large_bytes) {
    check_in_steps(source.file, header);
    bytes = RangeStream(compressed_part(source, header)).take(header.size);
  } else {
    bytes = decompress(source.codec, read_stored_bytes(source.file, header), header.size);
  }
  return decode_plain(source.column, bytes, header.value_count);
}

LargeDictionary read_large_dictionary(const PageSource& source, const PageHeader& header) {
  require_plain(header);
  check_in_steps(source.file, header);
  return {compressed_part(source, header), header.value_count};
}

}  // namespace frazil::parquet_io

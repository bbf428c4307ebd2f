#include "frazil/io/codec.h"

#include <arrow/util/compression.h>

#include <array>

#include "frazil/io/arrow_library.h"
#include "frazil/io/byte_reader.h"

namespace frazil {
namespace {

// In the order of Codec.
constexpr std::array kArrowCodecs = {arrow::Compression::UNCOMPRESSED, arrow::Compression::SNAPPY,
                                     arrow::Compression::GZIP,         arrow::Compression::BROTLI,
                                     arrow::Compression::ZSTD,         arrow::Compression::LZ4,
                                     arrow::Compression::LZ4_HADOOP};

// Some of Arrow's codecs keep state between calls.
arrow::util::Codec& thread_codec(Codec codec) {
  thread_local std::array<std::unique_ptr<arrow::util::Codec>, kArrowCodecs.size()> codecs;
  const auto index = static_cast<size_t>(codec);
  if (!codecs[index]) codecs[index] = unwrap(arrow::util::Codec::Create(kArrowCodecs[index]));
  return *codecs[index];
}

void check_size(size_t actual, size_t stated) {
  if (actual != stated) {
    fail<ComputeError>("a block holds {} bytes where its header states {}", actual, stated);
  }
}

// Snappy stores what it cannot compress as one literal, which then ends the block.
bool is_one_snappy_literal(const Buffer& input, size_t size) {
  ByteReader reader(input);
  check_size(reader.varint(), size);
  const uint8_t tag = reader.byte();
  if (tag % 4 != 0) return false;
  const size_t length = tag / 4 < 60 ? tag / 4 : reader.little_endian(tag / 4 - 59);
  return length + 1 == size && reader.remaining() == size;
}

}  // namespace

Buffer decompress(Codec codec, const Buffer& input, size_t size, size_t shift) {
  if (codec == Codec::None) check_size(input.size(), size);
  if (codec == Codec::None || size == 0 ||
      (codec == Codec::Snappy && is_one_snappy_literal(input, size))) {
    return input.slice(input.size() - size, size);
  }
  Buffer output = Buffer::allocate(shift + size).slice(shift, size);
  check_size(unwrap(thread_codec(codec).Decompress(static_cast<int64_t>(input.size()), input.data(),
                                                   static_cast<int64_t>(size), output.data())),
             size);
  return output;
}

}  // namespace frazil

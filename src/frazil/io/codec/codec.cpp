#include "frazil/io/codec/codec.h"

#include <arrow/util/compression.h>

#include <array>

#include "frazil/arrow/arrow_library.h"
#include "frazil/io/byte_reader.h"
#include "frazil/io/codec/snappy.h"

namespace frazil {
namespace {

// In the order of Codec.
constexpr std::array kArrowCodecs = {
    arrow::Compression::UNCOMPRESSED, arrow::Compression::SNAPPY,    arrow::Compression::GZIP,
    arrow::Compression::BROTLI,       arrow::Compression::ZSTD,      arrow::Compression::LZ4,
    arrow::Compression::LZ4_HADOOP,   arrow::Compression::LZ4_FRAME, arrow::Compression::BZ2};

constexpr size_t kSmallZstdBytes = 64 << 10;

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

// Arrow's one call for zstd makes a new context each time, which takes longer than a small block.
// A stream's context is reused, but would keep a window as large as the block.
size_t decompress_small_zstd(const Buffer& input, std::span<char> output) {
  thread_local std::optional<StreamDecompressor> idle;
  // Held here meanwhile, so that one that has failed is not used again.
  StreamDecompressor stream =
      idle ? *std::exchange(idle, std::nullopt) : StreamDecompressor(Codec::Zstd);
  std::string_view rest(input.as<char>(), input.size());
  size_t size = 0;
  for (size_t before = SIZE_MAX; !rest.empty() && rest.size() < before;) {
    before = rest.size();
    size += stream.run(rest, output.subspan(size));
  }
  if (!rest.empty() || !stream.is_between_members()) fail<ComputeError>("a zstd block is corrupt");
  idle = std::move(stream);
  return size;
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
  if (codec == Codec::Snappy) {
    if (decompress_snappy({input.data(), input.size()}, {output.data(), size})) return output;
    fail<ComputeError>("a Snappy block is corrupt");
  }
  if (codec == Codec::Zstd && size <= kSmallZstdBytes) {
    check_size(decompress_small_zstd(input, {output.as<char>(), size}), size);
    return output;
  }
  check_size(unwrap(thread_codec(codec).Decompress(static_cast<int64_t>(input.size()), input.data(),
                                                   static_cast<int64_t>(size), output.data())),
             size);
  return output;
}

std::optional<int> compression_level(Codec codec, std::optional<int> wanted) {
  const auto within = [&](int lowest, int highest, int usual) {
    if (wanted && (*wanted < lowest || *wanted > highest)) {
      fail<ArgumentError>("`compression_level` must be {} to {} for this compression, got {}",
                          lowest, highest, *wanted);
    }
    return wanted.value_or(usual);
  };
  switch (codec) {
    case Codec::Gzip: return std::max(within(0, 9, 6), 1);  // Arrow has no level 0.
    case Codec::Brotli: return within(0, 11, 1);
    case Codec::Zstd: return wanted == 0 ? 3 : within(0, 22, 1);  // 0 is the library's default.
    default: return std::nullopt;
  }
}

Buffer compress(Codec codec, std::optional<int> level, std::string_view input) {
  const auto compressor =
      unwrap(arrow::util::Codec::Create(kArrowCodecs[static_cast<size_t>(codec)],
                                        level.value_or(arrow::util::kUseDefaultCompressionLevel)));
  const auto* bytes = reinterpret_cast<const uint8_t*>(input.data());
  const int64_t room = compressor->MaxCompressedLen(std::ssize(input), bytes);
  const Buffer output = Buffer::allocate(room);
  return output.slice(0,
                      unwrap(compressor->Compress(std::ssize(input), bytes, room, output.data())));
}

StreamDecompressor::StreamDecompressor(Codec codec)
    : decompressor_(unwrap(thread_codec(codec).MakeDecompressor())) {}

size_t StreamDecompressor::run(std::string_view& input, std::span<char> out) {
  if (is_between_members()) {
    if (input.empty()) return 0;
    check_arrow(decompressor_->Reset());
  }
  const auto result = unwrap(
      decompressor_->Decompress(std::ssize(input), reinterpret_cast<const uint8_t*>(input.data()),
                                std::ssize(out), reinterpret_cast<uint8_t*>(out.data())));
  input.remove_prefix(result.bytes_read);
  return result.bytes_written;
}

bool StreamDecompressor::is_between_members() const { return decompressor_->IsFinished(); }

}  // namespace frazil

#include "frazil/io/parquet/plain_blocks.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <vector>

#include "frazil/base/check.h"
#include "frazil/io/parquet/alp_blocks.h"
#include "frazil/io/parquet/delta_reader.h"
#include "frazil/memory/vector.h"
#include "frazil/platform/cpu.h"

namespace frazil::parquet_io {
namespace {

constexpr size_t kLengthBytes = sizeof(uint32_t);
// A block of short strings is bounded by their views too.
constexpr size_t kViewBytes = 16;
// Beyond this width, a stream for each byte of a value would hold more than it saves.
constexpr size_t kMostSplitStreams = 16;

size_t values_in_block(const EncodedValues& values) {
  const size_t width =
      values.column.physical == PhysicalType::Bytes ? kViewBytes : values.column.width;
  return std::max<size_t>(1, values.block_bytes / width);
}

class FixedBlocks final : public PlainBlocks {
 public:
  explicit FixedBlocks(const EncodedValues& values)
      : stream_(values.open()), width_(values.column.width), most_(values_in_block(values)) {}

  PlainBlock next(size_t count) override {
    count = std::min(count, most_);
    return {stream_.take(count * width_), count};
  }
  bool skip(size_t count) override {
    stream_.drop(count * width_);
    return true;
  }

 private:
  RangeStream stream_;
  size_t width_;
  size_t most_;
};

class StringBlocks final : public PlainBlocks {
 public:
  explicit StringBlocks(const EncodedValues& values)
      : stream_(values.open()), block_bytes_(std::max(values.block_bytes, kLengthBytes)) {}

  PlainBlock next(size_t count) override {
    const Buffer bytes = stream_.peek(block_bytes_);
    if (bytes.size() < kLengthBytes) throw EndOfBytes();
    size_t end = kLengthBytes + load<uint32_t>(bytes.data());
    size_t found = 1;
    for (; found < count && end + kLengthBytes <= bytes.size(); ++found) {
      const size_t next_end = end + kLengthBytes + load<uint32_t>(bytes.data() + end);
      if (next_end > bytes.size()) break;
      end = next_end;
    }
    return {stream_.take(end), found};
  }

 private:
  RangeStream stream_;
  size_t block_bytes_;
};

template <typename T>
class DeltaBlocks final : public PlainBlocks {
 public:
  explicit DeltaBlocks(const EncodedValues& values)
      : reader_(values.open().peek(SIZE_MAX)), most_(values_in_block(values)) {}

  PlainBlock next(size_t count) override {
    count = std::min(count, most_);
    Vector<T> values(count);
    reader_.read({values.data(), count});
    return {values.release(), count};
  }

 private:
  DeltaReader reader_;
  size_t most_;
};

// Delta-encoded lengths, which the stream has before the strings' bytes.
class StoredLengths {
 public:
  explicit StoredLengths(RangeStream& stream) : reader_(split_off_from(stream)) {}

  // The next lengths, at least one. `left` is how many the page still has.
  std::span<const uint32_t> peek(size_t left) {
    if (next_ == end_) {
      next_ = 0;
      end_ = std::min(left, lengths_.size());
      reader_.read({lengths_.data(), end_});
    }
    return {lengths_.data() + next_, end_ - next_};
  }
  void drop(size_t count) { next_ += count; }

 private:
  static constexpr size_t kFirstLook = 4096;

  static DeltaReader split_off_from(RangeStream& stream) {
    for (size_t size = kFirstLook;; size *= 4) {
      const bool is_all = size >= stream.remaining();
      try {
        const size_t used = DeltaReader(stream.peek(size)).encoded_size();
        if (used < size || is_all) return DeltaReader(stream.take(used));
      } catch (const EndOfBytes&) {
        if (is_all) throw;
      }
    }
  }

  DeltaReader reader_;
  std::array<uint32_t, 256> lengths_{};
  size_t next_ = 0;
  size_t end_ = 0;
};

// In DELTA_BYTE_ARRAY each string starts with a prefix of the one before. DELTA_LENGTH_BYTE_ARRAY
// is the same without prefixes.
class DeltaStringBlocks final : public PlainBlocks {
 public:
  explicit DeltaStringBlocks(const EncodedValues& values)
      : stream_(values.open()),
        prefixes_(values.encoding == Encoding::DeltaBytes ? std::optional<StoredLengths>(stream_)
                                                          : std::nullopt),
        suffixes_(stream_),
        fixed_width_(values.column.physical == PhysicalType::Bytes ? 0 : values.column.width),
        block_bytes_(std::max<size_t>(values.block_bytes, 1)),
        most_(values_in_block(values)) {}

  PlainBlock next(size_t count) override {
    const size_t header = fixed_width_ == 0 ? kLengthBytes : 0;
    Vector<Lengths> lengths(std::min(count, most_));
    const auto [total, stored] = read_lengths(count, header, lengths);
    const Buffer suffixes = stream_.take(stored);
    const Buffer bytes = Buffer::allocate(total);
    const uint8_t* from = suffixes.data();
    const uint8_t* before = last_.data();
    uint8_t* out = bytes.data();
    for (const auto [prefix, suffix] : lengths) {
      store(out, prefix + suffix);
      out += header;
      if (prefix > 0) copy_padded(out, before, prefix);
      copy_padded(out + prefix, from, suffix);
      before = out;
      from += suffix;
      out += prefix + suffix;
    }
    if (prefixes_) last_ = Buffer::copy_of(before, out - before);
    return {bytes, lengths.size()};
  }

 private:
  struct Lengths {
    uint32_t prefix;
    uint32_t suffix;
  };

  // Cuts `lengths` short where the block is full. Returns its size, and that of its suffixes.
  std::pair<size_t, size_t> read_lengths(size_t left, size_t header, Vector<Lengths>& lengths) {
    size_t total = 0;
    size_t stored = 0;
    size_t before = last_.size();
    size_t done = 0;
    bool is_damaged = false;
    while (done < lengths.size() && total < block_bytes_) {
      const std::span<const uint32_t> suffixes = suffixes_.peek(left - done);
      const uint32_t* const prefixes = prefixes_ ? prefixes_->peek(left - done).data() : nullptr;
      Lengths* const out = lengths.data() + done;
      const size_t most = std::min(suffixes.size(), lengths.size() - done);
      size_t count = 0;
      for (; count < most && total < block_bytes_; ++count) {
        const Lengths own{prefixes != nullptr ? prefixes[count] : 0, suffixes[count]};
        const size_t size = size_t{own.prefix} + own.suffix;
        is_damaged |= own.prefix > before || (fixed_width_ > 0 && size != fixed_width_);
        out[count] = own;
        before = size;
        total += header + size;
        stored += own.suffix;
      }
      suffixes_.drop(count);
      if (prefixes_) prefixes_->drop(count);
      done += count;
    }
    if (is_damaged || before > INT32_MAX)
      fail<ComputeError>("a string has a length that it cannot have");
    lengths.resize(done);
    return {total, stored};
  }

  // A short copy may run on into what is written next, or into the buffers' padding.
  static void copy_padded(uint8_t* out, const uint8_t* from, size_t size) {
    using Short = std::array<uint64_t, 4>;
    if (size <= sizeof(Short)) return store(out, load<Short>(from));
    std::memcpy(out, from, size);
  }

  RangeStream stream_;
  std::optional<StoredLengths> prefixes_;
  StoredLengths suffixes_;
  size_t fixed_width_;
  size_t block_bytes_;
  size_t most_;
  Buffer last_ = Buffer::allocate(0);
};

template <typename T>
void interleave_bytes(std::span<const Buffer> planes, size_t count, T* out) {
  std::array<const uint8_t*, sizeof(T)> from{};
  for (size_t byte = 0; byte < sizeof(T); ++byte) from[byte] = planes[byte].data();
  vectorized([=] {
    T* __restrict const to = out;
    for (size_t i = 0; i < count; ++i) {
      T value = 0;
#pragma GCC unroll 8
      for (size_t byte = 0; byte < sizeof(T); ++byte) value |= T{from[byte][i]} << (8 * byte);
      to[i] = value;
    }
  });
}

// BYTE_STREAM_SPLIT stores the first byte of every value, then the second of each, and so on.
class SplitBlocks final : public PlainBlocks {
 public:
  explicit SplitBlocks(const EncodedValues& values) : most_(values_in_block(values)) {
    const size_t width = values.column.width;
    RangeStream first = values.open();
    if (first.remaining() != values.count * width) {
      fail<ComputeError>("{} values of {} bytes are stored in {}", values.count, width,
                         first.remaining());
    }
    const Buffer whole = width > kMostSplitStreams ? first.peek(SIZE_MAX) : Buffer();
    planes_.push_back(std::move(first));
    for (size_t byte = 1; byte < width; ++byte) {
      planes_.push_back(whole ? RangeStream(whole) : values.open());
      planes_.back().drop(byte * values.count);
    }
  }

  PlainBlock next(size_t count) override {
    count = std::min(count, most_);
    std::vector<Buffer> parts;
    parts.reserve(planes_.size());
    for (RangeStream& plane : planes_) parts.push_back(plane.take(count));
    const size_t width = parts.size();
    const Buffer bytes = Buffer::allocate(count * width);
    if (width == sizeof(uint32_t)) {
      interleave_bytes(parts, count, bytes.as<uint32_t>());
    } else if (width == sizeof(uint64_t)) {
      interleave_bytes(parts, count, bytes.as<uint64_t>());
    } else {
      for (size_t byte = 0; byte < width; ++byte) {
        for (size_t i = 0; i < count; ++i) bytes.data()[i * width + byte] = parts[byte].data()[i];
      }
    }
    return {bytes, count};
  }

  bool skip(size_t count) override {
    for (RangeStream& plane : planes_) plane.drop(count);
    return true;
  }

 private:
  std::vector<RangeStream> planes_;
  size_t most_;
};

}  // namespace

void fail_encoding(Encoding encoding) {
  fail<ComputeError>("a page has encoding {}, which its column cannot have",
                     static_cast<int>(encoding));
}

std::unique_ptr<PlainBlocks> plain_blocks(const EncodedValues& values) {
  using enum PhysicalType;
  const PhysicalType physical = values.column.physical;
  switch (values.encoding) {
    case Encoding::Plain:
      if (physical == Bytes) return std::make_unique<StringBlocks>(values);
      if (physical != Boolean) return std::make_unique<FixedBlocks>(values);
      break;
    case Encoding::DeltaIntegers:
      if (physical == Int32) return std::make_unique<DeltaBlocks<uint32_t>>(values);
      if (physical == Int64) return std::make_unique<DeltaBlocks<uint64_t>>(values);
      break;
    case Encoding::DeltaLengths:
    case Encoding::DeltaBytes:
      if (physical == Bytes || physical == FixedBytes)
        return std::make_unique<DeltaStringBlocks>(values);
      break;
    case Encoding::ByteStreamSplit:
      if (physical != Bytes && physical != Boolean) return std::make_unique<SplitBlocks>(values);
      break;
    case Encoding::Alp:
      if (physical == Float || physical == Double) return alp_blocks(values);
      break;
    default: break;
  }
  fail_encoding(values.encoding);
}

}  // namespace frazil::parquet_io

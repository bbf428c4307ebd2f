#include "frazil/io/parquet/delta_reader.h"

#include <algorithm>

#include "frazil/base/check.h"

namespace frazil::parquet_io {
namespace {

constexpr size_t kLargestDeltaBlock = size_t{1} << 30;
// With up to 7 bits before it, a value of this width still fits one load.
constexpr size_t kWidestInOneLoad = 57;

}  // namespace

DeltaReader::DeltaReader(Buffer bytes) : bytes_(std::move(bytes)), reader_(bytes_) {
  const uint64_t block_size = reader_.varint();
  miniblocks_ = reader_.varint();
  unread_ = reader_.varint();
  last_ = reader_.zigzag();
  if (block_size == 0 || block_size > kLargestDeltaBlock || miniblocks_ == 0 ||
      miniblocks_ > block_size || block_size % (8 * miniblocks_) != 0) {
    fail<ComputeError>("a block of {} differences cannot have {} parts", block_size, miniblocks_);
  }
  miniblock_size_ = block_size / miniblocks_;
}

void DeltaReader::next_miniblock() {
  if (widths_.empty()) {
    least_ = reader_.zigzag();
    widths_ = {reader_.take(miniblocks_), miniblocks_};
  }
  width_ = widths_.front();
  widths_ = widths_.subspan(1);
  if (width_ > 64) fail<ComputeError>("differences are {} bits wide", width_);
  next_ = 0;
  end_ = std::min(miniblock_size_, unread_);
  // Some writers leave out the padding of the last miniblock.
  packed_ = reader_.take(std::max(divide_up(end_ * width_, 8),
                                  std::min(miniblock_size_ / 8 * width_, reader_.remaining())));
}

size_t DeltaReader::encoded_size() const {
  DeltaReader walk = *this;
  for (walk.unread_ -= std::min<size_t>(unread_, 1); walk.unread_ > 0; walk.unread_ -= walk.end_) {
    walk.next_miniblock();
  }
  return bytes_.size() - walk.reader_.remaining();
}

template <typename T>
void DeltaReader::read_values(std::span<T> out) {
  if (out.size() > unread_) throw EndOfBytes();
  if (!out.empty() && std::exchange(is_at_first_, false)) {
    out[0] = static_cast<T>(last_);
    out = out.subspan(1);
    --unread_;
  }
  while (!out.empty()) {
    if (next_ == end_) next_miniblock();
    const size_t count = std::min(out.size(), end_ - next_);
    const uint8_t* const packed = packed_;
    const size_t width = width_;
    const uint64_t mask = low_bits(width);
    const uint64_t least = least_;
    uint64_t value = last_;
    const auto add_up = [&]<typename Word>(Word) {
#pragma GCC unroll 4
      for (size_t i = 0, bit = next_ * width; i < count; ++i, bit += width) {
        value += least + (static_cast<uint64_t>(load<Word>(packed + bit / 8) >> (bit % 8)) & mask);
        out[i] = static_cast<T>(value);
      }
    };
    width <= kWidestInOneLoad ? add_up(uint64_t{}) : add_up(uint128_t{});
    last_ = value;
    next_ += count;
    unread_ -= count;
    out = out.subspan(count);
  }
}

void DeltaReader::read(std::span<uint32_t> out) { read_values(out); }
void DeltaReader::read(std::span<uint64_t> out) { read_values(out); }

}  // namespace frazil::parquet_io

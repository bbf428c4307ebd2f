#include "frazil/io/parquet/run_reader.h"

#include "frazil/base/check.h"
#include "frazil/platform/bit_unpacker.h"
#include "frazil/platform/cpu.h"

namespace frazil::parquet_io {
namespace {

constexpr size_t kGroup = kUnpackedGroup;
constexpr size_t kMaxWidth = 32;

}  // namespace

RunReader::RunReader(const Buffer& bytes, size_t width) : bytes_(bytes), width_(width) {
  if (width > kMaxWidth) fail<ComputeError>("dictionary indices are {} bits wide", width);
}

void RunReader::next_run() {
  const uint64_t header = bytes_.varint();
  size_t count = std::min<uint64_t>(header / 2, UINT32_MAX);
  if (header % 2 == 0) {
    packed_ = nullptr;
    repeated_ = load<uint32_t>(bytes_.take(divide_up(width_, 8))) & low_bits(width_);
  } else if (count * width_ <= bytes_.remaining()) {
    packed_ = bytes_.take(count * width_);
    count *= kGroup;
  } else {
    // Some writers leave out the padding of the last group.
    count = bytes_.remaining() * 8 / width_;
    packed_ = bytes_.take(bytes_.remaining());
  }
  run_start_ = run_end_;
  run_end_ += count;
}

template <typename Unpacker>
void RunReader::read_with(size_t first, size_t count, uint32_t* out) {
  // Works on a copy, which stays in registers since no store can alias it.
  RunReader self = *this;
  const size_t width = width_;
  const Unpacker unpacker(width);
  for (const size_t end = first + count; first < end; first = self.run_end_) {
    self.seek(first);
    uint32_t* const stop = out + (std::min(end, self.run_end_) - first);
    if (self.packed_ == nullptr) {
      for (; out < stop; out += kGroup) Unpacker::repeat(self.repeated_, out);
    } else {
      size_t index = first - self.run_start_;
      for (; index % kGroup != 0 && out < stop; ++index)
        *out++ = unpack_one(self.packed_, width, index);
      const uint8_t* group = self.packed_ + index / kGroup * width;
      for (; out < stop; out += kGroup, group += width) unpacker.unpack(group, out);
    }
    out = stop;
  }
  *this = self;
}

void RunReader::read(size_t first, size_t count, uint32_t* out) {
  FRAZIL_CHECK(first >= run_start_);
  with_bit_unpacker(width_, [=, this]<typename Unpacker>(std::type_identity<Unpacker>) {
    read_with<Unpacker>(first, count, out);
  });
}

void RunReader::pick(std::span<const uint32_t> positions, uint32_t shift, uint32_t* out) {
  vectorized([=, this] {
    for (size_t i = 0; i < positions.size(); ++i) {
      const uint32_t position = positions[i] + shift;
      seek(position);
      out[i] = packed_ != nullptr ? unpack_one(packed_, width_, position - run_start_) : repeated_;
    }
  });
}

bool RunReader::starts_with_ones(size_t count) {
  seek(0);
  return packed_ == nullptr && repeated_ == 1 && run_end_ >= count;
}

Bitmap RunReader::read_bits(size_t count) {
  BitmapBuilder bits;
  while (bits.size() < count) {
    seek(bits.size());
    const size_t length = std::min(count, run_end_) - run_start_;
    if (packed_ == nullptr) {
      bits.append_repeated(repeated_ == 1, length);
      continue;
    }
    for (size_t done = 0; done < length; done += 64) {
      bits.append_word(load<uint64_t>(packed_ + done / 8), std::min<size_t>(64, length - done));
    }
  }
  return bits.finish();
}

}  // namespace frazil::parquet_io

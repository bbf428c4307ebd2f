#include "frazil/io/parquet/run_reader.h"

#include <bit>
#include <cstring>

#include "frazil/base/check.h"
#include "frazil/platform/bit_unpacker.h"
#include "frazil/platform/cpu.h"

namespace frazil::parquet_io {
namespace {

constexpr size_t kGroup = kUnpackedGroup;
constexpr size_t kMaxWidth = 32;

// Compares as many packed levels at once as one load is sure to hold.
class LevelMatcher {
 public:
  LevelMatcher(size_t width, uint8_t level) : width_(width), step_(56 / width) {
    for (size_t i = 0; i < step_; ++i) lowest_ |= uint64_t{1} << (i * width);
    pattern_ = lowest_ * level;
  }

  size_t step() const { return step_; }
  // The lowest bit of each of the first `count` levels in `word` that match.
  uint64_t matches(uint64_t word, size_t count) const {
    word ^= pattern_;
    uint64_t differs = word;
    for (size_t shift = 1; shift < width_; ++shift) differs |= word >> shift;
    return ~differs & lowest_ & ((uint64_t{1} << (count * width_)) - 1);
  }

 private:
  size_t width_;
  size_t step_;
  uint64_t lowest_ = 0;
  uint64_t pattern_ = 0;
};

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

// Calls `repeats(position, count, value)` for runs of one value, and `packed(position, count,
// word)` for up to `step` packed ones, until either returns false.
template <typename Repeats, typename Packed>
void RunReader::walk(size_t first, size_t end, size_t step, const Repeats& repeats,
                     const Packed& packed) {
  FRAZIL_CHECK(first >= run_start_);
  RunReader self = *this;  // As in read_with().
  for (bool goes_on = true; goes_on && first < end;) {
    self.seek(first);
    const size_t stop = std::min(end, self.run_end_);
    if (self.packed_ == nullptr) {
      goes_on = repeats(first, stop - first, self.repeated_);
    } else {
      size_t bit = (first - self.run_start_) * self.width_;
      for (; goes_on && first < stop; first += step, bit += step * self.width_) {
        goes_on = packed(first, std::min(step, stop - first),
                         load<uint64_t>(self.packed_ + bit / 8) >> (bit % 8));
      }
    }
    first = stop;
  }
  *this = self;
}

void RunReader::read_bytes(size_t first, size_t count, uint8_t* out) {
  vectorized([=, this] {
    constexpr size_t kShortRun = 32;
    const size_t width = width_;
    const uint64_t fours = low_bits(4 * width);
    const uint64_t twos = low_bits(2 * width) * 0x0000'0001'0000'0001;
    const uint64_t ones = low_bits(width) * 0x0001'0001'0001'0001;
    walk(
        first, first + count, 8,
        [=](size_t position, size_t size, uint32_t level) {
          std::memset(out + (position - first), static_cast<int>(level), kShortRun);
          if (size > kShortRun)
            std::memset(out + (position - first), static_cast<int>(level), size);
          return true;
        },
        [=](size_t position, size_t /*size*/, uint64_t word) {
          // Each step moves the upper half of every group of levels to its own place.
          word = (word & fours) | ((word >> (4 * width)) & fours) << 32;
          word = (word & twos) | ((word >> (2 * width)) & twos) << 16;
          store(out + (position - first), (word & ones) | ((word >> width) & ones) << 8);
          return true;
        });
  });
}

size_t RunReader::count_equal(size_t first, size_t end, uint8_t level) {
  return vectorized([=, this] {
    const LevelMatcher matcher(width_, level);
    size_t found = 0;
    walk(
        first, end, matcher.step(),
        [&](size_t /*position*/, size_t size, uint32_t value) {
          found += value == level ? size : 0;
          return true;
        },
        [&](size_t /*position*/, size_t size, uint64_t word) {
          found += std::popcount(matcher.matches(word, size));
          return true;
        });
    return found;
  });
}

size_t RunReader::find_zero(size_t first, size_t end, size_t skipped) {
  return vectorized([=, this] {
    const LevelMatcher matcher(width_, 0);
    size_t left = skipped;
    size_t found = end;
    walk(
        first, end, matcher.step(),
        [&](size_t position, size_t size, uint32_t value) {
          if (value != 0) return true;
          if (left < size) found = position + left;
          left -= size;
          return found == end;
        },
        [&](size_t position, size_t size, uint64_t word) {
          uint64_t zeros = matcher.matches(word, size);
          if (const auto count = static_cast<size_t>(std::popcount(zeros)); count <= left) {
            left -= count;
            return true;
          }
          for (; left > 0; --left) zeros &= zeros - 1;
          found = position + std::countr_zero(zeros) / width_;
          return false;
        });
    return found;
  });
}

bool RunReader::starts_with_repeats(uint32_t value, size_t count) {
  seek(0);
  return packed_ == nullptr && repeated_ == value && run_end_ >= count;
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

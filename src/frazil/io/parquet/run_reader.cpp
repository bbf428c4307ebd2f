#include "frazil/io/parquet/run_reader.h"

#include "frazil/base/check.h"
#include "frazil/platform/cpu.h"

#if FRAZIL_X86
#include <immintrin.h>
#endif

namespace frazil::parquet_io {
namespace {

constexpr size_t kGroup = 8;
constexpr size_t kMaxWidth = 32;

uint32_t extract(const uint8_t* packed, size_t width, size_t index) {
  const size_t bit = index * width;
  return static_cast<uint32_t>((load<uint64_t>(packed + bit / 8) >> (bit % 8)) &
                               ((uint64_t{1} << width) - 1));
}

// An unpacker writes one group of values at a time.
class PlainUnpacker {
 public:
  explicit PlainUnpacker(size_t width) : width_(width) {}

  void unpack(const uint8_t* group, uint32_t* out) const {
#pragma GCC unroll 8
    for (size_t i = 0; i < kGroup; ++i) out[i] = extract(group, width_, i);
  }
  static void repeat(uint32_t value, uint32_t* out) { std::fill_n(out, kGroup, value); }

 private:
  size_t width_;
};

#if FRAZIL_X86
// NOLINTBEGIN(portability-simd-intrinsics)
// Moves the four bytes that hold each value into its lane, then shifts and masks. A shuffle stays
// within half a register, so each half is loaded from where its own first value starts.
class Avx2Unpacker {
 public:
  static constexpr size_t kMaxWidth = 25;  // With up to 7 bits before it, a value fits a lane.

  FRAZIL_AVX2 explicit Avx2Unpacker(size_t width)
      : upper_half_(width / 2), mask_(_mm256_set1_epi32(static_cast<int>(low_bits(width)))) {
    const auto second = static_cast<int>(width % 2 * 4);
    const __m256i bits =
        _mm256_add_epi32(_mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3),
                                            _mm256_set1_epi32(static_cast<int>(width))),
                         _mm256_setr_epi32(0, 0, 0, 0, second, second, second, second));
    shifts_ = _mm256_and_si256(bits, _mm256_set1_epi32(7));
    shuffle_ = _mm256_add_epi32(
        _mm256_mullo_epi32(_mm256_srli_epi32(bits, 3), _mm256_set1_epi32(0x01010101)),
        _mm256_set1_epi32(0x03020100));
  }

  FRAZIL_AVX2 void unpack(const uint8_t* group, uint32_t* out) const {
    const __m256i bytes = _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(group + upper_half_),
                                              reinterpret_cast<const __m128i*>(group));
    const __m256i values = _mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, shuffle_), shifts_);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), _mm256_and_si256(values, mask_));
  }
  FRAZIL_AVX2 static void repeat(uint32_t value, uint32_t* out) {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out),
                        _mm256_set1_epi32(static_cast<int>(value)));
  }

 private:
  size_t upper_half_;
  __m256i mask_;
  __m256i shifts_;
  __m256i shuffle_;
};
// NOLINTEND(portability-simd-intrinsics)
#endif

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
        *out++ = extract(self.packed_, width, index);
      const uint8_t* group = self.packed_ + index / kGroup * width;
      for (; out < stop; out += kGroup, group += width) unpacker.unpack(group, out);
    }
    out = stop;
  }
  *this = self;
}

void RunReader::read(size_t first, size_t count, uint32_t* out) {
  FRAZIL_CHECK(first >= run_start_);
#if FRAZIL_X86
  if (use_avx2() && width_ <= Avx2Unpacker::kMaxWidth) {
    detail::run_with_avx2([=, this] { read_with<Avx2Unpacker>(first, count, out); });
    return;
  }
#endif
  read_with<PlainUnpacker>(first, count, out);
}

void RunReader::pick(std::span<const uint32_t> positions, uint32_t shift, uint32_t* out) {
  vectorized([=, this] {
    for (size_t i = 0; i < positions.size(); ++i) {
      const uint32_t position = positions[i] + shift;
      seek(position);
      out[i] = packed_ != nullptr ? extract(packed_, width_, position - run_start_) : repeated_;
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

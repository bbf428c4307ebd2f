#include "frazil/io/parquet/level_bits.h"

#include <array>
#include <bit>

#include "frazil/platform/block_comparison.h"
#include "frazil/platform/cpu.h"

namespace frazil::parquet_io {
namespace {

// The last block runs on into the buffer's padding.
Bitmap compare_levels(const Vector<uint8_t>& levels, uint8_t bound, uint64_t flip) {
  std::array<uint8_t, 64> bounds{};
  bounds.fill(bound);
  Vector<uint64_t> words(divide_up(levels.size(), 64));
  size_t w = compare_blocks_with_simd<BlockTest::Less, uint8_t>(
      {levels.data(), false}, {bounds.data(), true}, words.size(), flip, words.data());
  for (; w < words.size(); ++w) {
    uint64_t word = 0;
    for (size_t bit = 0; bit < 64; ++bit) word |= uint64_t{levels[64 * w + bit] < bound} << bit;
    words[w] = word ^ flip;
  }
  return Bitmap(words.release());
}

uint64_t slot_word(const Bitmap& slots, size_t w, size_t count) {
  return (slots ? slots.word(w) : ~uint64_t{0}) & low_bits(count - 64 * w);
}

}  // namespace

Bitmap levels_from(const Vector<uint8_t>& levels, uint8_t least) {
  return compare_levels(levels, least, ~uint64_t{0});
}

Bitmap levels_up_to(const Vector<uint8_t>& levels, uint8_t most) {
  return compare_levels(levels, most + 1, 0);
}

Bitmap validity_at(const Bitmap& valid, const Bitmap& slots, size_t count) {
  const size_t words = divide_up(count, 64);
  size_t first_null = 0;
  while (first_null < words && (slot_word(slots, first_null, count) & ~valid.word(first_null)) == 0)
    ++first_null;
  if (first_null == words) return {};
  if (!slots) return valid;
  return vectorized([&] {
    BitmapBuilder bits;
    for (size_t w = 0; w < words; ++w) {
      const uint64_t present = slot_word(slots, w, count);
      uint64_t word = ~uint64_t{0};
      for (uint64_t nulls = present & ~valid.word(w); nulls != 0; nulls &= nulls - 1) {
        word ^= uint64_t{1} << std::popcount(present & (nulls - 1) & ~nulls);
      }
      if (present != 0) bits.append_word(word, std::popcount(present));
    }
    return bits.finish();
  });
}

Vector<int64_t> offsets_at(const Bitmap& elements, const Bitmap& slots, size_t count) {
  Vector<int64_t> offsets((slots ? slots.count_set(count) : count) + 1);
  vectorized([&] {
    int64_t* out = offsets.data();
    int64_t before = 0;
    for (size_t w = 0; w < divide_up(count, 64); ++w) {
      const uint64_t inner = slot_word(elements, w, count);
      for (uint64_t left = slot_word(slots, w, count); left != 0; left &= left - 1) {
        *out++ = before + std::popcount(inner & (left - 1) & ~left);
      }
      before += std::popcount(inner);
    }
    *out = before;
  });
  return offsets;
}

}  // namespace frazil::parquet_io

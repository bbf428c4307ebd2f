#include "frazil/column/indices.h"

#include <array>
#include <bit>
#include <numeric>

#include "frazil/column/gather.h"
#include "frazil/platform/cpu.h"

namespace frazil {
namespace {

// For each byte, the positions of its set bits.
constexpr auto kBitPositions = [] {
  std::array<std::array<uint32_t, 8>, 256> table{};
  for (size_t byte = 0; byte < 256; ++byte) {
    size_t count = 0;
    for (uint32_t bit = 0; bit < 8; ++bit) {
      if (((byte >> bit) & 1) != 0) table[byte][count++] = bit;
    }
  }
  return table;
}();

// With fewer bits than this in a word, visiting each beats eight table look-ups.
constexpr int kSparseWordBits = 6;

}  // namespace

Indices Indices::range(size_t first, size_t count) {
  Vector<uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), static_cast<uint32_t>(first));
  return rows;
}

Indices Indices::of_set_bits(const Bitmap& bits, size_t length) {
  Vector<uint32_t> rows(bits.count_set(length));
  vectorized([&bits, length, first = rows.data()] {
    using Lanes = uint32_t __attribute__((vector_size(32)));
    uint32_t* out = first;
    for (size_t start = 0; start < length; start += 64) {
      uint64_t word = bits.word(start / 64) & low_bits(length - start);
      auto row = static_cast<uint32_t>(start);
      if (std::popcount(word) < kSparseWordBits) {
        for (; word != 0; word &= word - 1) *out++ = row + std::countr_zero(word);
        continue;
      }
      for (int byte = 0; byte < 8; ++byte, word >>= 8, row += 8) {
        // Writes eight rows whatever the count; the excess lands in the buffer's padding.
        Lanes lanes;
        std::memcpy(&lanes, kBitPositions[word & 0xff].data(), sizeof(lanes));
        lanes += row;
        std::memcpy(out, &lanes, sizeof(lanes));
        out += std::popcount(word & 0xff);
      }
    }
  });
  return rows;
}

Indices Indices::take(const Indices& positions) const {
  Vector<uint32_t> taken(positions.size());
  gather_values(data(), sizeof(uint32_t), positions, taken.data(), size());
  return taken;
}

}  // namespace frazil

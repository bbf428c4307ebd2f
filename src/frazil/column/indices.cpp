#include "frazil/column/indices.h"

#include <array>
#include <bit>
#include <numeric>

#include "frazil/column/gather.h"
#include "frazil/platform/cpu.h"
#include "frazil/platform/selection.h"

namespace frazil {
namespace {

// The bits are kept if at least one in this many is set, so they at most double the memory.
constexpr size_t kSparsestKept = 32;

}  // namespace

Indices Indices::range(size_t first, size_t count) {
  Vector<uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), static_cast<uint32_t>(first));
  return rows;
}

Indices Indices::of_set_bits(const Bitmap& bits, size_t length) {
  const size_t count = bits.count_set(length);
  const size_t word_count = divide_up(length, 64);
  const bool keeps_bits = count > 0 && count * kSparsestKept >= length;
  const size_t row_bytes = count * sizeof(uint32_t);
  const size_t bits_at = round_up(row_bytes, sizeof(uint64_t)) + Buffer::kPadding;
  const Buffer block =
      Buffer::allocate(keeps_bits ? bits_at + word_count * sizeof(uint64_t) : row_bytes);
  Indices rows(block.slice(0, row_bytes));
  auto* out = block.as<uint32_t>();
  if (keeps_bits) {
    auto* words = reinterpret_cast<uint64_t*>(block.data() + bits_at);
    for (size_t w = 0; w < word_count; ++w) words[w] = bits.word(w);
    words[word_count - 1] &= low_bits(length - (word_count - 1) * 64);
    rows.bits_ = words;
    if (list_rows_with_simd({words, length, count}, out) == count) return rows;
  }
  vectorized([&bits, length, out]() {
    uint32_t* next = out;
    for (size_t start = 0; start < length; start += 64) {
      for (uint64_t word = bits.word(start / 64) & low_bits(length - start); word != 0;
           word &= word - 1)
        *next++ = static_cast<uint32_t>(start + std::countr_zero(word));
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

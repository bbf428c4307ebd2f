#include "frazil/column/bitmap.h"

#include <bit>

#include "frazil/platform/cpu.h"

namespace frazil {

Bitmap Bitmap::filled(size_t length, bool value) {
  return from_words(length, [value](size_t) { return value ? ~uint64_t{0} : 0; });
}

size_t Bitmap::count_set(size_t length) const {
  return vectorized([this, length] {
    size_t count = 0;
    for (size_t w = 0; w < length / 64; ++w) count += std::popcount(word(w));
    if (length % 64 != 0) count += std::popcount(word(length / 64) & low_bits(length % 64));
    return count;
  });
}

Buffer Bitmap::aligned(size_t length) const {
  const size_t bytes = divide_up(length, 8);
  if (offset_ % 8 == 0) return buffer_.slice(offset_ / 8, bytes);
  return from_words(length, [this](size_t w) { return word(w); }).buffer().slice(0, bytes);
}

Bitmap intersect(const Bitmap& left, const Bitmap& right, size_t length) {
  if (!left) return right;
  if (!right) return left;
  return Bitmap::from_words(length, [&](size_t w) { return left.word(w) & right.word(w); });
}

Bitmap invert(const Bitmap& bits, size_t length) {
  return Bitmap::from_words(length, [&](size_t w) { return bits ? ~bits.word(w) : 0; });
}

void BitmapBuilder::append_repeated(bool bit, size_t count) {
  for (size_t done = 0; done < count; done += 64) {
    append_word(bit ? ~uint64_t{0} : 0, std::min<size_t>(64, count - done));
  }
}

void BitmapBuilder::append(const Bitmap& bits, size_t count) {
  for (size_t done = 0; done < count; done += 64) {
    append_word(bits ? bits.word(done / 64) : ~uint64_t{0}, std::min<size_t>(64, count - done));
  }
}

Bitmap BitmapBuilder::finish() {
  size_ = 0;
  return Bitmap(words_.release());
}

}  // namespace frazil

// Bits in Arrow's order, for validity and for Boolean values.
//
// A bitmap does not know its length, and bits past the end are arbitrary. Its buffer is always an
// allocated one, never borrowed, so that whole words can be read at the end. As validity, a set
// bit is a value, and an absent bitmap means that no row is null.
#pragma once

#include "frazil/base/export.h"
#include "frazil/base/numbers.h"
#include "frazil/memory/vector.h"

namespace frazil {

class FRAZIL_EXPORT Bitmap {
 public:
  Bitmap() = default;
  explicit Bitmap(Buffer buffer, size_t offset = 0) : buffer_(std::move(buffer)), offset_(offset) {}
  static Bitmap filled(size_t length, bool value);

  // The bitmap whose word `w` is `word_at(w)`.
  template <typename WordAt>
  static Bitmap from_words(size_t length, const WordAt& word_at) {
    Vector<uint64_t> words(divide_up(length, 64));
    for (size_t w = 0; w < words.size(); ++w) words[w] = word_at(w);
    return Bitmap(words.release());
  }

  // The bitmap whose bit `i` is `test(i)`, called in order.
  template <typename Test>
  static Bitmap from_test(size_t length, const Test& test) {
    return from_words(length, [&](size_t w) { return word_of_tests(w * 64, length, test); });
  }

  // Its word for the 64 bits from `first` on.
  template <typename Test>
  static uint64_t word_of_tests(size_t first, size_t length, const Test& test) {
    // A simple test vectorises into bytes, which one multiplication packs by eights.
    uint8_t outcomes[64] = {};
    const size_t count = std::min<size_t>(64, length - first);
    for (size_t i = 0; i < count; ++i) outcomes[i] = static_cast<bool>(test(first + i));
    uint64_t word = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < 64; i += 8)
      word |= load<uint64_t>(outcomes + i) * 0x0102040810204080 >> 56 << i;
    return word;
  }

  explicit operator bool() const { return static_cast<bool>(buffer_); }
  const Buffer& buffer() const { return buffer_; }
  size_t offset() const { return offset_; }

  bool operator[](size_t i) const {
    return ((buffer_.data()[(offset_ + i) / 8] >> ((offset_ + i) % 8)) & 1) != 0;
  }
  // Bits 64w to 64w + 63.
  uint64_t word(size_t w) const {
    const uint8_t* bytes = buffer_.data() + offset_ / 8 + w * 8;
    const size_t shift = offset_ % 8;
    const auto low = load<uint64_t>(bytes);
    return shift == 0 ? low : (low >> shift) | (uint64_t{bytes[8]} << (64 - shift));
  }

  Bitmap slice(size_t offset) const { return *this ? Bitmap(buffer_, offset_ + offset) : Bitmap(); }
  size_t count_set(size_t length) const;
  // The same bits, starting at the first bit of a buffer that holds just them.
  Buffer aligned(size_t length) const;

 private:
  Buffer buffer_;
  size_t offset_ = 0;
};

// The bits set in both, where an absent bitmap is all set.
FRAZIL_EXPORT Bitmap intersect(const Bitmap& left, const Bitmap& right, size_t length);
FRAZIL_EXPORT Bitmap invert(const Bitmap& bits, size_t length);

class FRAZIL_EXPORT BitmapBuilder {
 public:
  size_t size() const { return size_; }
  void push_back(bool bit) { append_word(static_cast<uint64_t>(bit), 1); }
  // The lowest `count` bits of `word`, for 1 to 64.
  void append_word(uint64_t word, size_t count) {
    word &= low_bits(count);
    const size_t used = size_ % 64;
    if (used > 0) words_.back() |= word << used;
    if (used == 0 || used + count > 64) words_.push_back(used == 0 ? word : word >> (64 - used));
    size_ += count;
  }
  void append_repeated(bool bit, size_t count);
  void append(const Bitmap& bits, size_t count);  // An absent bitmap is all set.
  Bitmap finish();

 private:
  Vector<uint64_t> words_;
  size_t size_ = 0;
};

}  // namespace frazil

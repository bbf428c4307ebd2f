// A bounds-checked cursor over bytes from a file, which it does not own.
#pragma once

#include "frazil/base/error.h"
#include "frazil/base/numbers.h"
#include "frazil/memory/buffer.h"

namespace frazil {

// Its own type, so that a caller with only part of the data in hand can fetch more.
class EndOfBytes : public ComputeError {
 public:
  EndOfBytes() : ComputeError("the data ends too early") {}
};

class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(const Buffer& bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  size_t remaining() const { return static_cast<size_t>(end_ - next_); }

  // Advances by `count` bytes, and returns a pointer to the first of them.
  const uint8_t* take(size_t count) {
    if (count > remaining()) throw EndOfBytes();
    return std::exchange(next_, next_ + count);
  }
  uint8_t byte() { return *take(1); }

  // An unsigned integer of `count` bytes, at most 8.
  uint64_t little_endian(size_t count) {
    const uint8_t* bytes = take(count);
    uint64_t value = 0;
    for (size_t i = 0; i < count; ++i) value |= uint64_t{bytes[i]} << (8 * i);
    return value;
  }

  // An unsigned LEB128 integer: seven bits in each byte, lowest first.
  uint64_t varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t next = byte();
      value |= (next & 0x7F) << shift;
      if (next < 0x80) return value;
    }
    throw ComputeError("a number is longer than 64 bits");
  }

  int64_t zigzag() {
    const uint64_t value = varint();
    return static_cast<int64_t>((value >> 1) ^ (0 - (value & 1)));
  }

 private:
  const uint8_t* next_ = nullptr;
  const uint8_t* end_ = nullptr;
};

}  // namespace frazil

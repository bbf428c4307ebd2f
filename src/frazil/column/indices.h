// Shared, immutable row numbers: the rows that a filter kept, or that a join or sort picked.
#pragma once

#include "frazil/base/export.h"
#include "frazil/column/bitmap.h"

namespace frazil {

// The most rows that one contiguous column can address; UINT32_MAX itself stands for "none".
inline constexpr size_t kMaxColumnRows = UINT32_MAX - 1;

class FRAZIL_EXPORT Indices {
 public:
  Indices() = default;
  explicit Indices(Buffer buffer) : buffer_(std::move(buffer)) {}
  Indices(Vector<uint32_t>&& rows) : buffer_(rows.release()) {}  // NOLINT(*-explicit-constructor)

  static Indices range(size_t first, size_t count);
  // The positions of the set bits, ascending.
  static Indices of_set_bits(const Bitmap& bits, size_t length);

  size_t size() const { return buffer_.size() / sizeof(uint32_t); }
  bool empty() const { return buffer_.size() == 0; }
  const uint32_t* data() const { return buffer_.as<uint32_t>(); }
  const uint32_t* begin() const { return data(); }
  const uint32_t* end() const { return data() + size(); }
  uint32_t operator[](size_t i) const { return data()[i]; }
  const Buffer& buffer() const { return buffer_; }

  // The bits that of_set_bits() was given, unless few were set. Values are quicker to pick by
  // these.
  const uint64_t* bits() const { return bits_; }

  Indices slice(size_t offset, size_t count) const {
    if (count == size()) return *this;
    return Indices(buffer_.slice(offset * sizeof(uint32_t), count * sizeof(uint32_t)));
  }
  // Element `i` of the result is `(*this)[positions[i]]`.
  Indices take(const Indices& positions) const;

 private:
  Buffer buffer_;
  const uint64_t* bits_ = nullptr;  // In the buffer's block.
};

}  // namespace frazil

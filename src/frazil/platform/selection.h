// Picks rows by a bitmap, many at a time. Each function returns how many results it gave, which may
// be none, and leaves the later ones to the caller's plain loop.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace frazil {

// Rows that a bitmap marks. Its bits past the last of them are clear.
struct Selection {
  const uint64_t* words;
  size_t end;  // One past the last row.
  size_t count;
};

// Copies the selected values, of `width` bytes each.
size_t select_values_with_simd(const void* values, size_t width, Selection rows, void* out);
// Likewise for the bits from bit `offset` on. It may read and write a word past the ends.
size_t select_bits_with_simd(const uint8_t* bytes, size_t offset, Selection rows, uint64_t* out);
// The numbers of the rows. It may write 64 bytes past them.
size_t list_rows_with_simd(Selection rows, uint32_t* out);

}  // namespace frazil

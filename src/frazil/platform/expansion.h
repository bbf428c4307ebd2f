// Spreads packed values over the rows that a bitmap marks, as a reader of sparse nulls must.
#pragma once

#include <cstdint>
#include <span>

namespace frazil {

// Writes 64 values for each of `words`: the next of `packed` for a set bit, and zero for a clear
// one. It may read 32 bytes past the values that it uses.
void expand_values(const uint32_t* packed, std::span<const uint64_t> words, uint32_t* out);

}  // namespace frazil

// Picks bits from a bitmap by their positions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace frazil {

// Bit `i` of `out`, which starts zeroed, becomes bit `offset + indices[i]` of `bytes`. It may read
// up to three bytes past the end of `bytes`.
void gather_packed_bits(std::span<const uint8_t> bytes, size_t offset,
                        std::span<const uint32_t> indices, uint8_t* out);

}  // namespace frazil

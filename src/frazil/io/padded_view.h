// Makes string views without a branch or a call. The text must lie in a buffer from
// Buffer::allocate, whose padding makes it safe to read past the end.
#pragma once

#include <array>

#include "frazil/column/string_view.h"

namespace frazil {

// As View::of(text, 0, offset). It reads twelve bytes, whatever the size.
inline View padded_view(const char* text, uint32_t size, uint32_t offset) {
  struct Mask {
    uint64_t tail;
    uint32_t prefix;
    uint32_t offset;
  };
  static constexpr auto kMasks = [] {
    std::array<Mask, View::kInlineSize + 2> masks{};
    for (size_t i = 0; i <= View::kInlineSize; ++i) {
      masks[i] = {i > 4 ? low_bits(8 * (i - 4)) : 0, static_cast<uint32_t>(low_bits(8 * i)), 0};
    }
    masks.back() = {0, UINT32_MAX, UINT32_MAX};
    return masks;
  }();
  const Mask& mask = kMasks[std::min<size_t>(size, kMasks.size() - 1)];
  const uint64_t tail = load<uint64_t>(text + 4) & mask.tail;
  return {size, load<uint32_t>(text) & mask.prefix, static_cast<uint32_t>(tail),
          static_cast<uint32_t>(tail >> 32) | (offset & mask.offset)};
}

}  // namespace frazil

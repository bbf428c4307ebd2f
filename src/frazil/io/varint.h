// Writes the integers that ByteReader::varint() reads.
#pragma once

#include <cstdint>

#include "frazil/memory/vector.h"

namespace frazil {

inline void append_varint(Vector<uint8_t>& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<uint8_t>(value | 0x80));
  out.push_back(static_cast<uint8_t>(value));
}

}  // namespace frazil

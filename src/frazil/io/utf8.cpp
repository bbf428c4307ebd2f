#include "frazil/io/utf8.h"

#include "frazil/base/cpu.h"
#include "frazil/base/numbers.h"

namespace frazil {

bool is_ascii(std::string_view bytes) {
  return vectorized([=] {
    uint8_t seen = 0;
#pragma GCC unroll 4
    for (const char byte : bytes) seen |= static_cast<uint8_t>(byte);
    return seen < 0x80;
  });
}

bool is_utf8(std::string_view bytes) {
  constexpr uint64_t kHighBits = 0x8080808080808080;
  const auto* next = reinterpret_cast<const uint8_t*>(bytes.data());
  const uint8_t* const end = next + bytes.size();
  while (next < end) {
    if (end - next >= 8 && (load<uint64_t>(next) & kHighBits) == 0) {
      next += 8;
      continue;
    }
    const uint8_t lead = *next++;
    if (lead < 0x80) continue;
    const int following = 1 + static_cast<int>(lead >= 0xE0) + static_cast<int>(lead >= 0xF0);
    if (lead < 0xC2 || lead > 0xF4 || end - next < following) return false;
    if ((lead == 0xE0 && *next < 0xA0) || (lead == 0xF0 && *next < 0x90)) return false;
    if ((lead == 0xED && *next > 0x9F) || (lead == 0xF4 && *next > 0x8F)) return false;
    for (int i = 0; i < following; ++i) {
      if ((*next++ & 0xC0) != 0x80) return false;
    }
  }
  return true;
}

}  // namespace frazil

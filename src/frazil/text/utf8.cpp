#include "frazil/text/utf8.h"

#include <utf8proc.h>

#include <array>
#include <bit>
#include <utility>

#include "frazil/base/numbers.h"
#include "frazil/platform/cpu.h"

namespace frazil {
namespace {

// Negative for bytes that are not UTF-8.
ptrdiff_t decode(std::string_view text, size_t position, int32_t& code_point) {
  return utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()) + position,
                          static_cast<ptrdiff_t>(text.size() - position), &code_point);
}

struct Flaw {
  size_t position;
  size_t size;  // Zero for none.
};

// By Unicode's rules: no overlong form, no surrogate, nothing above U+10FFFF.
Flaw first_flaw(std::string_view bytes) {
  const auto at = [&](size_t i) { return static_cast<uint8_t>(bytes[i]); };
  for (size_t i = 0; i < bytes.size();) {
    if (i + 8 <= bytes.size() && (load<uint64_t>(&bytes[i]) & kTopBitOfEachByte) == 0) {
      i += 8;
      continue;
    }
    while (i + 1 < bytes.size() && at(i) < 0x80) ++i;
    const size_t start = i;
    const uint8_t lead = at(i++);
    if (lead < 0x80) continue;
    if (lead < 0xC2 || lead > 0xF4) return {start, 1};
    uint8_t lowest = 0x80 + (lead == 0xE0 ? 0x20 : 0) + (lead == 0xF0 ? 0x10 : 0);
    uint8_t highest = 0xBF - (lead == 0xED ? 0x20 : 0) - (lead == 0xF4 ? 0x30 : 0);
    for (const size_t end = start + std::countl_one(lead); i < end; ++i) {
      if (i == bytes.size() || at(i) < std::exchange(lowest, 0x80) ||
          at(i) > std::exchange(highest, 0xBF)) {
        return {start, i - start};
      }
    }
  }
  return {bytes.size(), 0};
}

}  // namespace

bool is_ascii(std::string_view bytes) {
  constexpr size_t kWorthDispatching = 256;
  const auto check = [=] {
    uint64_t seen = 0;
    for (size_t i = 0; i < bytes.size() / 8; ++i) seen |= load<uint64_t>(bytes.data() + 8 * i);
    for (size_t i = bytes.size() / 8 * 8; i < bytes.size(); ++i)
      seen |= static_cast<uint8_t>(bytes[i]);
    return (seen & kTopBitOfEachByte) == 0;
  };
  return bytes.size() < kWorthDispatching ? check() : vectorized(check);
}

bool is_valid_utf8(std::string_view bytes) {
  return is_ascii(bytes) || first_flaw(bytes).size == 0;
}

std::string replace_invalid_utf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const auto [position, size] = first_flaw(bytes);
    text.append(bytes.substr(0, position)).append(size > 0 ? "\xEF\xBF\xBD" : "");
    bytes.remove_prefix(position + size);
  }
  return text;
}

char32_t read_code_point(std::string_view text, size_t& position) {
  int32_t code_point = static_cast<uint8_t>(text[position]);
  const ptrdiff_t size = code_point < 0x80 ? 1 : decode(text, position, code_point);
  position += std::max<ptrdiff_t>(size, 1);
  return size < 0 ? U'\uFFFD' : code_point;
}

char32_t read_code_point_before(std::string_view text, size_t& position) {
  --position;
  while (position > 0 && !starts_code_point(text[position])) --position;
  size_t start = position;
  return read_code_point(text, start);
}

void append_code_point(std::string& out, char32_t code_point) {
  std::array<uint8_t, 4> bytes;
  out.append(reinterpret_cast<const char*>(bytes.data()),
             utf8proc_encode_char(static_cast<int32_t>(code_point), bytes.data()));
}

size_t end_of_grapheme(std::string_view text, size_t start) {
  int32_t state = 0;
  auto previous = static_cast<int32_t>(read_code_point(text, start));
  for (size_t next = start; next < text.size(); start = next) {
    const auto current = static_cast<int32_t>(read_code_point(text, next));
    if (utf8proc_grapheme_break_stateful(previous, current, &state)) break;
    previous = current;
  }
  return start;
}

bool is_white_space(char32_t code_point) {
  if (code_point < 0x80) return code_point == ' ' || (code_point >= '\t' && code_point <= '\r');
  const auto category = utf8proc_category(static_cast<int32_t>(code_point));
  return code_point == 0x85 ||
         (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

}  // namespace frazil

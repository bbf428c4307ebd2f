#include "frazil/base/utf8.h"

#include <utf8proc.h>

#include <array>

#include "frazil/base/numbers.h"

namespace frazil {
namespace {

// Negative for bytes that are not UTF-8.
ptrdiff_t decode(std::string_view text, size_t position, int32_t& code_point) {
  return utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()) + position,
                          static_cast<ptrdiff_t>(text.size() - position), &code_point);
}

}  // namespace

bool is_ascii(std::string_view bytes) {
  uint64_t seen = 0;
  size_t i = 0;
  for (; i + 8 <= bytes.size(); i += 8) seen |= load<uint64_t>(bytes.data() + i);
  for (; i < bytes.size(); ++i) seen |= static_cast<uint8_t>(bytes[i]);
  return (seen & 0x8080808080808080) == 0;
}

bool is_valid_utf8(std::string_view bytes) {
  if (is_ascii(bytes)) return true;
  for (size_t position = 0; position < bytes.size();) {
    int32_t code_point = 0;
    const ptrdiff_t size = decode(bytes, position, code_point);
    if (size < 0) return false;
    position += size;
  }
  return true;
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

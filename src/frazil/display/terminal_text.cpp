#include "frazil/display/terminal_text.h"

#include "frazil/base/check.h"
#include "frazil/display/characters.h"

namespace frazil {
namespace {

bool acts_on_terminal(int32_t code) {
  const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x2028 || code == 0x2029 ||
         reorders;
}

bool is_kept(int32_t code, Newlines newlines) {
  if (code == '\n') return newlines != Newlines::Escape;
  return code == '\t' ? newlines == Newlines::KeepWithTabs : !acts_on_terminal(code);
}

}  // namespace

size_t display_width(std::string_view line) {
  size_t width = 0;
  while (!line.empty()) {
    const Character next = first_character(line);
    width += next.width;
    line.remove_prefix(next.bytes);
  }
  return width;
}

std::string fit_to_width(std::string_view line, size_t width) {
  if (display_width(line) <= width) return std::string(line);
  return width == 0 ? "" : std::string(take_fitting(line, width - 1, false)) + "…";
}

std::string escape_controls(std::string_view text, Newlines newlines) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const Character next = first_character(text);
    if (next.code < 0) {
      shown += "\uFFFD";
    } else if (is_kept(next.code, newlines)) {
      shown += text.substr(0, next.bytes);
    } else if (const size_t known = std::string_view("\n\r\t").find(text[0]); known < 3) {
      shown += {'\\', "nrt"[known]};
    } else {
      shown += fmt::format("\\u{:04x}", next.code);
    }
    text.remove_prefix(next.bytes);
  }
  return shown;
}

}  // namespace frazil

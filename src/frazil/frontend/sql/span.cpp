#include "frazil/frontend/sql/span.h"

#include <algorithm>

#include "frazil/text/utf8.h"

namespace frazil::sql_frontend {
namespace {

// Of a long line, this many bytes are shown on either side of the span's start.
constexpr size_t kMarginBytes = 60;

// Blanks out C0 and C1 control characters, which a terminal would obey.
std::string printable(std::string_view text) {
  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool is_c1 =
        byte == 0xC2 && i + 1 < text.size() && static_cast<unsigned char>(text[i + 1]) < 0xA0;
    shown += is_c1 || byte < 0x20 || byte == 0x7F ? ' ' : text[i];
    i += is_c1 ? 1 : 0;
  }
  return shown;
}

}  // namespace

std::string Span::excerpt() const {
  const std::string_view whole = *text;
  const std::string_view before = whole.substr(0, begin);
  const size_t line_begin = before.rfind('\n') + 1;
  const size_t line_end = std::min(whole.find('\n', begin), whole.size());
  size_t first = begin - std::min(begin - line_begin, kMarginBytes);
  size_t last = std::min(line_end, begin + kMarginBytes);
  while (first < begin && !starts_code_point(whole[first])) ++first;
  while (last < line_end && !starts_code_point(whole[last])) ++last;

  const std::string lead =
      fmt::format("LINE {}: {}{}", std::ranges::count(before, '\n') + 1,
                  first > line_begin ? "..." : "", printable(before.substr(first)));
  const size_t width = count_code_points(whole.substr(begin, std::min(end, last) - begin));
  return fmt::format("{}{}{}\n{}{}", lead, printable(whole.substr(begin, last - begin)),
                     last < line_end ? "..." : "", std::string(count_code_points(lead), ' '),
                     std::string(std::max<size_t>(width, 1), '^'));
}

}  // namespace frazil::sql_frontend

#include "frazil/frontend/sql/like_pattern.h"

#include <vector>

#include "frazil/base/check.h"

namespace frazil::sql_frontend {
namespace {

struct PatternByte {
  char byte;
  bool is_wildcard;

  bool is_any_text() const { return is_wildcard && byte == '%'; }
};

std::vector<PatternByte> unescaped(std::string_view pattern, std::string_view escape) {
  std::vector<PatternByte> bytes;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const bool is_escaped = !escape.empty() && pattern.substr(at).starts_with(escape);
    if (is_escaped) at += escape.size();
    if (at == pattern.size())
      fail<SQLSyntaxError>("a LIKE pattern cannot end with its escape character");
    bytes.push_back({pattern[at], !is_escaped && (pattern[at] == '%' || pattern[at] == '_')});
  }
  return bytes;
}

}  // namespace

std::string like_to_regex(std::string_view pattern, std::string_view escape, bool ignores_case) {
  constexpr std::string_view kSpecial = "\\.+*?()|[]{}^$";
  std::string regex = ignores_case ? "(?is)^" : "(?s)^";
  for (const auto [byte, is_wildcard] : unescaped(pattern, escape)) {
    if (is_wildcard) {
      regex += byte == '%' ? ".*" : ".";
      continue;
    }
    if (kSpecial.find(byte) != std::string_view::npos) regex += '\\';
    regex += byte;
  }
  return regex + '$';
}

std::optional<PlainPattern> plain_pattern(std::string_view pattern, std::string_view escape) {
  const std::vector<PatternByte> bytes = unescaped(pattern, escape);
  size_t first = 0;
  size_t end = bytes.size();
  while (first < end && bytes[first].is_any_text()) ++first;
  while (first < end && bytes[end - 1].is_any_text()) --end;
  PlainPattern plain{"", first > 0, end < bytes.size()};
  for (size_t i = first; i < end; ++i) {
    if (bytes[i].is_wildcard) return std::nullopt;
    plain.text += bytes[i].byte;
  }
  return plain;
}

}  // namespace frazil::sql_frontend

#include "frazil/frontend/sql/like_pattern.h"

#include <vector>

#include "frazil/base/check.h"

namespace frazil::sql_frontend {
namespace {

struct PatternByte {
  char byte;
  bool is_wildcard;
  bool is_escaped;

  bool is_any_text() const { return is_wildcard && byte == '%'; }
};

std::vector<PatternByte> unescaped(std::string_view pattern, std::string_view escape) {
  std::vector<PatternByte> bytes;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const bool is_escaped = !escape.empty() && pattern.substr(at).starts_with(escape);
    if (is_escaped) at += escape.size();
    if (at == pattern.size())
      fail<SQLSyntaxError>("a LIKE pattern cannot end with its escape character");
    bytes.push_back(
        {pattern[at], !is_escaped && (pattern[at] == '%' || pattern[at] == '_'), is_escaped});
  }
  return bytes;
}

void append_plain(std::string& regex, char byte) {
  if (std::string_view("\\.+*?()|[]{}^$-").find(byte) != std::string_view::npos) regex += '\\';
  regex += byte;
}

}  // namespace

std::string like_to_regex(std::string_view pattern, std::string_view escape, bool ignores_case) {
  // An open end needs no anchor, and `a.*b` without anchors is found by searching for its parts.
  const std::vector<PatternByte> bytes = unescaped(pattern, escape);
  auto first = bytes.begin();
  auto last = bytes.end();
  while (first != last && first->is_any_text()) ++first;
  while (first != last && (last - 1)->is_any_text()) --last;
  std::string regex = ignores_case ? "(?is)" : "(?s)";
  if (first == bytes.begin()) regex += '^';
  for (auto one = first; one != last; ++one) {
    if (one->is_wildcard) {
      regex += one->byte == '%' ? ".*" : ".";
    } else {
      append_plain(regex, one->byte);
    }
  }
  return last == bytes.end() ? regex + '$' : regex;
}

std::string similar_to_regex(std::string_view pattern, std::string_view escape) {
  std::string regex = "(?s)^(?:";
  size_t open_brackets = 0;
  for (const auto [byte, is_wildcard, is_escaped] : unescaped(pattern, escape)) {
    if (is_escaped && std::string_view("dDsSwW").find(byte) != std::string_view::npos) {
      (regex += '\\') += byte;
    } else if (is_escaped || byte == '\\' ||
               (open_brackets == 0 && (byte == '.' || byte == '^' || byte == '$'))) {
      append_plain(regex, byte);
    } else if (is_wildcard && open_brackets == 0) {
      regex += byte == '%' ? ".*" : ".";
    } else {
      if (byte == '[') ++open_brackets;
      if (byte == ']' && open_brackets > 0) --open_brackets;
      regex += byte;
    }
  }
  return regex + ")$";
}

std::string glob_to_regex(std::string_view pattern) {
  std::string regex = "(?s)^";
  for (size_t at = 0; at < pattern.size(); ++at) {
    const char byte = pattern[at];
    const size_t first = at + (pattern.substr(at).starts_with("[!") ? 2 : 1);
    if (const size_t end = byte == '[' ? pattern.find(']', first + 1) : std::string_view::npos;
        end != std::string_view::npos) {
      regex += first > at + 1 ? "[^" : "[";
      for (size_t i = first; i < end; ++i)
        pattern[i] == '-' ? void(regex += '-') : append_plain(regex, pattern[i]);
      regex += ']';
      at = end;
    } else if (byte == '*' || byte == '?') {
      regex += byte == '*' ? ".*" : ".";
    } else {
      append_plain(regex, byte == '\\' && at + 1 < pattern.size() ? pattern[++at] : byte);
    }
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

#include "frazil/text/json_parser.h"

#include <charconv>

#include "frazil/base/numbers.h"
#include "frazil/text/utf8.h"

namespace frazil::json {
namespace {

using Kind = Value::Kind;

bool read_code_unit(std::string_view text, uint32_t& unit) {
  return text.size() >= 6 && text.starts_with("\\u") &&
         std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr == text.data() + 6;
}

// Most keys are covered by a few words, which spares a call.
bool has_bytes_of(const char* at, std::string_view key) {
  if (key.size() < 8) return std::equal(key.begin(), key.end(), at, std::equal_to());
  const size_t last = key.size() - 8;
  uint64_t differences = load<uint64_t>(at + last) ^ load<uint64_t>(key.data() + last);
  for (size_t i = 0; i < last; i += 8)
    differences |= load<uint64_t>(at + i) ^ load<uint64_t>(key.data() + i);
  return differences == 0;
}

}  // namespace

const char* Parser::fail_at(const char* at, Fault fault) {
  fault_ = fault;
  fault_offset_ = std::min(at, text_.end()) - text_.begin();
  return nullptr;
}

inline const char* Parser::skip_space(const char* at) const {
  while (static_cast<uint8_t>(*at) <= ' ' && at < text_.end() &&
         (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r')) {
    ++at;
  }
  return at;
}

inline const char* Parser::skip_digits(const char* at) const {
  // A word at a time, since numbers differ in length and a branch for each digit would often miss.
  for (size_t count = 8; count == 8 && at < text_.end(); at += count) {
    const uint64_t word = load<uint64_t>(at) ^ 0x3030303030303030;
    count = std::countr_zero((word | (word + 0x7676767676767676)) & 0x8080808080808080) / 8;
  }
  return std::min(at, text_.end());
}

inline const char* Parser::take_number(const char* at) {
  const char* const begin = at;
  at += *at == '-' ? 1 : 0;
  const char* end = peek(at) == '0' ? at + 1 : skip_digits(at);
  const char* const whole_end = end;
  if (end > at && peek(end) == '.') end = skip_digits(at = end + 1);
  if (end > at && (peek(end) | 0x20) == 'e') {
    at = end + (peek(end + 1) == '-' || peek(end + 1) == '+' ? 2 : 1);
    end = skip_digits(at);
  }
  if (end == at) return fail_at(at);
  values_.push_back({{begin, end}, 1, end == whole_end ? Kind::Integer : Kind::Float});
  return end;
}

const char* Parser::take_word(const char* at, std::string_view word, Kind kind) {
  if (!std::string_view(at, text_.end()).starts_with(word)) return fail_at(at);
  values_.push_back({{at, word.size()}, 1, kind});
  return at + word.size();
}

inline const char* Parser::take_string(const char* at) {
  const char* const end = scanner_.find_special(at + 1, text_.end());
  if (peek(end) != '"') return take_escaped_string(at + 1, end);
  values_.push_back({{at + 1, end}, 1, Kind::String});
  return end + 1;
}

const char* Parser::take_escaped_string(const char* begin, const char* at) {
  // Unescaping only shortens, so this is room for all the strings, and none moves.
  unescaped_.reserve(text_.size());
  char* const first = unescaped_.end();
  char* out = first;
  for (;; at = scanner_.find_special(begin, text_.end())) {
    if (peek(at) != '"' && peek(at) != '\\') return fail_at(at);
    out = std::copy(begin, at, out);
    if (*at == '"') break;
    begin = take_escape(at, out);
    if (begin == nullptr) return nullptr;
  }
  unescaped_.resize(out - unescaped_.data());
  values_.push_back({{first, out}, 1, Kind::String});
  return at + 1;
}

const char* Parser::take_escape(const char* at, char*& out) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  if (const size_t known = kLetters.find(peek(at + 1)); known < kLetters.size()) {
    *out++ = kMeanings[known];
    return at + 2;
  }
  uint32_t code_point = 0;
  if (!read_code_unit({at, text_.end()}, code_point)) return fail_at(at);
  at += 6;
  if (code_point >> 11 == 0xD800 >> 11) {
    uint32_t low = 0;
    if (code_point < 0xDC00 && read_code_unit({at, text_.end()}, low) &&
        low >> 10 == 0xDC00 >> 10) {
      code_point = 0x10000 + ((code_point & 0x3FF) << 10 | (low & 0x3FF));
      at += 6;
    } else {
      code_point = 0xFFFD;  // JSON allows half a surrogate pair, which UTF-8 cannot hold.
    }
  }
  std::string bytes;
  append_code_point(bytes, code_point);
  out += bytes.copy(out, bytes.size());
  return at;
}

inline const char* Parser::take_value(const char* at, size_t depth) {
  switch (peek(at)) {
    case '"': return take_string(at);
    case '{':
    case '[': return take_items(at, depth + 1);
    case 't': return take_word(at, "true", Kind::Boolean);
    case 'f': return take_word(at, "false", Kind::Boolean);
    case 'n': return take_word(at, "null", Kind::Null);
    case '\0': return fail_at(at);
    default: return take_number(at);
  }
}

[[gnu::flatten]] const char* Parser::take_items(const char* at, size_t depth) {
  if (depth > kMaxNesting) return fail_at(at, Fault::Depth);
  const bool is_object = *at == '{';
  const char closing = is_object ? '}' : ']';
  const size_t index = values_.size();
  values_.push_back({{}, 1, is_object ? Kind::Object : Kind::Array});
  at = skip_space(at + 1);
  if (peek(at) == closing) return at + 1;
  for (;; at = skip_space(at + 1)) {
    if (is_object) {
      at = peek(at) == '"' ? take_string(at) : fail_at(at);
      if (at == nullptr) return nullptr;
      at = skip_space(at);
      if (peek(at) != ':') return fail_at(at);
      at = skip_space(at + 1);
    }
    at = take_value(at, depth);
    if (at == nullptr) return nullptr;
    at = skip_space(at);
    if (peek(at) != ',') break;
  }
  values_[index].extent = static_cast<uint32_t>(values_.size() - index);
  return peek(at) == closing ? at + 1 : fail_at(at);
}

[[gnu::flatten]] bool Parser::parse_values(std::string_view text,
                                           std::span<const std::string> keys) {
  text_ = text;
  values_.clear();
  unescaped_.clear();
  const char* at = text.begin();
  char before = '{';
  for (const std::string& key : keys) {
    if (peek(at) != std::exchange(before, ',')) return false;
    at = skip_space(at + 1);
    if (static_cast<size_t>(text.end() - at) <= key.size() || !has_bytes_of(at, key) ||
        at[key.size()] != ':') {
      return false;
    }
    at = take_value(skip_space(at + key.size() + 1), 1);
    if (at == nullptr) return false;
  }
  return !keys.empty() && peek(at) == '}' && at + 1 == text.end() && is_valid_utf8(text);
}

Parser::Fault Parser::parse(std::string_view text) {
  text_ = text;
  values_.clear();
  unescaped_.clear();
  fault_ = Fault::None;
  if (!is_valid_utf8(text)) return Fault::Encoding;
  const char* const end = take_value(skip_space(text.begin()), 0);
  if (end != nullptr && skip_space(end) != text.end()) fail_at(end);
  return fault_;
}

}  // namespace frazil::json

#include "frazil/io/json/records.h"

#include <algorithm>

namespace frazil::json {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kCutShort = "the array is cut short";

}  // namespace

std::optional<std::string_view> Records::next() {
  if (framing_ == Framing::Lines) return next_line();
  return framing_ == Framing::Array ? next_element() : next_object();
}

size_t Records::skip_space(size_t from) const {
  return std::min(text_.find_first_not_of(" \t\r\n", from), text_.size());
}

std::optional<std::string_view> Records::next_line() {
  const size_t begin = skip_space(position_);
  if (begin == text_.size()) return std::nullopt;
  if (next_feed_ <= begin) next_feed_ = text_.find('\n', begin);
  const size_t end = std::min(text_.substr(0, next_feed_).find('\r', begin), next_feed_);
  if (end == kNone && extent_ == Extent::Start) return std::nullopt;
  position_ = std::min(end, text_.size());
  return text_.substr(begin, position_ - begin);
}

// After the bracket that closes the value's first, or else at the first "," or "]" outside a
// string.
size_t Records::end_of_value(size_t from) const {
  size_t depth = 0;
  for (size_t i = from; i < text_.size(); ++i) {
    const char character = text_[i];
    if (character == '"') {
      for (++i; i < text_.size() && text_[i] != '"'; ++i) i += text_[i] == '\\' ? 1 : 0;
    } else if (character == '{' || character == '[') {
      ++depth;
    } else if (depth == 0 && (character == ',' || character == ']')) {
      return i;
    } else if (depth > 0 && (character == '}' || character == ']') && --depth == 0) {
      return i + 1;
    }
  }
  return kNone;
}

std::optional<std::string_view> Records::next_element() {
  const size_t mark = skip_space(position_);
  if (mark == text_.size()) {
    if (extent_ == Extent::Last) fault_ = kCutShort;
    return std::nullopt;
  }
  const size_t begin = skip_space(mark + 1);
  const bool is_opening = text_[mark] == '[' && position_ == 0;
  const size_t closing = is_opening ? begin : mark;
  if (text_.substr(closing).starts_with(']')) {
    if (skip_space(closing + 1) < text_.size()) fault_ = "text follows the end of the array";
    return std::nullopt;
  }
  if (!is_opening && text_[mark] != ',') {
    fault_ = "a comma is missing";
    return std::nullopt;
  }
  if (text_.substr(begin).starts_with(']')) {
    fault_ = "a comma follows the last element";
    return std::nullopt;
  }
  const size_t end = end_of_value(begin);
  // Leaving something after each cut lets the last block see whether the array was closed.
  if (extent_ == Extent::Start && end >= text_.size()) return std::nullopt;
  if (end == kNone && extent_ == Extent::Last) {
    fault_ = kCutShort;
    return std::nullopt;
  }
  position_ = std::min(end, text_.size());
  return text_.substr(begin, position_ - begin);
}

std::optional<std::string_view> Records::next_object() {
  const size_t begin = skip_space(position_);
  const size_t end = end_of_value(begin);
  if (begin == text_.size() || (end == kNone && extent_ == Extent::Start)) return std::nullopt;
  position_ = std::clamp(end, begin + 1, text_.size());
  return text_.substr(begin, position_ - begin);
}

size_t whole_records(Framing framing, std::string_view text) {
  if (framing == Framing::Lines) {
    // A last CR may be half of a line end.
    return text.substr(0, text.size() - (text.ends_with('\r') ? 1 : 0)).find_last_of("\r\n") + 1;
  }
  Records records(framing, text, Records::Extent::Start);
  while (records.next()) continue;
  // The block includes the malformed text, so that its reader reports the error.
  return records.fault().empty() ? records.position() : text.size();
}

}  // namespace frazil::json

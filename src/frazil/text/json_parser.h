// Parses one JSON text (RFC 8259) into a flat list of values. Numbers stay text until a column
// wants them, so they may have any length.
//
// It is not simdjson for two reasons. Arrow's Parquet library exports a copy of that, whose
// functions the loader mixes with those of Debian's, and Debian has no static library to hide. And
// it is not faster throughout: filling this list, On-Demand 3.0 with AVX2 ran at 0.9 of this
// parser's speed on TPC-H's flat records, and at 1.35 on nested ones with long strings.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "frazil/memory/vector.h"
#include "frazil/platform/json_string_scanner.h"

namespace frazil::json {

inline constexpr size_t kMaxNesting = 100;

// An array is followed by its items, and an object by each key and its value.
struct Value {
  enum class Kind : uint8_t { Null, Boolean, Integer, Float, String, Array, Object };

  const Value* first() const { return this + 1; }
  const Value* next() const { return this + extent; }  // After all that it holds.
  // Of an array's items, or of an object's keys and values.
  size_t count() const {
    size_t items = 0;
    for (const Value* item = first(); item != next(); item = item->next()) ++items;
    return items;
  }
  bool is_number() const { return kind == Kind::Integer || kind == Kind::Float; }

  std::string_view text;  // Unescaped, in an allocated buffer. Empty for arrays and objects.
  uint32_t extent;
  Kind kind;
};

// Not thread-safe.
class Parser {
 public:
  enum class Fault : uint8_t { None, Syntax, Encoding, Depth };

  // `text` lies in an allocated buffer. The values last until the next call.
  Fault parse(std::string_view text);
  // For text that lies anywhere.
  Fault parse_copy(std::string_view text) {
    copy_.clear();
    copy_.append(text);
    return parse({copy_.data(), copy_.size()});
  }
  // For an object that has just these keys, each spelled as given with its quotes, in this order.
  // If so, its values follow each other from root() on. A file of such reads a quarter faster.
  bool parse_values(std::string_view text, std::span<const std::string> keys);
  const Value& root() const { return values_[0]; }
  size_t fault_offset() const { return fault_offset_; }

 private:
  // These return where they end, or null for a fault.
  const char* take_value(const char* at, size_t depth);
  const char* take_items(const char* at, size_t depth);
  const char* take_string(const char* at);
  const char* take_escaped_string(const char* begin, const char* at);
  const char* take_escape(const char* at, char*& out);
  const char* take_number(const char* at);
  const char* take_word(const char* at, std::string_view word, Value::Kind kind);
  const char* skip_space(const char* at) const;
  const char* skip_digits(const char* at) const;
  const char* fail_at(const char* at, Fault fault = Fault::Syntax);
  char peek(const char* at) const { return at < text_.end() ? *at : '\0'; }

  JsonStringScanner scanner_;
  std::string_view text_;
  Vector<Value> values_;
  Vector<char> unescaped_;
  Vector<char> copy_{0};
  Fault fault_ = Fault::None;
  size_t fault_offset_ = 0;
};

}  // namespace frazil::json

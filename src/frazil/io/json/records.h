// Finds the records of JSON text, without parsing them.
#pragma once

#include <optional>
#include <string_view>

namespace frazil::json {

enum class Framing : uint8_t {
  Lines,    // A record on each line.
  Array,    // The elements of one array. A text starts at the "[" or "," before one.
  Objects,  // Objects one after another, over any number of lines.
};

class Records {
 public:
  // Start: more text follows, so the last record may be incomplete. Whole: the text holds complete
  // records. Last: it does, and it ends the file.
  enum class Extent : uint8_t { Start, Whole, Last };

  Records(Framing framing, std::string_view text, Extent extent)
      : framing_(framing), text_(text), extent_(extent) {}

  std::optional<std::string_view> next();
  // Where the records so far end.
  size_t position() const { return position_; }
  // The syntax error at position(), if next() found one.
  std::string_view fault() const { return fault_; }

 private:
  std::optional<std::string_view> next_line();
  std::optional<std::string_view> next_element();
  std::optional<std::string_view> next_object();
  size_t skip_space(size_t from) const;
  size_t end_of_value(size_t from) const;

  Framing framing_;
  std::string_view text_;
  Extent extent_;
  size_t position_ = 0;
  size_t next_feed_ = 0;
  std::string_view fault_;
};

// The length of the complete records at the start of `text`, after which more text follows.
size_t whole_records(Framing framing, std::string_view text);

}  // namespace frazil::json

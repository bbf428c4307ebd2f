// Finds where the records and fields of CSV text end, 64 bytes at a time. The one parser, which
// reading, counting, cutting into blocks and inference all use.
//
// A quote opens a quoted field only at the start of a field; elsewhere it is text. Every text must
// start at a record, and lie in a padded buffer from Buffer::allocate.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frazil/memory/vector.h"

namespace frazil::csv {

struct Syntax {
  char separator = ',';  // Its last byte, if it has several.
  std::optional<char> quote = '"';
  std::optional<char> line_end = {};  // By default LF, CR or both.
  std::string comment_prefix = {};
  bool skips_space = false;  // After a separator.
  bool skips_blank_lines = false;
  std::string separator_start = {};  // Its other bytes.
  std::optional<char> escape = {};
  bool escapes_only_in_quotes = false;

  std::string separator_text() const { return separator_start + separator; }
};

struct Record {
  uint32_t begin;
  uint32_t first;  // Its first field, in Records::ends.
  uint32_t count;
};

struct Records {
  Vector<Record> rows;
  Vector<uint32_t> ends;
  uint32_t separator_start = 0;  // A separator starts this far before its place in `ends`.
  bool has_quotes = false;
  // Whether a quoted field holds a quote, or goes on after its closing one.
  bool has_inner_quotes = false;
  bool ends_in_open_quote = false;

  uint32_t begin_of(const Record& row, size_t field) const {
    return field == 0 ? row.begin : ends[row.first + field - 1] + 1;
  }
  uint32_t end_of(const Record& row, size_t field) const {
    return ends[row.first + field] - (field + 1 < row.count ? separator_start : 0);
  }
  std::string_view text_of(const Record& row, std::string_view text) const {
    return text.substr(row.begin, end_of(row, row.count - 1) - row.begin);
  }
};

// Replaces `out` with up to `limit` records from `from` on, and returns where the next starts.
// Unless `is_whole`, more text follows, so an incomplete last record is left out.
size_t split_records(const Syntax& syntax, std::string_view text, size_t from, bool is_whole,
                     size_t limit, Records& out);

// The length of the complete records at the start of `text`, after which more text follows.
size_t whole_records(const Syntax& syntax, std::string_view text);

// The contents of a field, without its quotes and escapes. None if its closing quote is missing, or
// text follows that.
std::optional<std::string> decode_field(std::string_view field, const Syntax& syntax);

// A decoded field. It is slow to make, so only dialect detection and inference use it.
struct Field {
  std::string text;
  bool is_quoted = false;
  bool follows_space = false;  // Whether a space before it was skipped.
  bool is_misquoted = false;   // Whether its closing quote is missing, or not its end.
};
// It stops just past the limit on a file's columns.
std::vector<Field> fields_of(const Syntax& syntax, std::string_view text, const Records& records,
                             const Record& row);

}  // namespace frazil::csv

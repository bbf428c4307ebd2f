// A trial parse of a CSV file's first lines with one candidate syntax. Dialect detection compares
// such trials.
#pragma once

#include <span>

#include "frazil/io/csv/records.h"

namespace frazil::csv {

using Fields = std::vector<Field>;

// A number, Boolean or date in any usual spelling.
bool is_value(std::string_view cell);
// Whether it is text that is neither a value nor a usual spelling of null.
bool is_word(const Field& field);
// Whether a column has values, and no words, in these rows.
bool holds_values(std::span<const Fields> rows, size_t column);

// Lines without any value are left out, and the others are numbered from 0.
class Reading {
 public:
  // `text` lies in a padded buffer. `is_whole` says that it reaches the end of the file.
  Reading(const Syntax& syntax, std::string_view text, size_t from, bool is_whole);

  const Syntax& syntax() const { return syntax_; }
  std::span<const Fields> lines() const { return lines_; }
  size_t begin_of(size_t line) const { return notes_[line].begin; }
  size_t width() const { return width_; }  // The commonest field count above one.
  size_t lines_of_that_width() const { return agreeing_; }
  size_t first_width() const { return lines_.empty() ? 0 : lines_[0].size(); }
  // Whether lines of nothing but separators come first.
  bool starts_with_padding() const { return starts_with_padding_; }
  bool first_line_ends_with_return() const { return first_line_ends_with_return_; }

  // Whether no line would be an error, with the first as the header.
  bool reads_as_it_stands() const;
  // Whether the lines from `header` on are a table, with a few bad ones at most.
  bool is_table_from(size_t header) const;
  // The number of lines that are not as wide as the header.
  size_t ragged_lines(size_t header) const;
  // The number of fields with a quote that neither encloses the field nor is escaped.
  size_t loose_quotes() const;
  bool has_misquoted_fields() const;
  bool has_value_column() const;
  // Whether each unquoted comma below the header is in a number or, if allowed, before a space.
  bool explains_commas(size_t header, bool allows_phrases) const;
  bool has_space_after_each_separator(size_t header) const;

  // The first line that is as wide and as full as a table's header, if others come before it.
  std::optional<size_t> header_candidate() const;
  // Whether the lines above `header` are titles, rather than a short header and sparse rows.
  bool are_titles(size_t header, bool truncates) const;
  // Whether they are titles, rather than the first cells of a single column that contains the
  // separator.
  bool are_titles_rather_than_cells(size_t header) const;
  // The number of columns with a name at `header` and values below. Zero if that line has a value.
  size_t named_value_columns(size_t header) const;

 private:
  struct LineNotes {
    size_t begin;
    size_t filled;  // Up to the last field that is not padding.
    bool follows_blank;
  };

  bool is_set_apart(size_t header) const;
  bool starts_with_phrase() const;
  bool has_own_names(size_t header) const;

  Syntax syntax_;
  std::vector<Fields> lines_;
  std::vector<LineNotes> notes_;
  size_t width_ = 1;
  size_t agreeing_ = 0;
  bool starts_with_padding_ = false;
  bool first_line_ends_with_return_ = false;
};

}  // namespace frazil::csv

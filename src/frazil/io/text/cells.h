// From pieces of text to a column of values.
#pragma once

#include <optional>

#include "frazil/column/column.h"
#include "frazil/io/text/temporal_text.h"

namespace frazil {

// A piece of a text. That lies in an allocated buffer, so that whole words can be read at its end.
struct Cell {
  static constexpr uint32_t kNull = UINT32_MAX;

  uint32_t begin;
  uint32_t size;  // Or kNull.
};

struct NumberStyle {
  char point = '.';
  std::optional<char> thousands = {};
};

// How one column spells its values.
struct CellStyle {
  NumberStyle numbers = {};
  DateOrder dates = DateOrder::Unknown;
  // Whether the type is a guess from other cells. One that it would change then fails.
  bool is_guessed = false;
  bool keeps_leading_zeros = true;  // Whether dropping those counts as a change.
};

struct ParsedCells {
  Column values;                   // Flat.
  std::vector<uint32_t> failures;  // The rows, ascending, that spell no value. They are null.
};

bool can_parse_cells(const DataType& type);

// Unless the type is one of text, spaces around a value do not count, and an empty cell is null.
// The result does not refer to `text`.
ParsedCells parse_cells(const char* text, std::span<const Cell> cells, const DataType& type,
                        const CellStyle& style);
// The same for a flat String column.
ParsedCells parse_strings(const Column& strings, const DataType& type, const CellStyle& style);

// A number with "." for its point and nothing between its thousands; none if it breaks the style.
std::optional<std::string> in_plain_style(std::string_view number, NumberStyle style);

// Of a number with a sign or without.
bool has_leading_zero(std::string_view number);

std::optional<bool> parse_boolean(std::string_view text);
std::string_view trim_spaces(std::string_view text);

}  // namespace frazil

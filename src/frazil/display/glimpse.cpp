#include "frazil/display/glimpse.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/display/terminal_text.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

// The ellipsis counts as one of the characters. Below that, the limit counts from the name's end.
std::string shortened_name(const std::string& name, int64_t max_length) {
  const auto length = static_cast<int64_t>(count_code_points(name));
  if (length <= max_length) return name;
  const int64_t kept =
      max_length > 0 ? max_length - 1 : std::max<int64_t>(length + max_length, 1) - 1;
  return name.substr(0, skip_code_points(name, 0, static_cast<size_t>(kept))) + "…";
}

}  // namespace

Glimpse::Glimpse(const Table& first_rows, size_t height, int64_t max_name_length,
                 const std::function<TextCells(const PiecedColumn&)>& spell)
    : height_(height) {
  for (size_t i = 0; i < first_rows.width(); ++i) {
    const Field& field = first_rows.schema()[i];
    lines_.push_back({shortened_name(field.name, max_name_length), field.type.short_name(),
                      spell(first_rows.column(i))});
  }
}

std::string Glimpse::to_string() const {
  const auto width_of = [](const Line& line) {
    return count_code_points(escape_controls(line.name, Newlines::KeepWithTabs));
  };
  size_t name_width = 0;
  size_t type_width = 0;
  for (const Line& line : lines_) {
    name_width = std::max(name_width, width_of(line));
    type_width = std::max(type_width, count_code_points(line.type));
  }
  std::string text = fmt::format("Rows: {}\nColumns: {}\n", height_, lines_.size());
  for (const Line& line : lines_) {
    // Names are aligned left, and types right.
    const size_t gap = name_width - width_of(line) + type_width - count_code_points(line.type);
    text += fmt::format("$ {}{} <{}> ", line.name, std::string(gap, ' '), line.type);
    for (size_t i = 0; i < line.values.size(); ++i) {
      text += (i > 0 ? ", " : "") + line.values[i].value_or("null");
    }
    text += '\n';
  }
  return escape_controls(text, Newlines::KeepWithTabs);
}

Table Glimpse::to_table() const {
  ColumnBuilder names(String);
  ColumnBuilder types(String);
  ColumnBuilder values(List(String));
  for (const Line& line : lines_) {
    names.append_string(line.name);
    types.append_string(line.type);
    for (const auto& value : line.values) {
      value ? values.elements().append_string(*value) : values.elements().append_nulls();
    }
    values.close_nested();
  }
  return {
      Schema(std::vector<Field>{{"column", String}, {"dtype", String}, {"values", List(String)}}),
      {PiecedColumn(names.finish()), PiecedColumn(types.finish()), PiecedColumn(values.finish())},
      lines_.size()};
}

}  // namespace frazil

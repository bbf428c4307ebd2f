#include "shell/table_view.h"

#include <algorithm>

#include "frazil/column/format_value.h"
#include "frazil/display/terminal_text.h"

namespace frazil::shell {
namespace {

// Text is cut down to this before a column is left out. Numbers and times are never cut.
constexpr size_t kLeastTextWidth = 16;
// A column's border, and a space on each side of its text.
constexpr size_t kFrameWidth = 3;
constexpr size_t kListItems = 8;

enum class Look : uint8_t { Plain, Bold, Dim };

struct Cell {
  std::string text;
  Look look = Look::Plain;
};

struct ShownColumn {
  std::vector<Cell> cells;  // Its name, its type, and then its values.
  bool is_right_aligned = false;
  size_t full_width = 1;
  size_t width = 1;
};

size_t least_header_width(const Field& field) {
  const size_t longest =
      std::max(display_width(escape_controls(field.name)), display_width(field.type.short_name()));
  return std::min(longest, kLeastTextWidth);
}

void add_values(const PiecedColumn& values, size_t width, std::vector<Cell>& cells) {
  // No character that takes a column has more bytes than this, with the marks that combine with it.
  constexpr size_t kMostBytesInColumn = 16;
  const size_t most_bytes = std::min(width, SIZE_MAX / kMostBytesInColumn) * kMostBytesInColumn;
  const bool is_text = values.type() == String || values.type().has_categories();
  for (const Column& piece : values.pieces()) {
    for (size_t row = 0; row < piece.size(); ++row) {
      if (!piece.is_valid(row)) {
        cells.push_back({"null", Look::Dim});
        continue;
      }
      const std::string text = is_text ? Scalar::at(piece, row).as_string()
                                       : format_value(piece, row, {.list_items = kListItems});
      cells.push_back({escape_controls(std::string_view(text).substr(0, most_bytes))});
    }
  }
}

ShownColumn shown_column(const TableView& view, size_t index, size_t width) {
  const Field& field = view.first_rows.schema()[index];
  ShownColumn column{{{escape_controls(field.name), Look::Bold},
                      {escape_controls(field.type.short_name()), Look::Dim}},
                     field.type.is_numeric()};
  add_values(view.first_rows.table().column(index), width, column.cells);
  if (view.last_rows) {
    column.cells.push_back({"…", Look::Dim});
    add_values(view.last_rows->table().column(index), width, column.cells);
  }
  size_t widest_value = 1;
  for (const Cell& cell : std::span(column.cells).subspan(2))
    widest_value = std::max(widest_value, display_width(cell.text));
  column.full_width = std::max(
      {widest_value, display_width(column.cells[0].text), display_width(column.cells[1].text)});
  const bool may_cut = !field.type.is_numeric() && !field.type.is_temporal();
  column.width = std::max(least_header_width(field),
                          may_cut ? std::min(widest_value, kLeastTextWidth) : widest_value);
  return column;
}

// The first columns that fit. Those that were cut then share what room is left.
std::vector<ShownColumn> fitted_columns(const TableView& view, size_t width) {
  std::vector<ShownColumn> columns;
  size_t used = 1;
  while (columns.size() < view.first_rows.width()) {
    ShownColumn next = shown_column(view, columns.size(), width);
    if (width == SIZE_MAX) next.width = next.full_width;
    if (used + kFrameWidth + next.width > width) {
      if (!columns.empty()) break;
      next.width = std::max(width, used + kFrameWidth + 1) - used - kFrameWidth;
    }
    used += kFrameWidth + next.width;
    columns.push_back(std::move(next));
  }
  for (size_t before = 0; used > std::exchange(before, used);) {
    for (ShownColumn& column : columns) {
      if (used >= width || column.width >= column.full_width) continue;
      ++column.width;
      ++used;
    }
  }
  return columns;
}

std::string styled(const std::string& text, Look look, bool in_color) {
  if (!in_color || look == Look::Plain) return text;
  return (look == Look::Bold ? "\x1B[1m" : "\x1B[2m") + text + "\x1B[0m";
}

std::string rule(std::span<const ShownColumn> columns, const char* left, const char* crossing,
                 const char* right) {
  std::string line = left;
  for (const ShownColumn& column : columns) {
    if (&column != columns.data()) line += crossing;
    for (size_t i = 0; i < column.width + 2; ++i) line += "─";
  }
  return line + right + "\n";
}

std::string row_line(std::span<const ShownColumn> columns, size_t row, bool in_color) {
  std::string line;
  for (const ShownColumn& column : columns) {
    const std::string text = fit_to_width(column.cells[row].text, column.width);
    const std::string padding(column.width - display_width(text), ' ');
    const std::string shown = styled(text, column.cells[row].look, in_color);
    line += "│ " + (column.is_right_aligned ? padding + shown : shown + padding) + " ";
  }
  return line + "│\n";
}

std::string grid(std::span<const ShownColumn> columns, bool in_color) {
  if (columns.empty()) return "";
  std::string text = rule(columns, "┌", "┬", "┐");
  for (size_t row = 0; row < columns[0].cells.size(); ++row) {
    if (row == 2) text += rule(columns, "├", "┼", "┤");
    text += row_line(columns, row, in_color);
  }
  return text + rule(columns, "└", "┴", "┘");
}

// As many of the parts on each line as fit.
std::string footer(const std::vector<std::string>& parts, size_t width, bool in_color) {
  std::vector<std::string> lines;
  for (const std::string& part : parts) {
    if (part.empty()) continue;
    if (!lines.empty() && display_width(lines.back() + " · " + part) <= width) {
      lines.back() += " · " + part;
    } else {
      lines.push_back(fit_to_width(part, width));
    }
  }
  std::string text;
  for (const std::string& line : lines) text += styled(line, Look::Dim, in_color) + "\n";
  return text;
}

}  // namespace

std::string draw_table(const TableView& view, size_t width, bool in_color) {
  const std::vector<ShownColumn> columns = fitted_columns(view, width);
  std::vector<std::string> names = view.first_rows.columns();
  names.insert(names.end(), view.unread_columns.begin(), view.unread_columns.end());
  std::string hidden;
  for (const std::string& name : std::span(names).subspan(columns.size()))
    hidden += (hidden.empty() ? "not shown: " : ", ") + escape_controls(name);
  return grid(columns, in_color) +
         footer({view.row_count, counted(names.size(), "column"), view.origin, hidden}, width,
                in_color);
}

std::string draw_in_parts(const DataFrame& rows, size_t width, bool in_color) {
  std::string text;
  std::vector<Series> rest = rows.get_columns();
  while (rest.size() > 1) {
    std::vector<ShownColumn> columns = fitted_columns({DataFrame(rest)}, width);
    const size_t done = std::max<size_t>(columns.size(), 2);
    if (columns.size() == 1) columns = fitted_columns({DataFrame{rest[1]}}, width);
    text += grid(columns, in_color);
    rest.erase(rest.begin() + 1, rest.begin() + static_cast<ptrdiff_t>(done));
  }
  return text;
}

size_t most_columns_within(const Schema& schema, size_t width) {
  size_t count = 0;
  for (size_t used = 1; count < schema.size(); ++count) {
    used += kFrameWidth + least_header_width(schema[count]);
    if (used > width && count > 0) break;
  }
  return count;
}

std::string counted(size_t count, std::string_view noun) {
  return format_value(Scalar(count).column(), 0, {.thousands_separator = ","}) + " " +
         std::string(noun) + (count == 1 ? "" : "s");
}

}  // namespace frazil::shell

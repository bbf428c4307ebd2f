#include "frazil/display/table_text.h"

#include <algorithm>
#include <vector>

#include "frazil/base/check.h"
#include "frazil/column/extension.h"
#include "frazil/column/objects.h"
#include "frazil/column/scalar.h"
#include "frazil/display/text_grid.h"

namespace frazil {
namespace {

// Stands for the positions that are left out.
constexpr size_t kGap = SIZE_MAX;

// At most `limit` of the positions, from both ends.
std::vector<size_t> shown_positions(size_t count, size_t limit) {
  std::vector<size_t> positions;
  for (size_t i = 0; i < (count > limit ? divide_up(limit, 2) : count); ++i) positions.push_back(i);
  if (count <= limit) return positions;
  positions.push_back(kGap);
  for (size_t i = count - limit / 2; i < count; ++i) positions.push_back(i);
  return positions;
}

std::string count_text(size_t count) {
  return format_value(Scalar(count).column(), 0, {.thousands_separator = "_"});
}

std::string shape_text(const Table& table) {
  return fmt::format("shape: ({}, {})", count_text(table.height()), count_text(table.width()));
}

std::string value_text(const PiecedColumn& column, size_t row, const PrintOptions& options) {
  const auto position = column.locate(row);
  return format_value(column.pieces()[position.piece], position.row, options.values);
}

bool is_text(const DataType& type) {
  return storage_type(type) == String || storage_type(type).has_categories();
}

std::string cell_text(const PiecedColumn& column, size_t row, const PrintOptions& options) {
  if (row == kGap) return options.values.ellipsis;
  std::string text = value_text(column, row, options);
  if (is_text(column.type()) && text.starts_with('"')) text = text.substr(1, text.size() - 2);
  return truncate_text(std::move(text), options.string_length, options.values.ellipsis);
}

// A value in a series or in HTML, where strings keep their quotes and only they are truncated.
std::string item_text(const PiecedColumn& column, size_t row, const PrintOptions& options) {
  if (row == kGap) return options.values.ellipsis;
  std::string text = value_text(column, row, options);
  if (!is_text(column.type()) || !text.starts_with('"')) return text;
  const std::string content = text.substr(1, text.size() - 2);
  const std::string cut = truncate_text(content, options.string_length, options.values.ellipsis);
  return cut == content ? text : '"' + cut;
}

GridColumn header_of(const Field& field, const PrintOptions& options) {
  // A wider column is never squeezed below this.
  constexpr size_t kLeastWidth = 3;
  const std::string name = options.hide_names ? ""
                                              : truncate_text(field.name, options.string_length,
                                                              options.values.ellipsis);
  const std::string type = options.hide_types ? "" : field.type.short_name();
  std::string text = name + type;

  if (!options.hide_names && !options.hide_types) {
    const char* separator = options.hide_type_separator ? "\n" : "\n---\n";
    text = options.inline_types ? fmt::format("{} ({})", name, type) : name + separator + type;
  }
  GridColumn column{.alignment = options.alignment};
  if (field.type.is_numeric())
    column.alignment = options.numeric_alignment.value_or(column.alignment);
  if (!options.hide_names || !options.hide_types) column.cells.push_back(std::move(text));
  column.least_width = kLeastWidth;
  return column;
}

std::string escape_html(std::string_view text) {
  std::string html;
  for (const char character : text) {
    switch (character) {
      case '&': html += "&amp;"; break;
      case '<': html += "&lt;"; break;
      case '>': html += "&gt;"; break;
      case '"': html += "&quot;"; break;
      default: html += character;
    }
  }
  return html;
}

}  // namespace

std::string series_text(const std::string& name, const PiecedColumn& values,
                        const PrintOptions& options) {
  std::string text =
      fmt::format("shape: ({},)\nSeries: '{}' {}[{}]\n[\n", count_text(values.size()), name,
                  is_object(values.type()) ? "[o]" : "", values.type().short_name());
  for (const size_t row : shown_positions(values.size(), options.rows)) {
    text += '\t' + item_text(values, row, options) + '\n';
  }
  return escape_controls(text + ']', Newlines::KeepWithTabs);
}

std::string table_text(const Table& table, const PrintOptions& options) {
  const std::vector<size_t> rows =
      shown_positions(table.width() > 0 ? table.height() : 0, options.rows);
  Grid grid{.has_header = !options.hide_names || !options.hide_types};
  grid.rows = rows.size() + (grid.has_header ? 1 : 0);
  for (const size_t index : shown_positions(table.width(), options.columns)) {
    if (index == kGap) {
      grid.columns.push_back({std::vector(grid.rows, options.values.ellipsis), options.alignment});
      continue;
    }
    GridColumn& column = grid.columns.emplace_back(header_of(table.schema()[index], options));
    for (const size_t row : rows) {
      column.cells.push_back(cell_text(table.column(index), row, options));
    }
    for (std::string& cell : column.cells) cell = escape_controls(cell, Newlines::KeepWithTabs);
  }
  std::string text = draw_grid(grid, options);
  if (options.hide_shape) return text;
  return options.shape_below ? text + '\n' + shape_text(table) : shape_text(table) + '\n' + text;
}

std::string table_html(const Table& table, const PrintOptions& options) {
  // A page scrolls sideways, so it can show more than a terminal.
  constexpr size_t kLeastColumns = 75;
  const auto columns = shown_positions(table.width(), std::max(options.columns, kLeastColumns));
  std::string html = "<div>";
  const auto add_row = [&](std::string_view tag, const auto& text_of) {
    html += "<tr>";
    for (const size_t index : columns) {
      html += fmt::format("<{0}>{1}</{0}>", tag, index == kGap ? "…" : escape_html(text_of(index)));
    }
    html += "</tr>";
  };
  if (!options.hide_shape) html += "<small>" + shape_text(table) + "</small>";
  html += R"(<table border="1" class="dataframe" style="white-space: pre-wrap"><thead>)";
  if (!options.hide_names) add_row("th", [&](size_t i) { return table.schema()[i].name; });
  if (!options.hide_types)
    add_row("td", [&](size_t i) { return table.schema()[i].type.short_name(); });
  html += "</thead><tbody>";
  for (const size_t row : shown_positions(table.height(), options.rows)) {
    add_row("td", [&](size_t i) { return item_text(table.column(i), row, options); });
  }
  return html + "</tbody></table></div>";
}

}  // namespace frazil

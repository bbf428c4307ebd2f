#include "frazil/display/printed_table.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <span>
#include <utility>

#include "frazil/base/check.h"
#include "frazil/text/regex.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

using Texts = std::vector<std::string_view>;
using Lines = std::vector<Texts>;  // The cells of each printed line, with their padding.

[[noreturn]] void fail_no_table() { fail<ArgumentError>("the text shows no DataFrame or Series"); }

// Whether it stands for rows or columns that were left out.
bool is_ellipsis(std::string_view cell) { return cell == "…" || cell == "..."; }

template <typename Predicate>
std::string_view stripped_if(std::string_view text, const Predicate& is_stripped) {
  for (size_t next = 0; !text.empty() && is_stripped(read_code_point(text, next)); next = 0) {
    text.remove_prefix(next);
  }
  for (size_t last = text.size(); last > 0 && is_stripped(read_code_point_before(text, last));) {
    text = text.substr(0, last);
  }
  return text;
}

std::string_view unpadded(std::string_view cell) { return stripped_if(cell, is_white_space); }

std::string_view stripped_of(std::string_view text, std::u32string_view characters) {
  return stripped_if(text,
                     [&](char32_t c) { return characters.find(c) != std::u32string_view::npos; });
}

Texts split_at(std::string_view text, std::string_view mark) {
  Texts parts;
  for (size_t end = 0; (end = text.find(mark)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + mark.size());
  }
  parts.push_back(text);
  return parts;
}

Texts lines_in(std::string_view text) {
  Texts lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  }
  return lines;
}

std::optional<std::string> unless_null(std::string_view cell, std::string_view null_text) {
  return cell == null_text ? std::nullopt : std::optional(std::string(cell));
}

// Skips the lines that hold no cells, such as borders.
Lines cells_of(std::span<const std::string_view> lines) {
  Texts rows;
  std::ranges::copy_if(lines, std::back_inserter(rows), [](std::string_view line) {
    return line.starts_with("│") || line.starts_with('|');
  });
  const bool has_inner_mark = std::ranges::any_of(
      rows, [](std::string_view row) { return row.find("┆") != std::string_view::npos; });
  Lines cells;
  for (const std::string_view row : rows) {
    const size_t start = skip_code_points(row, 0, 1);
    size_t end = row.size();
    read_code_point_before(row, end);
    cells.push_back(split_at(row.substr(start, std::max(start, end) - start),
                             has_inner_mark ? "┆" : row.substr(0, start)));
  }
  return cells;
}

Texts cells_at(const Lines& lines, size_t column) {
  Texts cells;
  for (const Texts& line : lines) {
    if (column >= line.size()) fail<ArgumentError>("the lines of the table differ in their cells");
    cells.push_back(line[column]);
  }
  return cells;
}

// Joins the lines of a cell. Printing breaks at spaces, and within a word only if it fills its
// line.
std::string unwrapped(std::span<const std::string_view> parts) {
  constexpr size_t kPadding = 2;
  std::string text;
  for (const std::string_view part : parts) {
    const std::string_view words = unpadded(part);
    if (words.empty()) continue;
    const bool is_cut_word = count_code_points(words) + kPadding >= count_code_points(part) &&
                             words.find(' ') == std::string_view::npos;
    text.append(words).append(is_cut_word ? "" : " ");
  }
  if (text.ends_with(' ')) text.pop_back();
  return text;
}

// The name is above a "---" and the type below it. Without one, the type is on the last line.
PrintedColumn read_header(const Texts& parts) {
  const auto rule = std::ranges::find(parts, "---", unpadded);
  const size_t name_lines = rule != parts.end() ? static_cast<size_t>(rule - parts.begin())
                                                : std::max<size_t>(parts.size() - 1, 1);
  PrintedColumn column = {.name = unwrapped(std::span(parts).first(name_lines))};
  for (const std::string_view part : std::span(parts).subspan(name_lines))
    column.label += unpadded(part);
  if (column.label.starts_with("---")) column.label.erase(0, 3);
  return column;
}

// Groups lines into rows. A line continues the row above if one of its cells cannot begin a value.
std::vector<Lines> group_into_rows(const Lines& lines, const std::vector<PrintedColumn>& columns,
                                   bool text_may_be_empty) {
  const Regex datetime_start(R"(^(?:null$|[-+]?\d{4,}-))");
  const auto begins_row = [&](const Texts& line) {
    for (size_t i = 0; i < std::min(line.size(), columns.size()); ++i) {
      const std::string_view cell = unpadded(line[i]);
      const std::string& label = columns[i].label;
      const bool is_text = label.empty() || label == "str" || label == "cat" || label == "enum";
      const bool can_begin = label.starts_with("datetime")
                                 ? datetime_start.contains(cell)
                                 : !cell.empty() || (is_text && text_may_be_empty);
      if (!can_begin) return false;
    }
    return true;
  };
  std::vector<Lines> rows;
  for (const Texts& line : lines) {
    if (rows.empty() || begins_row(line)) rows.emplace_back();
    rows.back().push_back(line);
  }
  return rows;
}

// `height` is the one that the shape states, or SIZE_MAX.
PrintedTable read_own_table(const Lines& header, Lines body, size_t height) {
  PrintedTable table;
  size_t width = 0;
  for (const Texts& line : header) width = std::max(width, line.size());
  for (size_t i = 0; i < width; ++i) table.columns.push_back(read_header(cells_at(header, i)));

  const auto has_no_value = [](const Texts& line) {
    return std::ranges::all_of(
        line, [](std::string_view cell) { return cell.empty() || is_ellipsis(cell); }, unpadded);
  };
  const bool has_gap = std::ranges::any_of(body, [&](const Texts& line) {
    return has_no_value(line) && std::ranges::any_of(line, is_ellipsis, unpadded);
  });
  if (has_gap) std::erase_if(body, has_no_value);
  std::vector<Lines> rows = group_into_rows(body, table.columns, true);
  if (!has_gap && rows.size() > height) {
    rows = group_into_rows(body, table.columns, false);
    if (rows.size() > height) {
      fail<ArgumentError>("every cell of a row is wrapped, so nothing shows where the rows end");
    }
  }
  for (size_t i = 0; i < width; ++i) {
    if (is_ellipsis(table.columns[i].name)) continue;
    for (const Lines& row : rows) {
      table.columns[i].cells.push_back(unless_null(unwrapped(cells_at(row, i)), "null"));
    }
  }
  return table;
}

std::string label_of_duckdb_type(std::string_view type) {
  constexpr std::pair<std::string_view, const char*> kLabels[] = {{"varchar", "str"},
                                                                  {"uuid", "str"},
                                                                  {"json", "str"},
                                                                  {"boolean", "bool"},
                                                                  {"float", "f32"},
                                                                  {"double", "f64"},
                                                                  {"timestamp", "datetime[us]"},
                                                                  {"timestamp_s", "datetime[ms]"},
                                                                  {"timestamp_ms", "datetime[ms]"},
                                                                  {"timestamp_ns", "datetime[ns]"},
                                                                  {"\"null\"", "null"}};
  for (const auto& [name, label] : kLabels) {
    if (name == type) return label;
  }
  std::array<std::string_view, 2> groups;
  if (Regex(R"(^u?int(\d+)$)").find(type, 0, groups))
    return fmt::format("{}{}", type[0], groups[1]);
  if (Regex(R"(^decimal\((.*)\)$)").find(type, 0, groups))
    return fmt::format("decimal[{}]", groups[1]);
  return std::string(type);
}

// The first line has the names, and the second the types.
PrintedTable read_duckdb_table(Lines lines) {
  const size_t width = lines[0].size();
  // The line that counts the rows spans the table, and dots stand for rows that were left out.
  std::erase_if(lines, [&](const Texts& line) {
    return line.size() != width ||
           std::ranges::all_of(
               line, [](std::string_view cell) { return cell == "·" || is_ellipsis(cell); },
               unpadded);
  });
  if (lines.size() < 2) fail_no_table();
  PrintedTable table;
  for (size_t i = 0; i < width; ++i) {
    PrintedColumn& column = table.columns.emplace_back();
    column.name = unpadded(lines[0][i]);
    column.label = label_of_duckdb_type(unpadded(lines[1][i]));
    for (const Texts& line : std::span(lines).subspan(2)) {
      column.cells.push_back(unless_null(unpadded(line[i]), "NULL"));
    }
  }
  return table;
}

std::optional<PrintedColumn> read_series(std::string_view text) {
  const Regex series(R"((?sm)Series: '(.*)' \[(.+)\]\s*?\n[\s#]*\[\n(.*?)^[\s#]*\])");
  std::array<std::string_view, 4> groups;
  if (text.empty() || !series.find(text, 0, groups)) return std::nullopt;
  PrintedColumn column = {std::string(groups[1]), std::string(groups[2])};
  for (std::string_view line : lines_in(groups[3])) {
    line = unpadded(line.substr(std::min(line.find_first_not_of('#'), line.size())));
    if (is_ellipsis(line)) continue;
    column.cells.emplace_back();
    if (line != "null") column.cells.back() = stripped_of(line, U"\"");
  }
  return column;
}

size_t stated_height(std::string_view text) {
  size_t height = SIZE_MAX;
  if (std::array<std::string_view, 2> groups;
      Regex(R"(shape: \((\d+), \d+\))").find(text, 0, groups)) {
    std::from_chars(groups[1].data(), groups[1].data() + groups[1].size(), height);
  }
  return height;
}

}  // namespace

PrintedTable read_printed_table(std::string_view text) {
  if (std::optional<PrintedColumn> series = read_series(text)) return {{std::move(*series)}, true};

  // A table may be indented, or quoted in a comment or a mail.
  Texts lines = lines_in(text);
  for (std::string_view& line : lines) line = stripped_of(line, U" #>\t");
  const auto rule = std::ranges::find_if(
      lines, [](std::string_view line) { return line.starts_with("╞") || line.starts_with("+="); });
  PrintedTable table;
  if (rule != lines.end()) {
    table = read_own_table(cells_of({lines.begin(), rule}), cells_of({rule, lines.end()}),
                           stated_height(text));
  } else if (Lines cells = cells_of(lines); !cells.empty()) {
    table = read_duckdb_table(std::move(cells));
  } else if (text.find("┌") == std::string_view::npos) {
    fail_no_table();
  }
  std::erase_if(table.columns,
                [](const PrintedColumn& column) { return is_ellipsis(column.name); });
  return table;
}

}  // namespace frazil

#include "frazil/io/csv/reading.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "frazil/io/text/cell_kinds.h"

namespace frazil::csv {
namespace {

constexpr size_t kDetectionRecords = 120;
// Decoded fields are not counted against the memory limit, so fewer lines are read if they are
// wide.
constexpr size_t kDetectionFields = 150'000;
constexpr size_t kMaxTitleLines = 40;
// Fewer rows than this may have a number in the same place by chance.
constexpr size_t kConvincingRows = 5;

bool is_blank(const Field& field) { return trim_spaces(field.text).empty(); }

bool is_year(const Field& field) {
  const std::string_view text = trim_spaces(field.text);
  return text.size() == 4 && (text.starts_with("19") || text.starts_with("20")) &&
         text.find_first_not_of("0123456789") == std::string_view::npos;
}

// Padding is unquoted, or else repeats: a header can have only one column without a name.
size_t filled_fields(const Fields& fields) {
  const bool has_repeats = std::ranges::count(fields, "", &Field::text) > 1;
  const auto is_padding = [&](const Field& field) {
    return is_blank(field) && (!field.is_quoted || (field.text.empty() && has_repeats));
  };
  size_t filled = fields.size();
  while (filled > 0 && is_padding(fields[filled - 1])) --filled;
  return filled;
}

}  // namespace

bool is_value(std::string_view cell) {
  cell = trim_spaces(cell);
  return !cell.empty() && type_of_cell(cell, {.styles = kNumberStyles,
                                              .try_parse_dates = true,
                                              .keep_leading_zeros = false}) != String;
}

bool is_word(const Field& field) {
  constexpr auto kMissing = std::to_array<std::string_view>(
      {"", "NA", "N/A", "n/a", "na", "nan", "null", "NULL", "None", "-", "?"});
  return std::ranges::count(kMissing, trim_spaces(field.text)) == 0 && !is_value(field.text);
}

bool holds_values(std::span<const Fields> rows, size_t column) {
  bool has_any = false;
  for (const Fields& fields : rows) {
    if (column >= fields.size()) continue;
    if (is_word(fields[column])) return false;
    has_any = has_any || is_value(fields[column].text);
  }
  return has_any;
}

Reading::Reading(const Syntax& syntax, std::string_view text, size_t from, bool is_whole)
    : syntax_(syntax) {
  Records records;
  split_records(syntax, text, from, is_whole, kDetectionRecords, records);
  std::map<size_t, size_t> counts;
  bool follows_blank = false;
  for (const Record& row : records.rows) {
    if (row.first > kDetectionFields) break;
    Fields fields = fields_of(syntax, text, records, row);
    const size_t filled = filled_fields(fields);
    if (lines_.empty()) {
      starts_with_padding_ |= filled == 0 && row.count > 1;
      const std::string_view rest = text.substr(records.end_of(row, row.count - 1));
      first_line_ends_with_return_ = rest.starts_with('\r') && !rest.starts_with("\r\n");
    }
    if (filled > 0) {
      ++counts[fields.size()];
      lines_.push_back(std::move(fields));
      notes_.push_back({row.begin, filled, follows_blank});
    }
    follows_blank = filled == 0;
  }
  counts.erase(1);
  for (const auto& [width, count] : counts) {
    if (count >= agreeing_) std::tie(width_, agreeing_) = std::pair(width, count);
  }
}

bool Reading::reads_as_it_stands() const {
  const auto fits = [&](const Fields& fields) { return fields.size() <= first_width(); };
  return std::ranges::all_of(lines_, fits) && !has_misquoted_fields();
}

bool Reading::has_misquoted_fields() const {
  return std::ranges::any_of(lines_, [](const Fields& fields) {
    return std::ranges::any_of(fields, &Field::is_misquoted);
  });
}

bool Reading::is_table_from(size_t header) const {
  return width_ > 1 && lines_[header].size() == width_ &&
         4 * agreeing_ >= 3 * (lines_.size() - header);
}

size_t Reading::ragged_lines(size_t header) const {
  return std::ranges::count_if(lines().subspan(header), [&](const Fields& fields) {
    return fields.size() != lines_[header].size();
  });
}

size_t Reading::loose_quotes() const {
  size_t count = 0;
  for (const Fields& fields : lines_) {
    count += std::ranges::count_if(fields, [&](const Field& field) {
      return field.is_misquoted || (!field.is_quoted && syntax_.quote &&
                                    field.text.find(*syntax_.quote) != std::string::npos);
    });
  }
  return count;
}

bool Reading::has_value_column() const {
  for (size_t column = 0; column < width_; ++column) {
    if (holds_values(lines().subspan(lines_.size() > 1 ? 1 : 0), column)) return true;
  }
  return false;
}

bool Reading::explains_commas(size_t header, bool allows_phrases) const {
  const auto is_explained = [&](const Field& field) {
    const std::string_view text = field.text;
    for (size_t at = 0; (at = text.find(',', at)) != std::string_view::npos; ++at) {
      if (!allows_phrases || !text.substr(at).starts_with(", "))
        return field.is_quoted || is_value(text);
    }
    return true;
  };
  return std::ranges::all_of(
      lines().subspan(std::min(header + 1, lines_.size() - 1)),
      [&](const Fields& fields) { return std::ranges::all_of(fields, is_explained); });
}

bool Reading::has_space_after_each_separator(size_t header) const {
  for (const Fields& fields : lines().subspan(header)) {
    for (const Field& field : std::span(fields).subspan(1)) {
      if (!field.follows_space && !field.text.empty() && !field.is_quoted) return false;
    }
  }
  return !lines_.empty() && std::ranges::any_of(lines_[header], &Field::follows_space);
}

std::optional<size_t> Reading::header_candidate() const {
  std::optional<size_t> fullest;
  for (size_t line = 0; line < lines_.size(); ++line) {
    if (lines_[line].size() != width_) continue;
    if (!fullest || notes_[line].filled > notes_[*fullest].filled) fullest = line;
  }
  if (!fullest || *fullest == 0 || *fullest > kMaxTitleLines || notes_[*fullest].filled < 2 ||
      !is_table_from(*fullest)) {
    return std::nullopt;
  }
  return fullest;
}

size_t Reading::named_value_columns(size_t header) const {
  const Fields& names = lines_[header];
  const std::span<const Fields> rows = lines().subspan(header + 1);
  // Years name columns too, if there are several and the rows below have none.
  const bool has_years = std::ranges::count_if(names, is_year) > 1 && !rows.empty() &&
                         std::ranges::none_of(rows[0], is_year);
  size_t count = 0;
  for (size_t column = 0; column < names.size(); ++column) {
    const bool is_name = is_word(names[column]) || (has_years && is_year(names[column]));
    if (!is_name && is_value(names[column].text)) return 0;
    count += is_name && holds_values(rows, column) ? 1 : 0;
  }
  return count;
}

bool Reading::is_set_apart(size_t header) const {
  return notes_[header].follows_blank || (header > 1 && notes_[1].follows_blank);
}

bool Reading::starts_with_phrase() const {
  return trim_spaces(lines_[0][0].text).find(' ') != std::string_view::npos;
}

// Whether the line has only words, which differ and do not recur below it.
bool Reading::has_own_names(size_t header) const {
  std::unordered_set<std::string_view> names;
  for (const Field& field : lines_[header]) {
    if (is_value(field.text) || (!is_blank(field) && !names.insert(field.text).second))
      return false;
  }
  return std::ranges::none_of(lines().subspan(header + 1), [&](const Fields& fields) {
    return std::ranges::any_of(fields,
                               [&](const Field& field) { return names.contains(field.text); });
  });
}

bool Reading::are_titles(size_t header, bool truncates) const {
  const size_t first_filled = notes_[0].filled;
  if (std::ranges::none_of(lines_[header], is_word) || first_width() > width_ + 2) return false;
  if (first_filled > 1) {
    const std::span<const LineNotes> notes(notes_);
    const size_t title_width =
        std::ranges::max_element(notes.first(header), {}, &LineNotes::filled)->filled;
    const bool has_rows_like_it = std::ranges::any_of(
        notes.subspan(header), [&](const LineNotes& line) { return line.filled <= title_width; });
    if (2 * first_filled > notes_[header].filled + 1 ||
        (first_width() == width_ && has_rows_like_it))
      return false;
  }
  if (is_set_apart(header) || named_value_columns(header) > 0) return true;
  if (first_width() > 1 || truncates) return false;
  // It cannot be read as it stands. A space after each separator suggests one column of phrases.
  const bool is_spaced = lines_[header][1].follows_space || lines_[header][1].text.starts_with(' ');
  return !is_spaced && has_own_names(header);
}

bool Reading::are_titles_rather_than_cells(size_t header) const {
  const size_t rows = lines_.size() - header - 1;
  const bool has_gaps =
      std::ranges::any_of(std::span(notes_).subspan(header + 1), &LineNotes::follows_blank);
  const bool has_letters_for_names = std::ranges::all_of(
      lines_[header], [](const Field& field) { return trim_spaces(field.text).size() < 2; });
  if (rows == 0 || ragged_lines(header) > 0 || !has_own_names(header)) return false;
  // A name is quoted to say that the mark in it is text.
  if (lines_[0][0].text.find(syntax_.separator_text()) != std::string::npos) return false;
  const size_t values = named_value_columns(header);
  if (is_set_apart(header) && !has_gaps)
    return values > 0 || (width_ > 2 && rows > 1 && !syntax_.skips_space);
  if (has_letters_for_names || syntax_.skips_space) return false;
  return (values > 1 && rows > 1) ||
         (values > 0 && rows >= kConvincingRows && starts_with_phrase());
}

}  // namespace frazil::csv

#include "frazil/io/csv/detect.h"

#include <algorithm>
#include <map>

#include "frazil/io/text/cell_kinds.h"

namespace frazil::csv {
namespace {

constexpr size_t kSampleRecords = 120;
constexpr size_t kMaxTitleLines = 40;
constexpr std::string_view kFence = "```";
constexpr std::string_view kOtherSeparators = ";\t|";

using Fields = std::vector<Field>;

struct Line {
  size_t begin;
  Fields fields;
  size_t filled;  // Up to the last field that is not blank.
  bool follows_blank;
};

// Lines without any value are left out.
std::vector<Line> sample_lines(const Syntax& syntax, std::string_view text, size_t from,
                               bool is_whole) {
  Records records;
  split_records(syntax, text, from, is_whole, kSampleRecords, records);
  std::vector<Line> lines;
  bool follows_blank = false;
  for (const Record& row : records.rows) {
    Fields fields = fields_of(syntax, text, records, row);
    size_t filled = fields.size();
    while (filled > 0 && trim_spaces(fields[filled - 1].text).empty()) --filled;
    if (filled > 0) lines.push_back({row.begin, std::move(fields), filled, follows_blank});
    follows_blank = filled == 0;
  }
  return lines;
}

DataType type_of_cell(std::string_view cell, char point) {
  CellKinds kinds;
  kinds.add(cell, {.numbers = {point}, .try_parse_dates = true});
  return kinds.type();
}

// A number, Boolean or date in any usual spelling.
bool is_value(std::string_view cell) {
  cell = trim_spaces(cell);
  return type_of_cell(cell, '.') != String || type_of_cell(cell, ',') != String;
}

bool is_word(const Field& field) {
  return !trim_spaces(field.text).empty() && !is_value(field.text);
}

// Whether a column has values, and no words, in these rows.
template <typename Rows>
bool holds_values(const Rows& rows, size_t column) {
  bool has_any = false;
  for (const Fields& fields : rows) {
    if (column >= fields.size() || trim_spaces(fields[column].text).empty()) continue;
    if (is_word(fields[column])) return false;
    has_any = true;
  }
  return has_any;
}

// How the sample reads with one separator.
class Reading {
 public:
  Reading(const Syntax& syntax, std::vector<Line> lines)
      : syntax_(syntax), lines_(std::move(lines)) {
    std::map<size_t, size_t> counts;
    for (const Line& line : lines_) ++counts[line.fields.size()];
    counts.erase(1);
    for (const auto& [width, count] : counts) {
      if (count >= agreeing_) std::tie(width_, agreeing_) = std::pair(width, count);
    }
  }

  const Syntax& syntax() const { return syntax_; }
  size_t width() const { return width_; }
  size_t begin_of(size_t line) const { return lines_[line].begin; }
  size_t first_width() const { return lines_.empty() ? 0 : lines_[0].fields.size(); }

  // Whether the lines from `header` on are a table, with a few bad ones at most.
  bool is_table_from(size_t header) const {
    return width_ > 1 && lines_[header].fields.size() == width_ &&
           4 * agreeing_ >= 3 * (lines_.size() - header);
  }

  bool has_value_column() const {
    const std::vector<Fields> rows = rows_below(0);
    for (size_t column = 0; column < width_; ++column) {
      if (holds_values(rows, column)) return true;
    }
    return false;
  }

  // The header's line, if there are titles above it.
  std::optional<size_t> header_below_titles() const {
    size_t most_filled = 0;
    for (const Line& line : lines_) {
      if (line.fields.size() == width_) most_filled = std::max(most_filled, line.filled);
    }
    const auto found = std::ranges::find_if(lines_, [&](const Line& line) {
      return line.fields.size() == width_ && line.filled == most_filled;
    });
    const size_t header = found - lines_.begin();
    if (header == 0 || header > kMaxTitleLines || found == lines_.end() || most_filled < 2 ||
        !is_table_from(header)) {
      return std::nullopt;
    }
    return are_titles(header) ? std::optional(header) : std::nullopt;
  }

  bool has_space_after_each_separator(size_t header) const {
    size_t spaces = 0;
    for (const Line& line : std::span(lines_).subspan(header)) {
      for (const Field& field : std::span(line.fields).subspan(1)) {
        if (!field.follows_space && !field.text.empty() && !field.is_quoted) return false;
        spaces += field.follows_space ? 1 : 0;
      }
    }
    return spaces > 0;
  }

  void detect_decimal_commas(size_t first_row, Layout& layout) const {
    bool has_commas = false;
    bool is_clear = false;
    for (size_t column = 0; column < width_; ++column) {
      CellKinds with_point;
      CellKinds with_comma;
      bool cannot_be_thousands = false;
      for (const Line& line : std::span(lines_).subspan(std::min(first_row, lines_.size()))) {
        if (column >= line.fields.size()) continue;
        const std::string_view cell = line.fields[column].text;
        // Words such as "NA" say nothing either way.
        if (cell.find_first_of("0123456789") == std::string_view::npos) continue;
        with_point.add(cell, {});
        with_comma.add(cell, {.numbers = {','}});
        const size_t comma = cell.find(',');
        const size_t sign = cell.starts_with('-') ? 1 : 0;
        cannot_be_thousands |= comma != std::string_view::npos &&
                               (cell.size() - comma != 4 || comma > 3 + sign || cell[sign] == '0');
      }
      if (with_point.type() == Float64 && with_comma.type() != Float64) return;
      if (with_comma.type() != Float64 || with_point.type() == Float64) continue;
      has_commas = true;
      is_clear |= cannot_be_thousands;
    }
    layout.decimal_comma = has_commas && (is_clear || syntax_.separator == ';');
    layout.commas_are_ambiguous = layout.decimal_comma && !is_clear;
  }

 private:
  std::vector<Fields> rows_below(size_t header) const {
    std::vector<Fields> rows;
    for (size_t i = header + 1; i < lines_.size(); ++i) rows.push_back(lines_[i].fields);
    return rows;
  }

  // The lines above might also be a short header and sparse rows, or the header of one column.
  bool are_titles(size_t header) const {
    const Line& first = lines_[0];
    const Line& names = lines_[header];
    const std::span<const Line> above(lines_.data(), header);
    const auto words = static_cast<size_t>(std::ranges::count_if(names.fields, is_word));
    const size_t title_width = std::ranges::max_element(above, {}, &Line::filled)->filled;
    const bool is_padded = first.fields.size() == width_;
    if (words == 0 || first.fields.size() > width_ + 2) return false;
    if (first.filled > 1) {
      const bool has_rows_like_it =
          std::ranges::any_of(std::span(lines_).subspan(header),
                              [&](const Line& line) { return line.filled <= title_width; });
      if (2 * first.filled > names.filled + 1 || (is_padded && has_rows_like_it)) return false;
    }

    const std::vector<Fields> rows = rows_below(header);
    const bool is_all_words =
        std::ranges::none_of(names.fields, [](const Field& field) { return is_value(field.text); });
    for (size_t column = 0; column < width_ && is_all_words; ++column) {
      if (is_word(names.fields[column]) && holds_values(rows, column)) return true;
    }
    const bool is_set_apart = names.follows_blank || (header > 1 && lines_[1].follows_blank);
    if (first.filled > 1) return is_set_apart;
    const bool is_phrase = trim_spaces(first.fields[0].text).find(' ') != std::string_view::npos;
    if (is_padded) return is_set_apart || (is_phrase && (is_all_words || width_ > 2));
    // With commas, no other reading is without an error.
    if (syntax_.separator == ',') return is_set_apart || is_phrase || is_all_words;
    return is_set_apart || (is_all_words && is_phrase && names_never_recur(names, rows));
  }

  static bool names_never_recur(const Line& names, std::span<const Fields> rows) {
    return std::ranges::none_of(rows, [&](const Fields& fields) {
      return std::ranges::find_first_of(fields, names.fields, {}, &Field::text, &Field::text) !=
             fields.end();
    });
  }

  Syntax syntax_;
  std::vector<Line> lines_;
  size_t width_ = 1;  // The commonest above one.
  size_t agreeing_ = 0;
};

size_t line_after(std::string_view text, size_t position) {
  const size_t end = std::min(text.find_first_of("\r\n", position), text.size());
  return std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size());
}

// Spreadsheets name their separator in a first line: "sep=;".
std::optional<char> declared_separator(std::string_view text) {
  std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  if (line.size() == 7 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, 5);
  const bool is_declared =
      line.size() == 5 && (line.starts_with("sep=") || line.starts_with("SEP="));
  return is_declared ? std::optional(line[4]) : std::nullopt;
}

struct Choice {
  const Reading* reading;
  size_t header = 0;
};

Choice choose(std::span<const Reading> readings, bool may_have_titles) {
  const Reading& usual = readings[0];
  std::optional<Choice> best;
  for (const Reading& reading : readings) {
    const size_t header = may_have_titles ? reading.header_below_titles().value_or(0) : 0;
    if (reading.width() == 1 || !reading.is_table_from(header)) continue;
    const bool is_rival = &reading != &usual && usual.first_width() > 1;
    if (!best) {
      // A header with commas may belong to rows that are short, or have a bad line among few.
      if (!is_rival || reading.width() >= usual.first_width()) best = {&reading, header};
      continue;
    }
    const Reading& held = *best->reading;
    // Commas also occur in names and numbers, as in "item;price, net".
    const bool beats_comma =
        reading.has_value_column() && (reading.width() > held.width() || !held.has_value_column());
    if (header < best->header ||
        (header == best->header &&
         (&held == &usual ? beats_comma : reading.width() > held.width()))) {
      best = {&reading, header};
    }
  }
  if (best) return *best;
  // Too many bad lines for a table, but the header and some others have only this separator.
  const auto fallback = std::ranges::find_if(readings, [](const Reading& reading) {
    return reading.first_width() > 1 && reading.width() > 1;
  });
  return {usual.first_width() > 1 || fallback == readings.end() ? &usual : &*fallback};
}

}  // namespace

Syntax given_syntax(const CsvOptions& options) {
  return {options.separator.value_or(','), options.quote_char, options.eol_char,
          options.comment_prefix};
}

Layout detect_layout(std::string_view text, bool is_whole, const CsvOptions& options) {
  Layout layout{given_syntax(options)};
  const bool may_skip = !options.skip_lines && !options.skip_rows;
  std::optional<char> separator = options.separator;
  if (const auto declared = declared_separator(text); declared && may_skip) {
    if (!separator) separator = declared;
    layout.preamble_bytes = line_after(text, 0);
  }
  // The closing fence is then passed over as a comment.
  if (const size_t start = text.find_first_not_of(" \r\n", layout.preamble_bytes);
      start < text.size() && text.substr(start).starts_with(kFence) && may_skip &&
      options.comment_prefix.empty()) {
    layout.syntax.comment_prefix = kFence;
    layout.preamble_bytes = line_after(text, start);
    layout.has_title = true;
  }

  const auto read_with = [&](Syntax syntax) {
    return Reading(syntax, sample_lines(syntax, text, layout.preamble_bytes, is_whole));
  };
  std::vector<Reading> readings;
  for (const char candidate :
       separator ? std::string(1, *separator) : "," + std::string(kOtherSeparators)) {
    if (!readings.empty() && (text.find(candidate) == std::string_view::npos ||
                              candidate == options.quote_char || candidate == options.eol_char)) {
      continue;
    }
    Syntax syntax = layout.syntax;
    syntax.separator = candidate;
    // A space before a quote would hide it, so look at how the spaces fall with it open.
    if (!options.separator && text.find(std::string{candidate, ' '}) != std::string_view::npos) {
      syntax.skips_space = true;
      Reading spaced = read_with(syntax);
      if (spaced.has_space_after_each_separator(may_skip ? spaced.header_below_titles().value_or(0)
                                                         : 0)) {
        readings.push_back(std::move(spaced));
        continue;
      }
      syntax.skips_space = false;
    }
    readings.push_back(read_with(syntax));
  }

  const auto [reading, header] = choose(readings, may_skip && options.has_header);
  layout.syntax = reading->syntax();
  if (header > 0) {
    layout.preamble_bytes = reading->begin_of(header);
    layout.has_title = true;
  }
  if (options.decimal_comma) {
    layout.decimal_comma = *options.decimal_comma;
  } else if (options.thousands_separator == '.') {
    layout.decimal_comma = true;
  } else if (layout.syntax.separator != ',' && options.thousands_separator != ',') {
    reading->detect_decimal_commas(header + (options.has_header ? 1 : 0), layout);
  }
  return layout;
}

bool starts_with_second_header(std::span<const std::vector<Field>> rows) {
  constexpr std::array kMissing = {"NA",   "N/A",  "n/a",  "na", "nan",
                                   "null", "NULL", "None", "-",  "?"};
  if (rows.size() < 2 || rows[0].size() < 2) return false;
  bool has_word_over_values = false;
  for (size_t column = 0; column < rows[0].size(); ++column) {
    const Field& field = rows[0][column];
    if (is_value(field.text)) return false;
    has_word_over_values |= is_word(field) && std::ranges::count(kMissing, field.text) == 0 &&
                            holds_values(rows.subspan(1), column);
  }
  return has_word_over_values;
}

}  // namespace frazil::csv

#include "frazil/io/csv/detect.h"

#include <algorithm>

#include "frazil/io/csv/reading.h"

namespace frazil::csv {
namespace {

constexpr std::string_view kFence = "```";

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

// A Markdown code fence, perhaps with the name of a language.
bool starts_with_fence(std::string_view text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  return line.starts_with(kFence) && line.find_first_of(",;\t|") == std::string_view::npos;
}

struct Choice {
  const Reading* reading;
  size_t header = 0;
  bool is_by_name = false;
};

// Picks one of the trial parses, and the header's line. The first trial is the default dialect.
class Chooser {
 public:
  Chooser(std::span<const Reading> readings, const CsvOptions& options, const SchemaRules& rules)
      : readings_(readings),
        usual_(readings[0]),
        options_(options),
        rules_(rules),
        may_have_titles_(options.has_header && !options.skip_lines && !options.skip_rows) {}

  Choice choose() const {
    if (const std::optional<Choice> named = by_given_names()) return *named;
    if (const std::optional<Choice> counted = by_given_width()) return *counted;
    std::optional<Choice> best;
    for (const Reading& reading : readings_) {
      const Choice choice{&reading, header_of(reading)};
      if (reading.width() == 1 || !reading.is_table_from(choice.header)) continue;
      if (best ? beats(choice, *best) : may_replace_usual(reading)) best = choice;
    }
    if (best) return *best;
    // Too many bad lines for a table, but the header and some others have only this separator.
    const auto fallback = std::ranges::find_if(readings_, [](const Reading& reading) {
      return reading.first_width() > 1 && reading.lines_of_that_width() > 1 &&
             !reading.lines()[0][0].is_misquoted;
    });
    return {usual_.first_width() > 1 || fallback == readings_.end() ? &usual_ : &*fallback};
  }

  // Whether something comes before the header.
  bool skips_lines(const Choice& choice) const {
    if (choice.header > 0) return true;
    const Reading& reading = *choice.reading;
    if (!may_have_titles_ || !reading.starts_with_padding() || reading.lines().empty())
      return false;
    return choice.is_by_name ||
           (!options_.prefers_first_line && reading.named_value_columns(0) > 0);
  }

  // For a file that is read as one column.
  std::optional<char> doubted_separator() const {
    if (!may_have_titles_ || by_given_names() || by_given_width()) return std::nullopt;
    for (const Reading& reading : readings_.subspan(1)) {
      const std::optional<size_t> header = reading.header_candidate();
      if (header && reading.width() > 2 && reading.named_value_columns(*header) > 0)
        return reading.syntax().separator;
    }
    return std::nullopt;
  }

 private:
  bool is_renamed() const { return options_.new_columns || options_.with_column_names; }

  // The line that has the names of a given schema, or a first line with a name that has an option.
  std::optional<Choice> by_given_names() const {
    if (!options_.has_header || is_renamed()) return std::nullopt;
    const auto is_declared = [&](const Field& field) {
      return rules_.declared && rules_.declared->find(field.text);
    };
    const auto is_mentioned = [&](const Field& field) {
      return is_declared(field) || options_.schema_overrides.find(field.text) ||
             options_.null_values_by_column.contains(field.text);
    };
    for (const Reading& reading : readings_) {
      if (reading.first_width() > 0 && std::ranges::any_of(reading.lines()[0], is_mentioned) &&
          (reading.reads_as_it_stands() || reading.is_table_from(0))) {
        return Choice{&reading, 0, true};
      }
    }
    if (!may_have_titles_ || !rules_.declared || rules_.declared->empty()) return std::nullopt;
    for (const Reading& reading : readings_) {
      for (size_t line = 0; line < reading.lines().size(); ++line) {
        const size_t found = std::ranges::count_if(reading.lines()[line], is_declared);
        if (found == rules_.declared->size()) return Choice{&reading, line};
      }
    }
    return std::nullopt;
  }

  // Where names are given by position, the reading in which the first line has as many fields.
  std::optional<Choice> by_given_width() const {
    if (!options_.new_columns && (!rules_.declared || options_.has_header)) return std::nullopt;
    const size_t width =
        options_.new_columns ? options_.new_columns->size() : rules_.declared->size();
    std::optional<Choice> best;
    for (const Reading& reading : readings_) {
      if (reading.first_width() != width || !reading.reads_as_it_stands()) continue;
      // Columns that are to be left out or filled in say nothing of the width.
      if (rules_.ignore_extra || rules_.insert_missing) continue;
      if (!best || (width > 1 && beats({&reading}, *best))) best = Choice{&reading};
    }
    return best;
  }

  size_t header_of(const Reading& reading) const {
    const std::optional<size_t> header =
        may_have_titles_ ? reading.header_candidate() : std::nullopt;
    if (!header) return 0;
    const bool may_be_one_column = &reading != &usual_ && reading.first_width() == 1 &&
                                   usual_.first_width() == 1 && usual_.reads_as_it_stands();
    if (options_.prefers_first_line && (may_be_one_column || reading.reads_as_it_stands()))
      return 0;
    const bool skips = may_be_one_column
                           ? reading.are_titles_rather_than_cells(*header)
                           : reading.are_titles(*header, options_.truncate_ragged_lines == true);
    return skips ? *header : 0;
  }

  // Where the usual reading is no table. A header with commas may belong to rows that are short, or
  // have a bad line among few.
  bool may_replace_usual(const Reading& reading) const {
    if (&reading == &usual_) return true;
    if (usual_.reads_as_it_stands() && reading.loose_quotes() > usual_.loose_quotes()) return false;
    return reading.width() >= usual_.first_width();
  }

  bool beats(const Choice& rival, const Choice& held) const {
    const Reading& own = *rival.reading;
    const Reading& other = *held.reading;
    if (own.loose_quotes() != other.loose_quotes())
      return own.loose_quotes() < other.loose_quotes();
    if (rival.header != held.header) return rival.header < held.header;
    // Text seldom holds tabs, let alone as many in each line.
    const bool is_regular = own.ragged_lines(rival.header) == 0;
    if (own.syntax().separator == '\t' && is_regular && own.has_value_column()) return true;
    if (&other != &usual_) {
      if (own.has_value_column() != other.has_value_column()) return own.has_value_column();
      return other.syntax().separator != '\t' &&
             (own.syntax().separator == '\t' || own.width() > other.width());
    }
    if (own.ragged_lines(rival.header) != other.ragged_lines(held.header)) {
      return own.ragged_lines(rival.header) < other.ragged_lines(held.header) &&
             own.explains_commas(rival.header, true);
    }
    // Commas also occur in numbers and phrases, as in "item;price, net".
    return own.has_value_column() && own.explains_commas(rival.header, !other.has_value_column());
  }

  std::span<const Reading> readings_;
  const Reading& usual_;
  const CsvOptions& options_;
  const SchemaRules& rules_;
  bool may_have_titles_;
};

// A space before a quote would hide it, so it looks at how the spaces fall with that open.
Reading read_perhaps_spaced(Syntax syntax, std::string_view text, size_t from, bool is_whole,
                            bool may_skip) {
  if (text.find(std::string{syntax.separator, ' '}) != std::string_view::npos) {
    syntax.skips_space = true;
    Reading spaced(syntax, text, from, is_whole);
    const size_t header = may_skip ? spaced.header_candidate().value_or(0) : 0;
    if (spaced.has_space_after_each_separator(
            header > 0 && spaced.are_titles(header, false) ? header : 0))
      return spaced;
    syntax.skips_space = false;
  }
  return {syntax, text, from, is_whole};
}

// In a file of line feeds, a lone CR is text unless the first lines show that it ends some.
bool has_only_line_feeds(Syntax syntax, std::string_view text, size_t from, bool is_whole) {
  if (text.find('\r', from) == std::string_view::npos) return true;
  const Reading mixed(syntax, text, from, is_whole);
  if (mixed.first_line_ends_with_return() || mixed.lines().empty()) return false;
  syntax.line_end = '\n';
  const Reading feeds(syntax, text, from, is_whole);
  const bool has_lone_return = !std::ranges::equal(
      mixed.lines(), feeds.lines(), [](const Fields& left, const Fields& right) {
        return std::ranges::equal(left, right, {}, &Field::text, &Field::text);
      });
  return !has_lone_return || mixed.first_width() == 1 ||
         feeds.ragged_lines(0) < mixed.ragged_lines(0);
}

}  // namespace

Syntax given_syntax(const CsvOptions& options) {
  const std::string separator = options.separator.value_or(',').text;
  return {.separator = separator.back(),
          .quote = options.quote_char,
          .line_end = options.eol_char,
          .comment_prefix = options.comment_prefix,
          .separator_start = separator.substr(0, separator.size() - 1),
          // Other readers call a doubled quote an escape too.
          .escape = options.escape_char == options.quote_char ? std::nullopt : options.escape_char};
}

Layout detect_layout(std::string_view text, bool is_whole, const CsvOptions& options,
                     const SchemaRules& rules) {
  Layout layout{given_syntax(options)};
  const bool may_skip = !options.skip_lines && !options.skip_rows;
  std::optional<char> separator;
  if (options.separator) separator = layout.syntax.separator;
  if (const auto declared = declared_separator(text); declared && may_skip) {
    if (!separator) separator = declared;
    layout.preamble_bytes = line_after(text, 0);
  }
  // The closing fence is then passed over as a comment.
  if (const size_t start = text.find_first_not_of(" \r\n", layout.preamble_bytes);
      start < text.size() && starts_with_fence(text.substr(start)) && may_skip &&
      options.comment_prefix.empty()) {
    layout.syntax.comment_prefix = kFence;
    layout.preamble_bytes = line_after(text, start);
    layout.has_title = true;
  }

  std::vector<Reading> readings;
  for (const char candidate : separator ? std::string_view(&*separator, 1) : kDetectedSeparators) {
    if (!readings.empty() && (text.find(candidate) == std::string_view::npos ||
                              candidate == options.quote_char || candidate == options.eol_char)) {
      continue;
    }
    Syntax syntax = layout.syntax;
    syntax.separator = candidate;
    const auto read = [&] {
      return options.separator
                 ? Reading(syntax, text, layout.preamble_bytes, is_whole)
                 : read_perhaps_spaced(syntax, text, layout.preamble_bytes, is_whole, may_skip);
    };
    readings.push_back(read());
    // Spark and MySQL put a backslash before a quote. It is believed only where it mends errors.
    if (options.escape_char || !syntax.quote || !readings.back().has_misquoted_fields() ||
        text.find(std::string{'\\', *syntax.quote}) == std::string_view::npos) {
      continue;
    }
    syntax.escape = '\\';
    syntax.escapes_only_in_quotes = true;
    if (Reading escaped = read(); !escaped.has_misquoted_fields())
      readings.back() = std::move(escaped);
  }

  const Chooser chooser(readings, options, rules);
  const Choice choice = chooser.choose();
  const Reading* const reading = choice.reading;
  layout.syntax = reading->syntax();
  layout.has_guessed_separator = !options.separator && layout.syntax.separator != ',';
  if (chooser.skips_lines(choice)) {
    layout.preamble_bytes = reading->begin_of(choice.header);
    layout.has_title = true;
  } else if (reading->first_width() == 1) {
    layout.doubted_separator = chooser.doubted_separator();
  }
  if (!options.eol_char &&
      has_only_line_feeds(layout.syntax, text, layout.preamble_bytes, is_whole)) {
    layout.syntax.line_end = '\n';
  }
  return layout;
}

bool starts_with_second_header(std::span<const std::vector<Field>> rows) {
  if (rows.size() < 2 || rows[0].size() < 2) return false;
  bool has_word_over_values = false;
  for (size_t column = 0; column < rows[0].size(); ++column) {
    const Field& field = rows[0][column];
    if (is_value(field.text)) return false;
    has_word_over_values |= is_word(field) && holds_values(rows.subspan(1), column);
  }
  return has_word_over_values;
}

}  // namespace frazil::csv

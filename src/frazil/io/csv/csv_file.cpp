#include "frazil/io/csv/csv_file.h"

#include <unordered_set>

#include "frazil/base/check.h"
#include "frazil/base/utf8.h"

namespace frazil::csv {
namespace {

constexpr size_t kRecordsAtOnce = 1024;
constexpr size_t kHeaderCheckRows = 20;
// Detection wants a good many lines, however long they are.
constexpr size_t kDetectionLines = 50;
constexpr size_t kMaxDetectionBytes = size_t{4} << 20;

// Consumes up to `count` records. `visit` sees each while the stream still holds it.
template <typename Visit>
void take_records(TextStream& stream, const Syntax& syntax, size_t count, const Visit& visit) {
  Records records;
  while (count > 0 && !(stream.reaches_end() && stream.text().empty())) {
    const size_t end = split_records(syntax, stream.text(), 0, stream.reaches_end(),
                                     std::min(count, kRecordsAtOnce), records);
    for (const Record& row : records.rows) visit(records, row);
    count -= records.rows.size();
    stream.consume(end);
    if (end == 0) stream.grow();
  }
}

void skip_records(TextStream& stream, const Syntax& syntax, size_t count) {
  take_records(stream, syntax, count, [](const Records&, const Record&) {});
}

Layout detect(TextStream& stream, const CsvOptions& options) {
  while (!stream.reaches_end() && stream.text().size() < kMaxDetectionBytes &&
         stream.source().count_lines(stream.text()) < kDetectionLines) {
    stream.grow();
  }
  return detect_layout(stream.text(), stream.reaches_end(), options);
}

std::vector<std::string> read_header(TextStream& stream, Syntax syntax) {
  syntax.skips_blank_lines = true;
  std::vector<std::string> names;
  take_records(stream, syntax, 1, [&](const Records& records, const Record& row) {
    const TextFile& source = stream.source();
    const std::string_view text = records.text_of(row, stream.text());
    const size_t line = stream.line() + source.count_lines(stream.text().substr(0, row.begin));
    // UTF-16 without a byte order mark passes for UTF-8 with zeros in it.
    const bool has_zeros = text.find('\0') != std::string_view::npos && syntax.separator != '\0';
    if ((!is_valid_utf8(text) || has_zeros) && !source.is_lossy()) {
      const BadLine bad = not_utf8(line, has_zeros ? "" : text);
      fail<ComputeError>("{}; {}", describe(source.file, bad), bad.cure);
    }
    if (records.ends_in_open_quote) {
      fail<ComputeError>(
          "{}; pass quote_char=None if quotes are ordinary text",
          describe(source.file, {line, {}, std::string(text), "a quote is never closed"}));
    }
    std::unordered_set<std::string> taken;
    std::unordered_map<std::string, size_t> repeats;
    for (const Field& field : fields_of(syntax, stream.text(), records, row)) {
      const std::string given = replace_invalid_utf8(field.text);
      std::string name = given;
      while (!taken.insert(name).second) {
        name = fmt::format("{}_duplicated_{}", given, repeats[given]++);
      }
      names.push_back(std::move(name));
    }
  });
  return names;
}

// The most fields in the first records, which stay unconsumed.
size_t count_columns(TextStream& stream, Syntax syntax, size_t rows) {
  syntax.skips_blank_lines = true;
  Records records;
  for (;; stream.grow()) {
    split_records(syntax, stream.text(), 0, stream.reaches_end(), rows, records);
    if (records.rows.size() == rows || stream.reaches_end() ||
        (!records.rows.empty() && stream.text().size() >= kMaxDetectionBytes)) {
      break;
    }
  }
  size_t most = 0;
  for (const Record& row : records.rows) most = std::max<size_t>(most, row.count);
  return most;
}

void infer(TextStream& stream, const CsvOptions& options, size_t rows, CsvFile& file) {
  const InferenceRules rules{file.numbers, options.try_parse_dates, options.keep_leading_zeros};
  std::vector<std::vector<std::string>> nulls;
  nulls.reserve(file.names.size());
  for (const std::string& name : file.names) nulls.push_back(null_texts(options, name));
  std::vector<std::vector<Field>> first_rows;
  take_records(stream, file.syntax, rows, [&](const Records& records, const Record& row) {
    file.has_rows = true;
    // A line that will be skipped has no say.
    if (options.on_bad_lines == "skip" && row.count > file.names.size() &&
        options.truncate_ragged_lines != true) {
      return;
    }
    std::vector<Field> fields = fields_of(file.syntax, stream.text(), records, row);
    for (size_t i = 0; i < std::min(fields.size(), file.names.size()); ++i) {
      if (std::ranges::count(nulls[i], fields[i].text) > 0) fields[i] = {};
      if (!fields[i].text.empty() || fields[i].is_quoted) file.kinds[i].add(fields[i].text, rules);
    }
    if (first_rows.size() < kHeaderCheckRows) first_rows.push_back(std::move(fields));
  });
  if (options.has_header && !options.skip_rows_after_header &&
      starts_with_second_header(first_rows)) {
    file.warnings.emplace_back(
        "second header",
        fmt::format("line {} of '{}' looks like a second header, and is read as data; pass "
                    "skip_rows_after_header=1 to skip it, or 0 to keep it without this warning",
                    file.body.first_line, file.body.source.file.path));
  }
}

}  // namespace

std::vector<std::string> null_texts(const CsvOptions& options, const std::string& column) {
  std::vector<std::string> texts = options.null_values;
  if (const auto own = options.null_values_by_column.find(column);
      own != options.null_values_by_column.end()) {
    texts.push_back(own->second);
  }
  return texts;
}

CsvFile inspect(const ScanFile& file, const CsvOptions& options, size_t inference_rows,
                const std::function<void(std::vector<std::string>& names)>& rename) {
  TextStream stream({file, options.encoding, options.eol_char});
  skip_records(stream, {.quote = std::nullopt, .line_end = options.eol_char},
               options.skip_lines.value_or(0));
  skip_records(stream, given_syntax(options), options.skip_rows.value_or(0));
  Layout layout = detect(stream, options);
  stream.consume(layout.preamble_bytes);
  const size_t preamble_lines = stream.line() - 1;

  std::vector<std::string> names;
  if (options.has_header) names = read_header(stream, layout.syntax);
  skip_records(stream, layout.syntax, options.skip_rows_after_header.value_or(0));
  if (!options.has_header) {
    names.resize(count_columns(stream, layout.syntax, std::max<size_t>(inference_rows, 1)));
    for (size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("column_{}", i);
  }
  // In a single column, a blank line is a null.
  layout.syntax.skips_blank_lines = names.size() != 1;
  if (!names.empty()) rename(names);

  CsvFile result{TextBody(stream), layout.syntax,
                 NumberStyle{layout.decimal_comma ? ',' : '.', options.thousands_separator},
                 std::move(names)};
  result.kinds.resize(result.names.size());
  if (layout.has_title) {
    result.warnings.emplace_back(
        "title", fmt::format("'{}' has {} line(s) above its header, which were skipped; pass "
                             "skip_lines={} to say so, or skip_lines=0 to read them",
                             file.path, preamble_lines, preamble_lines));
  }
  if (layout.commas_are_ambiguous) {
    result.warnings.emplace_back(
        "commas", fmt::format("the commas in the numbers of '{}' are read as decimal ones; pass "
                              "decimal_comma=True to say so, or thousands_separator=','",
                              file.path));
  }
  infer(stream, options, inference_rows, result);
  return result;
}

}  // namespace frazil::csv

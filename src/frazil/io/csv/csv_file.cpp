#include "frazil/io/csv/csv_file.h"

#include <mutex>
#include <unordered_set>

#include "frazil/base/check.h"
#include "frazil/parallel/thread_pool.h"
#include "frazil/text/utf8.h"

namespace frazil::csv {
namespace {

constexpr size_t kRecordsAtOnce = 1024;
constexpr size_t kMaxSampleReadBytes = 512 << 10;
constexpr size_t kHeaderCheckRows = 20;
constexpr size_t kHeaderCheckFields = 100'000;
// Without a header, the widest of this many records gives the columns.
constexpr size_t kWidthRows = 100;
// Dialect detection needs a minimum number of lines, however long they are.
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

Layout detect(TextStream& stream, const CsvOptions& options, const SchemaRules& rules) {
  while (!stream.reaches_end() && stream.text().size() < kMaxDetectionBytes &&
         stream.source().count_lines(stream.text()) < kDetectionLines) {
    stream.grow();
  }
  return detect_layout(stream.text(), stream.reaches_end(), options, rules);
}

// Refuses a first record that is too wide already, without reading to its end.
void check_first_width(const TextStream& stream, const Syntax& syntax) {
  if (stream.reaches_end() || stream.text().size() < kMaxDetectionBytes) return;
  Records records;
  split_records(syntax, stream.text(), 0, true, 1, records);
  if (!records.rows.empty()) check_column_count(records.rows[0].count, stream.source().file.path);
}

// Numbers the repeats of a name. A name that the file has too is an error, unless all give way.
std::vector<std::string> distinct_names(std::vector<std::string> names, bool are_replaced,
                                        const std::string& path) {
  const std::unordered_set<std::string> own(names.begin(), names.end());
  if (own.size() == names.size()) return names;
  std::unordered_map<std::string, size_t> seen;
  for (std::string& name : names) {
    const size_t repeats = seen[name]++;
    if (repeats == 0) continue;
    const std::string given =
        std::exchange(name, fmt::format("{}_duplicated_{}", name, repeats - 1));
    if (!own.contains(name) || are_replaced) continue;
    fail<DuplicateError>(
        "'{}' repeats the column '{}', and has '{}' too, which the repeat would be called; name "
        "the columns with `new_columns`",
        path, given, name);
  }
  return names;
}

std::vector<std::string> read_header(TextStream& stream, Syntax syntax) {
  syntax.skips_blank_lines = true;
  std::vector<std::string> names;
  take_records(stream, syntax, 1, [&](const Records& records, const Record& row) {
    const TextFile& source = stream.source();
    check_column_count(row.count, source.file.path);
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
    for (const Field& field : fields_of(syntax, stream.text(), records, row))
      names.push_back(replace_invalid_utf8(field.text));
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
  check_column_count(most, stream.source().file.path);
  return most;
}

// With a separator that is given, or a comma, numbers are read as the options spell them.
std::vector<NumberStyle> possible_styles(const CsvOptions& options, const Layout& layout) {
  const std::optional<char> thousands = options.thousands_separator;
  const char point = options.decimal_comma.value_or(thousands == '.') ? ',' : '.';
  if (!layout.has_guessed_separator || thousands == '.' || thousands == ',' ||
      (thousands && options.decimal_comma)) {
    return {{point, thousands}};
  }
  if (thousands) return {{'.', thousands}, {',', thousands}};
  std::vector<NumberStyle> styles(kNumberStyles.begin(), kNumberStyles.end());
  if (options.decimal_comma)
    std::erase_if(styles, [&](NumberStyle style) { return style.point != point; });
  return styles;
}

// Adds the cells of records to the kinds of their columns.
class CellSampler {
 public:
  CellSampler(const Inspector& given, const CsvFile& file,
              const std::function<bool(const std::string&)>& is_wanted = {})
      : file_(file),
        skips_long_lines_(given.options.on_bad_lines == "skip" &&
                          given.options.truncate_ragged_lines != true) {
    for (size_t field = 0; field < file.names.size(); ++field) {
      if (is_wanted && !is_wanted(file.names[field])) continue;
      InferenceRules rules{file.styles, given.options.try_parse_dates,
                           given.options.keep_leading_zeros};
      // For a column with a given type, only the spelling of its values is inferred.
      if (const DataType* type = given.given_type(file.names[field], field)) {
        const bool has_dates = *type == Date || type->id() == TypeId::Datetime;
        if (!has_dates && (!type->is_numeric() || file.styles.size() == 1)) continue;
        rules = {file.styles, has_dates, false, true};
      } else if (!given.infers_types()) {
        continue;
      }
      columns_.push_back({field, rules, null_texts(given.options, file.names[field])});
    }
  }

  bool is_idle() const { return columns_.empty(); }

  void add(std::string_view text, const Records& records, const Record& row,
           std::span<CellKinds> kinds) const {
    if (skips_long_lines_ && row.count > file_.names.size()) return;
    for (const auto& [field, rules, nulls] : columns_) {
      if (field >= row.count) return;
      if (kinds[field].is_text()) continue;
      const size_t begin = records.begin_of(row, field);
      std::string_view cell = text.substr(begin, records.end_of(row, field) - begin);
      if (file_.syntax.skips_space && field > 0 && cell.starts_with(' ')) cell.remove_prefix(1);
      if (cell.empty()) continue;
      // A value has no quotes within it, so they need no unescaping.
      if (cell.size() > 1 && cell.front() == file_.syntax.quote) {
        cell = trim_spaces(cell);
        if (cell.size() > 1 && cell.back() == cell.front()) cell = cell.substr(1, cell.size() - 2);
      }
      if (std::ranges::find(nulls, cell) == nulls.end()) kinds[field].add(cell, rules);
    }
  }

  // A sample delays the start of every scan, so all threads share it.
  void add_in_parallel(std::string_view text, const Records& records,
                       std::vector<CellKinds>& kinds) const {
    constexpr size_t kRowsOfATask = 256;
    const std::span<const Record> rows(records.rows.data(), records.rows.size());
    const std::vector<CellKinds> known = kinds;
    std::mutex mutex;
    parallel_for(divide_up(rows.size(), kRowsOfATask), [&](size_t task) {
      std::vector<CellKinds> own = known;
      const std::span<const Record> rest = rows.subspan(task * kRowsOfATask);
      for (const Record& row : rest.first(std::min(rest.size(), kRowsOfATask)))
        add(text, records, row, own);
      const std::scoped_lock lock(mutex);
      for (size_t i = 0; i < own.size(); ++i) kinds[i].add(own[i]);
    });
  }

 private:
  struct SampledColumn {
    size_t field;
    InferenceRules rules;
    std::vector<std::string> nulls;
  };

  const CsvFile& file_;
  bool skips_long_lines_;
  std::vector<SampledColumn> columns_;
};

// Text that starts within a quoted field gives records with wrong widths or stray quotes.
bool is_in_step(const CsvFile& file, std::string_view text, const Records& records) {
  if (!records.has_quotes && file.has_records_of_several_lines) return false;
  return std::ranges::all_of(records.rows, [&](const Record& row) {
    if (row.count != file.names.size()) return false;
    for (size_t field = 0; field < row.count && records.has_quotes; ++field) {
      const size_t begin = records.begin_of(row, field);
      const std::string_view cell =
          trim_spaces(text.substr(begin, records.end_of(row, field) - begin));
      const char quote = file.syntax.quote.value();
      const bool is_enclosed = cell.size() > 1 && cell.front() == quote && cell.back() == quote;
      if (!is_enclosed && cell.find(quote) != std::string_view::npos) return false;
    }
    return true;
  });
}

std::vector<Field> fields_without_nulls(std::vector<Field> fields, const CsvFile& file,
                                        const CsvOptions& options) {
  for (size_t i = 0; i < std::min(fields.size(), file.names.size()); ++i) {
    if (std::ranges::count(null_texts(options, file.names[i]), fields[i].text) > 0) fields[i] = {};
  }
  return fields;
}

void add_first_records(TextStream& stream, const Inspector& given, size_t rows, CsvFile& file) {
  const CsvOptions& options = given.options;
  const CellSampler sampler(given, file);
  if (sampler.is_idle()) rows = std::min(rows, given.infers_types() ? kHeaderCheckRows : 0);
  const size_t checked_rows =
      std::min(kHeaderCheckRows, kHeaderCheckFields / (file.names.size() + 1) + 2);
  std::vector<std::vector<Field>> first_rows;
  Records records;
  while (file.rows < rows && !(stream.reaches_end() && stream.text().empty())) {
    const std::string_view text = stream.text();
    const size_t end =
        split_records(file.syntax, text, 0, stream.reaches_end(), rows - file.rows, records);
    sampler.add_in_parallel(text, records, file.kinds);
    for (const Record& row : records.rows) {
      file.has_records_of_several_lines |=
          records.has_quotes && records.text_of(row, text).find('\n') != std::string_view::npos;
      if (++file.rows > checked_rows || !given.infers_types()) continue;
      first_rows.push_back(
          fields_without_nulls(fields_of(file.syntax, text, records, row), file, options));
    }
    stream.consume(end);
    if (end == 0) stream.grow();
    // About as much as the other records will take.
    if (end > 0 && file.rows < rows) {
      const size_t record_bytes = end / std::max<size_t>(records.rows.size(), 1) + 1;
      stream.fill(std::min(std::min(rows - file.rows, kSampledRecords) * record_bytes,
                           kMaxSampleReadBytes));
    }
  }
  if (!sampler.is_idle() && !(stream.reaches_end() && stream.text().empty()))
    file.unread_offset = stream.offset();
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

const DataType* Inspector::given_type(const std::string& column, size_t position) const {
  const Schema& types = rules.declared ? *rules.declared : options.schema_overrides;
  if (const std::optional<size_t> found = types.find(column)) return &types[*found].type;
  if (rules.declared) return &Null;
  return position < options.dtypes.size() ? &options.dtypes[position] : nullptr;
}

void Inspector::add_stretch(CsvFile& file, const Stretch& stretch) const {
  Records records;
  split_records(file.syntax, stretch.text(), 0, stretch.reaches_end, SIZE_MAX, records);
  if (!stretch.starts_at_record && !is_in_step(file, stretch.text(), records)) return;
  const CellSampler sampler(*this, file);
  for (const Record& row : records.rows) sampler.add(stretch.text(), records, row, file.kinds);
}

void Inspector::add_all_records(CsvFile& file,
                                const std::function<bool(const std::string&)>& is_wanted) const {
  const CellSampler sampler(*this, file, is_wanted);
  if (!file.unread_offset || sampler.is_idle()) return;
  std::mutex mutex;
  const std::vector<CellKinds> known = file.kinds;
  const auto add_block = [&](size_t /*index*/, const TextBlock& block) {
    std::vector<CellKinds> kinds = known;
    Records records;
    for (size_t from = 0; from < block.bytes.size();) {
      from = split_records(file.syntax, block.text(), from, true, kRecordsAtOnce, records);
      for (const Record& row : records.rows) sampler.add(block.text(), records, row, kinds);
    }
    const std::scoped_lock lock(mutex);
    for (size_t i = 0; i < kinds.size(); ++i) file.kinds[i].add(kinds[i]);
  };
  for_each_block(
      file.body, [&](std::string_view text) { return whole_records(file.syntax, text); },
      add_block);
}

CsvFile Inspector::inspect(
    const ScanFile& file, size_t rows,
    const std::function<void(std::vector<std::string>& names)>& rename) const {
  TextStream stream({file, options.encoding, options.eol_char});
  skip_records(stream, {.quote = std::nullopt, .line_end = options.eol_char},
               options.skip_lines.value_or(0));
  if (const size_t skipped = options.skip_rows.value_or(0); skipped > 0) {
    // As in Polars, blank lines above a header count only after the first row.
    Syntax leading = given_syntax(options);
    leading.skips_blank_lines = options.has_header;
    skip_records(stream, leading, 1);
    skip_records(stream, given_syntax(options), skipped - 1);
  }
  Layout layout = detect(stream, options, rules);
  stream.consume(layout.preamble_bytes);
  const size_t preamble_lines = stream.line() - 1;

  check_first_width(stream, layout.syntax);
  std::vector<std::string> names;
  if (options.has_header) {
    names = distinct_names(read_header(stream, layout.syntax),
                           options.new_columns || options.with_column_names, file.path);
  }
  skip_records(stream, layout.syntax, options.skip_rows_after_header.value_or(0));
  if (!options.has_header) {
    const std::optional<size_t> length = options.infer_schema_length;
    const size_t counted =
        length == kInferFromSample ? kWidthRows : std::max<size_t>(length.value_or(SIZE_MAX), 1);
    names.resize(count_columns(stream, layout.syntax, rules.declared ? 1 : counted));
    for (size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("column_{}", i);
  }
  // In a single column, a blank line is a null.
  layout.syntax.skips_blank_lines = names.size() != 1;
  if (!names.empty()) rename(names);

  CsvFile result{TextBody(stream), layout.syntax, possible_styles(options, layout)};
  result.set_names(std::make_shared<const std::vector<std::string>>(std::move(names)));
  result.body.source.line_end = layout.syntax.line_end;
  result.kinds.resize(result.names.size());
  if (layout.has_title) {
    result.warnings.emplace_back(
        "title", fmt::format("'{}' has {} line(s) above its header, which were skipped; pass "
                             "skip_lines={} to say so, or skip_lines=0 to read them",
                             file.path, preamble_lines, preamble_lines));
  }
  if (layout.doubted_separator) {
    result.warnings.emplace_back(
        "one column",
        fmt::format("'{}' is read as one column, but may be a title above a table; pass "
                    "separator={:?} to read that table, or separator=',' for one column",
                    file.path, *layout.doubted_separator));
  }
  add_first_records(stream, *this, rows, result);
  return result;
}

}  // namespace frazil::csv

#include "frazil/io/csv/csv_reader.h"

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"
#include "frazil/io/widening.h"
#include "frazil/text/utf8.h"

namespace frazil::csv {
namespace {

std::string cure_for(std::string_view text, const DataType& type, NumberStyle numbers) {
  if (std::string cure = date_order_cure(text); type.is_temporal() && !cure.empty()) return cure;
  const auto reads_with = [&](NumberStyle style) {
    return type.is_numeric() &&
           type_of_cell(text, {.styles = {&style, 1}, .keep_leading_zeros = false}).is_numeric();
  };
  if (!reads_with(numbers)) {
    if (reads_with({'.', ','})) return "pass thousands_separator=',', or decimal_comma=True";
    if (reads_with({','})) return "pass decimal_comma=True";
    if (reads_with({})) return "pass decimal_comma=False";
  }
  return "pass `schema_overrides` or infer_schema_length=None for another type, or "
         "`null_values` or ignore_errors=True for nulls";
}

class Reader final : public MorselReader {
 public:
  Reader(const ReadPlan& plan, NextBlock next_block)
      : plan_(plan), next_block_(std::move(next_block)) {}

  size_t advance(size_t max_rows) override {
    do {
      if (!split_window(max_rows)) return 0;
      drop_malformed_records();
      if (plan_.reporter->skips() && !records_.rows.empty()) drop_unconvertible_rows();
    } while (records_.rows.empty());
    return records_.rows.size();
  }

  Column read(size_t column, const Indices* rows) override {
    if (converted_.columns.empty()) return convert(column, rows);
    return rows == nullptr ? converted_.columns[column] : take(converted_.columns[column], *rows);
  }

 private:
  bool split_window(size_t max_rows) {
    while (position_ == block_.bytes.size()) {
      check_stop();
      block_ = {};
      position_ = 0;
      std::optional<TextBlock> block = next_block_();
      if (!block) return false;
      block_ = std::move(*block);
      lines_.emplace(plan_.source, block_);
    }
    const size_t from = position_;
    position_ = split_records(plan_.syntax, block_.text(), from, true, max_rows, records_);
    is_valid_text_ = is_valid_utf8(block_.text().substr(from, position_ - from));
    return true;
  }

  void report(const Record& row, BadLine bad) {
    bad.line = lines_.value().line_at(row.begin);
    plan_.reporter->report(plan_.source.file, std::move(bad));
  }

  std::string_view field_text(const Record& row, size_t field) const {
    const size_t begin = records_.begin_of(row, field);
    return block_.text().substr(begin, records_.end_of(row, field) - begin);
  }

  std::optional<std::string> column_at(size_t field) const {
    const size_t column = std::ranges::find(plan_.fields, field) - plan_.fields.begin();
    if (column == plan_.fields.size()) return std::nullopt;
    return (*plan_.schema)[column].name;
  }

  std::optional<BadLine> fault_of(const Record& row) const {
    const std::string_view text = records_.text_of(row, block_.text());
    if (!is_valid_text_ && !is_valid_utf8(text)) {
      size_t field = 0;
      while (field + 1 < row.count && is_valid_utf8(field_text(row, field))) ++field;
      BadLine bad = not_utf8(0, field_text(row, field));
      bad.column = column_at(field);
      return bad;
    }
    if (records_.ends_in_open_quote && &row == &records_.rows.back()) {
      return BadLine{0, column_at(row.count - 1), std::string(field_text(row, row.count - 1)),
                     "a quote is never closed", "pass quote_char=None if quotes are ordinary text"};
    }
    if (row.count <= plan_.width || plan_.truncates) return std::nullopt;
    return BadLine{0, std::nullopt, std::string(text),
                   fmt::format("found more fields than the {} columns, from column {} on",
                               plan_.width, plan_.width + 1),
                   "pass truncate_ragged_lines=True to drop them, or check `separator` and "
                   "`skip_lines`"};
  }

  void drop_malformed_records() {
    const auto is_whole = [&](const Record& row) { return row.count == plan_.width; };
    is_regular_ = std::ranges::all_of(records_.rows, is_whole);
    if (is_regular_ && is_valid_text_ && !records_.ends_in_open_quote) return;
    size_t kept = 0;
    for (const Record& row : records_.rows) {
      if (std::optional<BadLine> bad = fault_of(row)) {
        report(row, std::move(*bad));
      } else {
        records_.rows[kept++] = row;
      }
    }
    records_.rows.resize(kept);
  }

  // Which rows remain must not depend on which columns a query reads.
  void drop_unconvertible_rows() {
    is_bad_.assign(records_.rows.size(), false);
    converted_ = {records_.rows.size()};
    for (size_t column = 0; column < plan_.fields.size(); ++column) {
      converted_.columns.push_back(convert(column, nullptr));
    }
    Vector<uint32_t> kept;
    for (uint32_t row = 0; row < is_bad_.size(); ++row) {
      if (!is_bad_[row]) kept.push_back(row);
    }
    if (kept.size() < converted_.rows) converted_ = converted_.take(std::move(kept));
    records_.rows.resize(converted_.rows);
  }

  Column convert(size_t column, const Indices* rows) {
    const auto& [name, type] = (*plan_.schema)[column];
    std::vector<uint32_t> misquoted;
    find_cells(plan_.fields[column], rows);
    interpret_cells(plan_.fields[column], name, type, misquoted);
    const ParsedCells parsed = parse_cells(text_, cells_, type, plan_.styles[column]);
    if (plan_.may_widen && !parsed.failures.empty()) throw NeedsWiderTypes();
    if (plan_.options->ignore_errors) return parsed.values;

    const auto fail_row = [&](size_t i, std::string reason, std::string cure) {
      const size_t number = rows != nullptr ? (*rows)[i] : i;
      const Record& row = records_.rows[number];
      const std::string_view text = cells_[i].size == Cell::kNull
                                        ? field_text(row, plan_.fields[column])
                                        : std::string_view(text_ + cells_[i].begin, cells_[i].size);
      if (cure.empty()) cure = cure_for(text, type, plan_.styles[column].numbers);
      report(row, {0, name, std::string(text), std::move(reason), std::move(cure)});
      is_bad_[number] = true;
    };
    for (const uint32_t i : misquoted) {
      fail_row(i, "text follows a closing quote",
               "double the quotes within a quoted field, or pass `escape_char` or quote_char=None");
    }
    for (const uint32_t i : parsed.failures) {
      fail_row(
          i,
          fmt::format(
              "could not parse as {}{}", type.to_string(),
              plan_.styles[column].is_guessed ? ", the type of the rows that were sampled" : ""),
          "");
    }
    return parsed.values;
  }

  void find_cells(size_t field, const Indices* rows) {
    text_ = block_.bytes.as<char>();
    cells_.resize(rows != nullptr ? rows->size() : records_.rows.size());
    Cell* const cells = cells_.data();
    const size_t count = cells_.size();
    const Record* const records = records_.rows.data();
    const uint32_t* const ends = records_.ends.data() + field;
    if (rows == nullptr && is_regular_ && field > 0 && field < plan_.width &&
        records_.separator_start == 0) {
      for (size_t i = 0; i < count; ++i) {
        const uint32_t* const end = ends + records[i].first;
        cells[i] = {end[-1] + 1, end[0] - end[-1] - 1};
      }
      return;
    }
    for (size_t i = 0; i < count; ++i) {
      const Record& row = records[rows != nullptr ? (*rows)[i] : i];
      const uint32_t begin = field < row.count ? records_.begin_of(row, field) : 0;
      cells[i] = {begin, field < row.count ? records_.end_of(row, field) - begin : 0};
    }
  }

  // Deals with spaces, quotes and nulls.
  void interpret_cells(size_t field, const std::string& name, const DataType& type,
                       std::vector<uint32_t>& misquoted) {
    if (plan_.syntax.skips_space && field > 0) {
      for (Cell& cell : cells_) {
        if (cell.size > 0 && text_[cell.begin] == ' ') cell = {cell.begin + 1, cell.size - 1};
      }
    }
    if ((type.storage() == Storage::View || type.has_categories()) &&
        plan_.options->empty_string_is_null) {
      for (Cell& cell : cells_) cell.size = cell.size == 0 ? Cell::kNull : cell.size;
    }
    if (plan_.syntax.escape) {
      remove_escapes(misquoted);
    } else if (records_.has_quotes && plan_.syntax.quote) {
      remove_quotes(*plan_.syntax.quote, misquoted);
    }
    for (const std::string& null : null_texts(*plan_.options, name)) {
      for (Cell& cell : cells_) {
        if (cell.size == null.size() && std::string_view(text_ + cell.begin, cell.size) == null) {
          cell.size = Cell::kNull;
        }
      }
    }
  }

  // In place: a cell is converted only once, and keeps its line ends, so lines still count right.
  void decode(size_t i, std::vector<uint32_t>& misquoted) {
    Cell& cell = cells_[i];
    char* const start = text_ + cell.begin;
    if (const std::optional<std::string> value = decode_field({start, cell.size}, plan_.syntax)) {
      std::fill(std::ranges::copy(*value, start).out, start + cell.size, ' ');
      cell.size = static_cast<uint32_t>(value->size());
    } else {
      cell.size = Cell::kNull;
      misquoted.push_back(static_cast<uint32_t>(i));
    }
  }

  void remove_escapes(std::vector<uint32_t>& misquoted) {
    for (size_t i = 0; i < cells_.size(); ++i) {
      if (cells_[i].size == 0 || cells_[i].size == Cell::kNull) continue;
      const std::string_view field(text_ + cells_[i].begin, cells_[i].size);
      if (field[0] == plan_.syntax.quote || field.find(*plan_.syntax.escape) != field.npos)
        decode(i, misquoted);
    }
  }

  void remove_quotes(char quote, std::vector<uint32_t>& misquoted) {
    for (size_t i = 0; i < cells_.size(); ++i) {
      Cell& cell = cells_[i];
      if (cell.size == 0 || cell.size == Cell::kNull || text_[cell.begin] != quote) continue;
      const std::string_view field(text_ + cell.begin, cell.size);
      if (!records_.has_inner_quotes || field.find(quote, 1) == field.size() - 1) {
        cell = {cell.begin + 1, cell.size - 2};
      } else {
        decode(i, misquoted);
      }
    }
  }

  const ReadPlan& plan_;
  NextBlock next_block_;
  TextBlock block_;
  std::optional<LineFinder> lines_;
  size_t position_ = 0;

  Records records_;
  bool is_valid_text_ = true;
  bool is_regular_ = true;
  char* text_ = nullptr;
  Vector<Cell> cells_;
  // Where bad lines are skipped.
  Batch converted_;
  std::vector<bool> is_bad_;
};

}  // namespace

std::unique_ptr<MorselReader> open_reader(const ReadPlan& plan, NextBlock next_block) {
  return std::make_unique<Reader>(plan, std::move(next_block));
}

}  // namespace frazil::csv

#include "shell/results.h"

#include "frazil/api/as_text.h"
#include "frazil/api/callbacks.h"
#include "frazil/api/column_names.h"
#include "frazil/api/concat.h"
#include "frazil/display/terminal_text.h"
#include "shell/console.h"
#include "shell/table_view.h"

namespace frazil::shell {
namespace {

// The bar would be drawn among the rows, so rows that stream to a terminal get none.
QueryOptions streaming() {
  QueryOptions options = stoppable();
  if (is_output_a_terminal()) options.progress = false;
  return options;
}

void print_table(const LazyFrame& rows, size_t most_rows) {
  const size_t last_count = most_rows / 2;
  std::vector<DataFrame> first;
  std::optional<DataFrame> last;
  size_t total = 0;
  sink_batches(
      rows,
      [&](const DataFrame& part) {
        if (total < most_rows) first.push_back(part.head(most_rows - total));
        const bool is_enough = !last || part.height() >= last_count;
        last = (is_enough ? part : last->vstack(part)).tail(last_count);
        total += part.height();
        return false;
      },
      {}, stoppable());
  TableView view{first.empty() ? rows.clear().collect() : concat(first), {}, counted(total, "row")};
  if (total > most_rows) {
    view.first_rows = view.first_rows.head(most_rows - last_count);
    view.last_rows = last;
    view.row_count += " (" + std::to_string(most_rows) + " shown)";
  }
  write_output(draw_table(view, screen_size().columns, uses_color()));
}

// A backslash makes text of any mark, so a cell cannot become a link, an image or HTML.
std::string markdown_cell(std::string_view text) {
  std::string cell = " ";
  const std::string shown = escape_controls(text);
  for (size_t i = 0; i < shown.size(); ++i) {
    const auto is_word = [&](size_t at) {
      return std::isalnum(static_cast<uint8_t>(shown[at])) != 0;
    };
    const bool is_within_word = i > 0 && is_word(i - 1) && is_word(i + 1);
    if (std::string_view("\\|`*[]<>&~$").find(shown[i]) != std::string_view::npos ||
        (shown[i] == '_' && !is_within_word)) {
      cell += '\\';
    }
    cell += shown[i];
  }
  return cell + " |";
}

void print_markdown(const LazyFrame& rows) {
  std::string text = "|";
  std::string rule = "\n|";
  std::vector<Expr> texts;
  for (const auto& [name, type] : rows.collect_schema()) {
    text += markdown_cell(name);
    rule += type.is_numeric() ? " ---: |" : " --- |";
    texts.push_back(as_text(exact(name), type).alias(name));
  }
  text += rule + "\n";
  const auto print_part = [&](const DataFrame& part) {
    for (const Batch& batch : part.table().to_batches()) {
      for (size_t row = 0; row < batch.rows; ++row) {
        text += "|";
        for (const Column& column : batch.columns)
          text += markdown_cell(column.is_valid(row) ? column.string_at(row) : "");
        text += "\n";
      }
    }
    write_output(std::exchange(text, {}));
    return false;
  };
  sink_batches(rows.select(texts), print_part, {}, streaming());
  write_output(text);
}

// Passes a sink's text on. At a terminal, only the line ends between records stay as they are.
class TextPrinter {
 public:
  explicit TextPrinter(bool is_csv) : is_csv_(is_csv) {}

  void add(std::string_view bytes) {
    if (bytes.empty()) return;
    ends_line_ = bytes.ends_with('\n');
    // A header waits for the first rows, so that a query which fails at once prints nothing.
    if (std::exchange(is_first_, false) && may_be_header(bytes)) {
      held_ = bytes;
    } else if (is_terminal_) {
      held_ += bytes;
      print_escaped(held_.rfind('\n') + 1);
    } else {
      write_output(std::exchange(held_, {}));
      write_output(bytes);
    }
  }

  void finish() {
    if (!ends_line_) held_ += '\n';
    is_terminal_ ? print_escaped(held_.size()) : write_output(held_);
  }

 private:
  bool may_be_header(std::string_view bytes) const {
    return is_csv_ ? bytes.find('\n') + 1 == bytes.size() : bytes == "[";
  }

  void print_escaped(size_t size) {
    std::string shown;
    for (size_t start = 0, i = 0; i < size; ++i) {
      is_quoted_ ^= is_csv_ && held_[i] == '"';
      if (held_[i] != '\n') continue;
      shown += escape_controls(std::string_view(held_).substr(start, i - start));
      shown += is_quoted_ ? "\\n" : "\n";
      start = i + 1;
    }
    held_.erase(0, size);
    write_output(shown);
  }

  const bool is_csv_;
  const bool is_terminal_ = is_output_a_terminal();
  std::string held_;
  bool is_first_ = true;
  bool ends_line_ = true;
  bool is_quoted_ = false;
};

}  // namespace

QueryOptions stoppable() { return {.check_interrupt = check_signals}; }

LazyFrame writable_as(const std::string& format, const LazyFrame& rows) {
  if (format != "csv" && !format.ends_with("json")) return rows;
  std::vector<Expr> changed;
  for (const auto& [name, type] : rows.collect_schema()) {
    if (!type.is_nested() && type != Binary && type.id() != TypeId::Duration) continue;
    changed.push_back((format == "csv" ? as_text : without_bytes)(exact(name), type).alias(name));
  }
  return changed.empty() ? rows : rows.with_columns(changed);
}

void print_rows(const LazyFrame& rows, const Output& output) {
  if (output.format == "table") return print_table(rows, output.table_rows);
  if (output.format == "markdown") return print_markdown(rows);
  TextPrinter printer(output.format == "csv");
  const Target target(Target::Write([&](std::string_view bytes) { printer.add(bytes); }));
  const LazyFrame plain = writable_as(output.format, rows);
  if (output.format == "csv") plain.sink_csv(target, {}, streaming());
  if (output.format == "json") plain.sink_json(target, streaming());
  if (output.format == "ndjson") plain.sink_ndjson(target, {}, streaming());
  printer.finish();
}

}  // namespace frazil::shell

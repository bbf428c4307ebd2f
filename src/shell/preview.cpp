// What can be said of files without reading all of them: their first rows, and their layout.

#include <unistd.h>

#include "frazil/api/column_names.h"
#include "frazil/api/functions.h"
#include "frazil/base/check.h"
#include "frazil/fs/paths.h"
#include "frazil/io/detect_format.h"
#include "shell/commands.h"
#include "shell/console.h"
#include "shell/table_view.h"

namespace frazil::shell {
namespace {

constexpr size_t kPreviewRows = 20;
// The table's borders and header, its footer, and the next prompt.
constexpr size_t kOtherLines = 9;
// The footers of this many local files take a few milliseconds.
constexpr size_t kMostCountedFiles = 32;

std::string size_text(size_t bytes) {
  if (bytes < 1000) return counted(bytes, "byte");
  auto size = static_cast<double>(bytes) / 1000;
  size_t unit = 0;
  for (; size >= 999.95; size /= 1000) ++unit;
  return fmt::format("{:.1f} {}B", size, "kMGTPE"[unit]);
}

size_t with_two_digits(size_t count) {
  size_t step = 1;
  while (count / step >= 100) step *= 10;
  return (count + step / 2) / step * step;
}

size_t count_rows(const LazyFrame& rows) {
  try {
    return rows.select(len()).collect(stoppable()).item().as_int();
  } catch (const ComputeError&) {
    // `len` has only 32 bits. A sum is slower, and meets any other fault again.
    const LazyFrame ones = rows.with_columns(lit(1, Int64).alias("one"));
    return ones.select(col("one").sum()).collect(stoppable()).item().as_int();
  }
}

FilesLayout layout_of(const Job& job) {
  return inspect_layout(Reading::inputs(job.paths).items(), job.reading.files, job.reading.csv);
}

// For files that have more than `shown` rows.
std::string row_count_text(const Job& job, const LazyFrame& rows, const FilesLayout& layout,
                           size_t shown) {
  const bool is_cheap =
      layout.files == 1 || (layout.files <= kMostCountedFiles && is_local_path(job.paths[0]));
  if (layout.format == "parquet" && is_cheap) return counted(count_rows(rows), "row");
  if (layout.estimated_rows > std::max(shown, kPreviewRows))
    return "about " + counted(std::max(with_two_digits(*layout.estimated_rows), shown + 1), "row");
  return "more than " + counted(shown, "row");
}

}  // namespace

void preview(const Job& job, std::optional<size_t> rows) {
  const Screen screen = screen_size();
  const size_t count = rows.value_or(
      std::clamp<size_t>(screen.lines - std::min(screen.lines, kOtherLines), 3, kPreviewRows));
  const size_t one_more = std::max(count, count + 1);
  if (job.output.format != "table") {
    const DataFrame first = job.scan(job.reading).head(one_more).collect(stoppable());
    print_rows(first.head(count).lazy(), job.output);
    if (first.height() > count && !rows && isatty(STDERR_FILENO) != 0)
      write_message(
          fmt::format("these are the first {} rows; `frazil convert FILE -` gives all", count));
    return;
  }
  const FilesLayout layout = layout_of(job);
  const LazyFrame all = job.scan(job.reading);
  const Schema schema = all.collect_schema();
  const std::vector<std::string> names = schema.names();
  const auto unread =
      names.begin() + static_cast<ptrdiff_t>(most_columns_within(schema, screen.columns));
  const DataFrame first =
      all.select(exact(std::vector(names.begin(), unread))).head(one_more).collect(stoppable());

  TableView view{
      first.head(count), {}, counted(first.height(), "row"), {unread, names.end()}, layout.format};
  if (first.height() > count)
    view.row_count = fmt::format("{} ({} shown)", row_count_text(job, all, layout, count), count);
  if (layout.bytes) view.origin += ", " + size_text(*layout.bytes);
  if (layout.files > 1) view.origin += " in " + counted(layout.files, "file");
  write_output(draw_table(view, screen.columns, uses_color()));
}

void print_schema(const Job& job) {
  const FilesLayout layout = layout_of(job);
  const LazyFrame rows = job.scan(job.reading);
  std::array<std::vector<std::string>, 3> cells;
  const auto add = [&](const char* kind, const std::string& name, const std::string& value) {
    cells[0].emplace_back(kind);
    cells[1].push_back(name);
    cells[2].push_back(value);
  };
  for (const auto& [name, type] : rows.collect_schema()) add("column", name, type.to_string());
  add("input", "format", layout.format);
  add("input", "files", std::to_string(layout.files));
  if (layout.bytes) add("input", "bytes", std::to_string(*layout.bytes));
  if (layout.format == "parquet") add("input", "rows", std::to_string(count_rows(rows)));
  for (const auto& [name, value] : layout.details)
    add(layout.files > 1 ? "first file" : "input", name, value);
  const DataFrame report{Series("kind", cells[0]), Series("name", cells[1]),
                         Series("value", cells[2])};
  print_rows(report.lazy(), {job.output.format, SIZE_MAX});
}

}  // namespace frazil::shell

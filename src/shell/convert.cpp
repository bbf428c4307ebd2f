// `frazil convert` is SQL's COPY, with every value bound as a parameter.

#include "frazil/api/functions.h"
#include "frazil/api/sql.h"
#include "frazil/base/check.h"
#include "frazil/io/file_names.h"
#include "shell/commands.h"
#include "shell/console.h"

namespace frazil::shell {
namespace {

std::string format_to_write(const Conversion& conversion) {
  if (!conversion.format.empty()) return conversion.format;
  const FileName name(conversion.target);
  if (!name.format.empty()) return name.format;
  const bool is_folder = !conversion.partition_by.empty() || conversion.max_rows_per_file;
  if (is_folder && name.extension.empty()) return "parquet";
  fail<ArgumentError>(
      "the extension '{}' does not tell a format that frazil writes; use .parquet, .csv, .tsv, "
      ".json, .ndjson, .arrow or .arrows, or pass --to",
      name.extension);
}

void copy(const LazyFrame& rows, const Conversion& conversion, const std::string& format) {
  std::string statement = "COPY source TO ? (mkdir true";
  SqlParameters values{{lit(conversion.target)}};
  const auto add = [&](const char* option, const Expr& value) {
    statement += fmt::format(", {} ?", option);
    values.positional.push_back(value);
  };
  add("format", format);
  if (!conversion.compression.empty()) add("compression", conversion.compression);
  if (conversion.compression_level) add("compression_level", *conversion.compression_level);
  if (conversion.max_rows_per_file) add("max_rows_per_file", *conversion.max_rows_per_file);
  if (!conversion.mode.empty()) add("mode", conversion.mode);
  if (!conversion.partition_by.empty())
    add("partition_by", list_of({conversion.partition_by.begin(), conversion.partition_by.end()}));
  SQLContext context;
  context.register_table("source", writable_as(format, rows));
  static_cast<void>(context.execute(statement + ")", values, stoppable()));
}

}  // namespace

void convert(const Job& job, const Conversion& conversion) {
  if (conversion.target != "-") {
    const std::string format = format_to_write(conversion);
    return job.reading.widening(
        job.paths, [&](const Reading& reading) { copy(job.scan(reading), conversion, format); });
  }
  const std::string format = conversion.format.empty() ? job.output.format : conversion.format;
  const bool is_text = std::ranges::count(kOutputFormats, format) > 0;
  if (!conversion.partition_by.empty() || conversion.max_rows_per_file)
    fail<ArgumentError>("partitions need a folder, and not standard output");
  if (is_text && conversion.compression.empty())
    return print_rows(job.scan(job.reading), {format, job.output.table_rows});
  if (is_output_a_terminal())
    fail<ArgumentError>("this output is not text; redirect it, or name a file");
  Conversion piped = conversion;
  piped.target = "/dev/stdout";
  copy(job.scan(job.reading), piped, format);
}

}  // namespace frazil::shell

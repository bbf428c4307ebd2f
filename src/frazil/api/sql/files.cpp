#include "frazil/api/sql/files.h"

#include "frazil/api/scan.h"
#include "frazil/api/sink.h"
#include "frazil/api/sql/named_options.h"
#include "frazil/frontend/sql/lexer.h"
#include "frazil/frontend/sql/sql_step.h"
#include "frazil/io/file_names.h"
#include "frazil/io/option_fields.h"

namespace frazil::sql_frontend {
namespace {

// Empty for a function that reads no file.
std::string format_read_by(const std::string& function) {
  static const std::map<std::string, std::string> kReaders{
      {"read_parquet", "parquet"}, {"parquet_scan", "parquet"}, {"read_csv", "csv"},
      {"read_csv_auto", "csv"},    {"read_ipc", "ipc"},         {"read_json", "json"},
      {"read_json_auto", "json"},  {"read_ndjson", "ndjson"}};
  const auto found = kReaders.find(function);
  return found != kReaders.end() ? found->second : "";
}

LazyFrame scan_file(const std::string& format, const std::vector<std::string>& paths,
                    const NamedOptions& read) {
  ScanOptions scan;
  for_each_field(scan, read);
  if (bool merges = false; read("union_by_name", merges) && merges) scan.schema_mode = "merge";
  if (bool has_paths = false; read("filename", has_paths) && has_paths)
    scan.include_file_paths = "filename";
  if (format == "parquet") return scan_parquet(paths, scan);
  if (format == "ipc") return scan_ipc(paths, scan);
  if (format == "csv") {
    CsvOptions csv;
    for_each_field(csv, read);
    read("nullstr", csv.null_values);
    if (read("header", csv.has_header) || read("has_header", csv.has_header))
      csv.prefers_first_line = true;
    return scan_csv(paths, csv, scan);
  }
  JsonOptions json;
  for_each_field(json, read);
  return format == "json" ? scan_json(paths, json, scan) : scan_ndjson(paths, json, scan);
}

std::vector<std::string> paths_of(const TableRef& table) {
  if (table.kind == TableRef::Kind::File) return {table.name};
  if (std::ranges::count_if(table.arguments, [](const Aliased& one) { return !one.alias; }) != 1 ||
      table.arguments[0].alias)
    fail_at(table.span,
            "{} takes a path or a list of them, and then options such as `name => value`",
            table.name);
  std::vector<std::string> paths;
  NamedOptions::convert(evaluate_constant(*table.arguments[0].value, "a path"), paths);
  if (paths.empty()) fail_at(table.span, "{} needs a path", table.name);
  return paths;
}

// A name without an extension is a folder of Parquet files.
std::string format_to_write(const FileName& name, const Span& span) {
  if (!name.format.empty()) return name.format;
  if (name.extension == ".txt") return "csv";
  if (name.extension.empty()) return "parquet";
  fail_at<SQLInterfaceError>(
      span, "the extension '{}' does not tell the format; name it, as in COPY ... (FORMAT csv)",
      name.extension);
}

template <typename WriteOptions>
WriteOptions filled(WriteOptions options, const NamedOptions& read) {
  for_each_field(options, read);
  return options;
}

Target target_of(const std::string& path, const NamedOptions& read) {
  const TargetOptions options = filled(TargetOptions(), read);
  PartitionBy partitions{path};
  const bool has_keys = read("partition_by", partitions.key);
  const bool has_rows = read("max_rows_per_file", partitions.max_rows_per_file);
  const bool has_bytes = read("approximate_bytes_per_file", partitions.approximate_bytes_per_file);
  if (!has_keys && !has_rows && !has_bytes) return {path, options};
  return {filled(std::move(partitions), read), options};
}

CsvWriteOptions csv_options(const FileName& name, const NamedOptions& read) {
  CsvWriteOptions options{.separator = name.extension == ".tsv" ? '\t' : ',',
                          .compression = {name.compression}};
  read("header", options.include_header);
  read("null", options.null_value);
  read("nullstr", options.null_value);
  return filled(std::move(options), read);
}

ParquetWriteOptions parquet_options(const NamedOptions& read) {
  ParquetWriteOptions options = filled(ParquetWriteOptions(), read);
  options.compression = ascii_lower(options.compression);
  return options;
}

}  // namespace

PreparedQuery prepare_query(const Statement& statement, Parameters parameters,
                            bool may_read_files) {
  const Span& whole = statement.query_span;
  PreparedQuery query{statement.is_bare_table ? "FROM " : "", std::move(parameters)};
  query.has_open_pivot = statement.open_pivot.has_value();
  size_t copied = whole.begin;
  // Each ? is given its number, since those within the parts that are cut would no longer count.
  const auto copy_until = [&](size_t end) {
    for (size_t i = 0; i < statement.question_marks.size(); ++i) {
      const size_t mark = statement.question_marks[i];
      if (mark < copied || mark >= end) continue;
      query.text += fmt::format("{}${} ", statement.text->substr(copied, mark - copied), i + 1);
      copied = mark + 1;
    }
    query.text += statement.text->substr(copied, end - copied);
  };
  for (const TableRefPtr& table : statement.tables) {
    if (table->kind == TableRef::Kind::Name) query.tables.push_back(table->name);
    const bool is_path = table->kind == TableRef::Kind::File;
    if (!is_path &&
        (table->kind != TableRef::Kind::Function || format_read_by(table->name).empty()))
      continue;
    if (!may_read_files)
      fail_at<SQLInterfaceError>(table->span, "this context does not allow reading files");
    if (table->span.begin < copied || table->span.end > whole.end || table->has_ordinality)
      fail_at(table->span, "a file cannot be read here");
    const std::vector<std::string> paths =
        pointing_errors_to(table->span, [&] { return paths_of(*table); });
    const FileName file(paths[0]);
    const NamedOptions options(table->arguments);
    const LazyFrame rows = is_path ? pointing_errors_to(table->span, [&] { return scan(paths); })
                                   : scan_file(format_read_by(table->name), paths, options);
    options.check_all_read(table->name);
    const std::string name =
        fmt::format("file {}: {}{}", query.files.size() + 1, file.stem, file.extension);
    query.files[name] = rows.plan();
    copy_until(table->span.begin);
    query.text += quote_name(name);
    if (table->alias.empty() && !statement.is_bare_table)
      query.text += " AS " + quote_name(file.stem);
    copied = table->span.end;
  }
  copy_until(whole.end);
  // A parameter that only gave a path or an option may be a secret too.
  if (!query.files.empty() || statement.path) {
    const Parameters all = std::exchange(query.parameters, {});
    parse_statement(query.text, all, &query.parameters);
  }
  return query;
}

void copy_to_file(const Statement& statement, const LazyFrame& rows, const QueryOptions& options) {
  const Span& span = statement.path->span;
  const std::string path = pointing_errors_to(
      span, [&] { return evaluate_constant(*statement.path, "COPY").as_string(); });
  const FileName name(path);
  const NamedOptions read(statement.options);
  std::string format;
  format = read("format", format) ? ascii_lower(format) : format_to_write(name, span);
  const Target target = target_of(path, read);
  // The options are read, and any unknown one refused, before a byte is written.
  const auto checked = [&](auto format_options) {
    read.check_all_read("COPY to " + format);
    return format_options;
  };
  if (format == "parquet")
    return rows.sink_parquet(target, checked(parquet_options(read)), options);
  if (format == "csv") return rows.sink_csv(target, checked(csv_options(name, read)), options);
  if (format == "ipc" || format == "arrow")
    return rows.sink_ipc(target, checked(filled(IpcWriteOptions(), read)), options);
  if (format == "ipc_stream")
    return rows.sink_ipc_stream(target, checked(filled(IpcWriteOptions(), read)), options);
  if (format == "ndjson" || format == "jsonl")
    return rows.sink_ndjson(target, checked(filled(TextCompression{name.compression}, read)),
                            options);
  if (format == "json")
    return write_rows(
        rows, target,
        json_format(JsonLayout::Array, checked(filled(TextCompression{name.compression}, read))),
        options);
  fail_at(span, "COPY writes parquet, csv, ipc, ipc_stream, ndjson or json, and not '{}'", format);
}

}  // namespace frazil::sql_frontend

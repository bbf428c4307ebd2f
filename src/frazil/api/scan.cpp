#include "frazil/api/scan.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/io/detect_format.h"
#include "frazil/io/file_scan.h"
#include "frazil/io/formats.h"
#include "frazil/io/text/bad_lines.h"
#include "frazil/io/widening.h"

namespace frazil {
namespace {

LazyFrame scan_of(FileScan scan) {
  return LazyFrame::from_plan(make_scan(file_scan_source(std::move(scan))));
}

// A pipe gives its bytes only once, so it gets the widest types at once.
template <typename Scan>
DataFrame read_of(const Inputs& inputs, ScanOptions options, const Scan& scan) {
  options.is_widened = std::ranges::any_of(inputs.items(), [](const Input& input) {
    std::error_code unknown;
    return std::filesystem::is_other(input.path, unknown);
  });
  if (options.is_widened) return scan(options).collect();
  return read_widening(options, [&](const ScanOptions& tried) { return scan(tried).collect(); });
}

}  // namespace

LazyFrame scan(const Inputs& inputs, const ScanOptions& options, const CsvOptions& csv) {
  const auto [format, is_folder] = detect_format(inputs.items(), options);
  FileScan files{format, inputs.items(), options};
  if (is_folder && !options.hive_partitioning) files.scan.hive_partitioning = true;
  if (format == "csv") {
    files.text = csv;
  } else if (format.ends_with("json")) {
    files.text = JsonOptions{csv.schema_overrides, csv.infer_schema_length, csv.encoding,
                             csv.ignore_errors,    csv.on_bad_lines,        csv.rejects};
  } else if (format != "parquet" && format != "ipc") {
    fail<NotImplementedError>("only frazil's Python package reads this file, with read_{}", format);
  }
  return scan_of(std::move(files));
}

DataFrame read(const Inputs& inputs, const ScanOptions& options, const CsvOptions& csv) {
  return read_of(inputs, options, [&](const auto& tried) { return scan(inputs, tried, csv); });
}

LazyFrame scan_parquet(const Inputs& inputs, const ScanOptions& scan) {
  return scan_of({"parquet", inputs.items(), scan});
}

LazyFrame scan_ipc(const Inputs& inputs, const ScanOptions& scan) {
  return scan_of({"ipc", inputs.items(), scan});
}

LazyFrame scan_csv(const Inputs& inputs, const CsvOptions& options, const ScanOptions& scan) {
  return scan_of({"csv", inputs.items(), scan, options});
}

LazyFrame scan_ndjson(const Inputs& inputs, const JsonOptions& options, const ScanOptions& scan) {
  return scan_of({"ndjson", inputs.items(), scan, options});
}

LazyFrame scan_json(const Inputs& inputs, const JsonOptions& options, const ScanOptions& scan) {
  return scan_of({"json", inputs.items(), scan, options});
}

LazyFrame scan_lines(const Inputs& inputs, const LinesOptions& options, const ScanOptions& scan) {
  return scan_of({"lines", inputs.items(), scan, options});
}

DataFrame read_lines(const Inputs& inputs, const LinesOptions& options, const ScanOptions& scan) {
  return scan_lines(inputs, options, scan).collect();
}

DataFrame read_parquet(const Inputs& inputs, const ScanOptions& scan) {
  return read_of(inputs, scan, [&](const auto& tried) { return scan_parquet(inputs, tried); });
}

DataFrame read_ipc(const Inputs& inputs, const ScanOptions& scan) {
  return scan_ipc(inputs, scan).collect();
}

DataFrame read_ipc_stream(const Inputs& inputs, const ScanOptions& scan) {
  return read_ipc(inputs, scan);
}

DataFrame read_csv(const Inputs& inputs, const CsvOptions& options, const ScanOptions& scan) {
  return read_of(inputs, scan, [&](const auto& tried) { return scan_csv(inputs, options, tried); });
}

DataFrame read_ndjson(const Inputs& inputs, const JsonOptions& options, const ScanOptions& scan) {
  return read_of(inputs, scan,
                 [&](const auto& tried) { return scan_ndjson(inputs, options, tried); });
}

DataFrame read_json(const Inputs& inputs, const JsonOptions& options, const ScanOptions& scan) {
  return read_of(inputs, scan,
                 [&](const auto& tried) { return scan_json(inputs, options, tried); });
}

std::map<std::string, std::string> read_parquet_metadata(const Inputs& inputs,
                                                         const ScanOptions& scan) {
  return parquet_metadata(inputs.items(), scan);
}

DataFrame Rejects::to_frame() const { return DataFrame(log_->to_table()); }

}  // namespace frazil

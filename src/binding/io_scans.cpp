// Scans of files. Each takes a dict of keywords, and a list of bytes objects and of locations as
// to_location() takes them.

#include "binding/host_file_system.h"
#include "binding/io_keywords.h"
#include "binding/serial.h"
#include "frazil/api/scan.h"
#include "frazil/base/check.h"
#include "frazil/context/warning.h"
#include "frazil/io/detect_format.h"

namespace frazil::binding {
namespace {

Inputs to_inputs(const nb::list& sources) {
  std::vector<Input> inputs;
  for (const nb::handle source : sources) {
    if (nb::bytes bytes; nb::try_cast(source, bytes)) {
      inputs.push_back({"in-mem", Buffer::borrow(bytes.c_str(), bytes.size(), share(bytes))});
    } else {
      auto [path, host] = to_location(source);
      inputs.push_back({.path = std::move(path), .host = std::move(host)});
    }
  }
  return inputs;
}

template <typename TextOptions>
TextOptions text_options(const Keywords& keywords, TextOptions options = {}) {
  if (keywords.has("infer_schema_length")) options.infer_schema_length.reset();
  keywords.read("rejects", options.rejects);
  return read_fields(keywords, std::move(options));
}

CsvOptions csv_options(const Keywords& keywords) {
  auto options = text_options(keywords, CsvOptions{.quote_char = {}});
  if (nb::object function = keywords["with_column_names"]; !function.is_none()) {
    options.with_column_names = [function =
                                     share(std::move(function))](std::vector<std::string> names) {
      const HeldGil gil;
      if (!nb::try_cast(call_python(*function, names), names)) {
        raise_python(PyExc_TypeError, "`with_column_names` must return a list of strings");
      }
      return names;
    };
  }
  return options;
}

LazyFrame scan_format(const std::string& format, const nb::list& sources, nb::handle given) {
  const Keywords keywords(given);
  const Inputs inputs = to_inputs(sources);
  const ScanOptions options = read_fields<ScanOptions>(keywords);
  if (format == "parquet") return scan_parquet(inputs, options);
  if (format == "ipc") return scan_ipc(inputs, options);
  if (format == "lines") return scan_lines(inputs, read_fields<LinesOptions>(keywords), options);
  if (format == "csv") return scan_csv(inputs, csv_options(keywords), options);
  return (format == "json" ? scan_json : scan_ndjson)(inputs, text_options<JsonOptions>(keywords),
                                                      options);
}

LazyFrame scan_sources(const std::string& format, const nb::list& sources, nb::handle keywords) {
  const LazyFrame query = scan_format(format, sources, keywords);
  bool has_functions = !Keywords(keywords)["with_column_names"].is_none();
  for (const nb::handle source : sources) has_functions |= nb::isinstance<nb::tuple>(source);
  if (!has_functions) return python_scan(query);
  return python_scan(query, nb::make_tuple("scan", nb::make_tuple(format, sources, keywords)));
}

nb::dict parquet_metadata(const nb::list& sources, nb::handle keywords) {
  const Inputs inputs = to_inputs(sources);
  const auto options = read_fields<ScanOptions>(Keywords(keywords));
  const auto pairs = without_gil([&] { return read_parquet_metadata(inputs, options); });
  nb::dict metadata;
  for (const auto& [key, value] : pairs) metadata[lossy_text(key)] = lossy_text(value);
  return metadata;
}

nb::tuple format_of(const nb::list& sources, nb::handle keywords) {
  const Inputs inputs = to_inputs(sources);
  const auto options = read_fields<ScanOptions>(Keywords(keywords));
  const auto found = without_gil([&] { return detect_format(inputs.items(), options); });
  return nb::make_tuple(found.format, found.is_folder);
}

void warn_in_python(const std::string& message) {
  const HeldGil gil;
  static Imported give("frazil._warnings", "warn");
  call_python(*give, lossy_text(message));
}

}  // namespace

void bind_scans(nb::module_& module) {
  set_warning_handler(warn_in_python);
  nb::class_<Rejects>(module, "Rejects")
      .def(nb::init<>())
      .def("to_frame", &Rejects::to_frame, WithoutGil());
  module.def("scan", scan_sources);
  module.def("detect_format", format_of);
  module.def("parquet_metadata", parquet_metadata);
}

}  // namespace frazil::binding

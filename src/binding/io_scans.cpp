// Scans of files. Each takes a dict of keywords, and a list of paths, bytes objects and pairs of a
// URL and the function that lists its files.

#include "binding/io_keywords.h"
#include "binding/serial.h"
#include "frazil/api/scan.h"
#include "frazil/base/check.h"
#include "frazil/context/warning.h"
#include "frazil/io/option_fields.h"

namespace frazil::binding {
namespace {

// Python's errors become IoErrors, which the readers of all formats pass on as they are.
template <typename Action>
auto reaching(const std::string& path, const Action& action) {
  const nb::gil_scoped_acquire gil;
  try {
    return action();
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) throw;
    throw IoError(fmt::format("cannot read '{}': {}", path, nb::repr(error.value()).c_str()));
  }
}

RemoteFile to_remote_file(nb::handle file) {
  const std::string path = to_path(file.attr("path"));
  return {path, nb::cast<size_t>(file.attr("size")),
          [path, file = share(nb::borrow(file))](size_t offset, std::span<char> out) {
            reaching(path, [&] {
              const nb::bytes bytes(file->attr("read")(offset, out.size()));
              if (bytes.size() != out.size()) {
                throw IoError(fmt::format("'{}' changed its size while it was read", path));
              }
              std::memcpy(out.data(), bytes.c_str(), out.size());
            });
          }};
}

Input to_remote_input(nb::handle pair) {
  return {.path = to_path(pair[0]), .list = [list = share(pair[1])] {
            const nb::gil_scoped_acquire gil;
            std::vector<RemoteFile> files;
            for (const nb::handle file : (*list)()) files.push_back(to_remote_file(file));
            return files;
          }};
}

Inputs to_inputs(const nb::list& sources) {
  std::vector<Input> inputs;
  for (const nb::handle source : sources) {
    if (nb::bytes bytes; nb::try_cast(source, bytes)) {
      inputs.push_back({"in-mem", Buffer::borrow(bytes.c_str(), bytes.size(), share(bytes))});
    } else if (nb::isinstance<nb::tuple>(source)) {
      inputs.push_back(to_remote_input(source));
    } else {
      inputs.push_back({to_path(source)});
    }
  }
  return inputs;
}

template <typename Settings>
Settings read_fields(const Keywords& keywords, Settings options = {}) {
  for_each_field(options, [&](const char* name, auto& field) { keywords.read(name, field); });
  return options;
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
      const nb::gil_scoped_acquire gil;
      if (!nb::try_cast((*function)(names), names)) {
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

LazyFrame scan(const std::string& format, const nb::list& sources, nb::handle keywords) {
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

void warn_in_python(const std::string& message) {
  const nb::gil_scoped_acquire gil;
  static Imported give("frazil._warnings", "warn");
  (*give)(lossy_text(message));
}

}  // namespace

void bind_scans(nb::module_& module) {
  set_warning_handler(warn_in_python);
  nb::class_<Rejects>(module, "Rejects")
      .def(nb::init<>())
      .def("to_frame", &Rejects::to_frame, WithoutGil());
  module.def("scan", scan);
  module.def("parquet_metadata", parquet_metadata);
}

}  // namespace frazil::binding

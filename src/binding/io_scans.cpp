// Scans of files. Each takes a dict of keywords, and a list of paths, bytes objects and pairs of a
// URL and the function that lists its files.

#include "binding/io_keywords.h"
#include "frazil/api/scan.h"
#include "frazil/base/check.h"
#include "frazil/base/warning.h"
#include "frazil/plan/source.h"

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

// Opening files takes threads, which may need the GIL. So whoever asks for a schema must drop it.
class SourceWithoutGil final : public Source {
 public:
  explicit SourceWithoutGil(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  std::shared_ptr<const Dataset> open() const override {
    std::optional<nb::gil_scoped_release> released;
    if (PyGILState_Check() != 0) released.emplace();
    return source_->open();
  }
  std::string describe() const override { return source_->describe(); }

 private:
  std::shared_ptr<const Source> source_;
};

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

#define FRAZIL_READ(name) keywords.read(#name, options.name)

ScanCastOptions cast_options(const Keywords& keywords) {
  ScanCastOptions options;
  FRAZIL_READ(integer_cast);
  FRAZIL_READ(float_cast);
  FRAZIL_READ(datetime_cast);
  FRAZIL_READ(missing_struct_fields);
  FRAZIL_READ(extra_struct_fields);
  FRAZIL_READ(categorical_to_string);
  return options;
}

ScanOptions scan_options(const Keywords& keywords) {
  ScanOptions options{.cast_options = cast_options(keywords)};
  FRAZIL_READ(schema);
  FRAZIL_READ(schema_mode);
  FRAZIL_READ(missing_columns);
  FRAZIL_READ(extra_columns);
  FRAZIL_READ(glob);
  FRAZIL_READ(hidden_file_prefix);
  FRAZIL_READ(hive_partitioning);
  FRAZIL_READ(hive_schema);
  FRAZIL_READ(try_parse_hive_dates);
  FRAZIL_READ(include_file_paths);
  FRAZIL_READ(use_statistics);
  FRAZIL_READ(storage_options);
  return options;
}

template <typename TextOptions>
TextOptions text_options(const Keywords& keywords) {
  TextOptions options;
  if (keywords.has("infer_schema_length")) options.infer_schema_length.reset();
  FRAZIL_READ(infer_schema_length);
  FRAZIL_READ(schema_overrides);
  FRAZIL_READ(encoding);
  FRAZIL_READ(ignore_errors);
  FRAZIL_READ(on_bad_lines);
  FRAZIL_READ(rejects);
  return options;
}

CsvOptions csv_options(const Keywords& keywords) {
  auto options = text_options<CsvOptions>(keywords);
  options.quote_char.reset();
  FRAZIL_READ(quote_char);
  FRAZIL_READ(has_header);
  FRAZIL_READ(separator);
  FRAZIL_READ(eol_char);
  FRAZIL_READ(comment_prefix);
  FRAZIL_READ(skip_lines);
  FRAZIL_READ(skip_rows);
  FRAZIL_READ(skip_rows_after_header);
  FRAZIL_READ(new_columns);
  FRAZIL_READ(infer_schema_files);
  FRAZIL_READ(null_values);
  FRAZIL_READ(null_values_by_column);
  FRAZIL_READ(empty_string_is_null);
  FRAZIL_READ(try_parse_dates);
  FRAZIL_READ(decimal_comma);
  FRAZIL_READ(thousands_separator);
  FRAZIL_READ(keep_leading_zeros);
  FRAZIL_READ(truncate_ragged_lines);
  FRAZIL_READ(raise_if_empty);
  if (keywords.has("dtypes")) {
    for (const nb::handle type : keywords["dtypes"]) options.dtypes.push_back(to_data_type(type));
  }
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

LinesOptions lines_options(const Keywords& keywords) {
  LinesOptions options;
  FRAZIL_READ(name);
  FRAZIL_READ(encoding);
  return options;
}

#undef FRAZIL_READ

LazyFrame scan_format(const std::string& format, const nb::list& sources, nb::handle given) {
  const Keywords keywords(given);
  const Inputs inputs = to_inputs(sources);
  const ScanOptions options = scan_options(keywords);
  if (format == "parquet") return scan_parquet(inputs, options);
  if (format == "ipc") return scan_ipc(inputs, options);
  if (format == "lines") return scan_lines(inputs, lines_options(keywords), options);
  if (format == "csv") return scan_csv(inputs, csv_options(keywords), options);
  return (format == "json" ? scan_json : scan_ndjson)(inputs, text_options<JsonOptions>(keywords),
                                                      options);
}

LazyFrame scan(const std::string& format, const nb::list& sources, nb::handle keywords) {
  const LazyFrame query = scan_format(format, sources, keywords);
  return LazyFrame::from_plan(make_scan(std::make_shared<SourceWithoutGil>(query.plan()->source)));
}

nb::object decoded(const std::string& text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

nb::dict parquet_metadata(const nb::list& sources, nb::handle keywords) {
  const auto pairs = [inputs = to_inputs(sources), options = scan_options(Keywords(keywords))] {
    const nb::gil_scoped_release released;
    return read_parquet_metadata(inputs, options);
  }();
  nb::dict metadata;
  for (const auto& [key, value] : pairs) metadata[decoded(key)] = decoded(value);
  return metadata;
}

void warn_in_python(const std::string& message) {
  const nb::gil_scoped_acquire gil;
  static Imported give("frazil.io.warning", "give");
  (*give)(decoded(message));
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

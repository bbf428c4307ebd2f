// Scans of files. Each takes a list of paths and bytes objects, and a dict of keywords.

#include "binding/io_keywords.h"
#include "frazil/api/scan.h"
#include "frazil/base/warning.h"

namespace frazil::binding {
namespace {

Inputs to_inputs(const nb::list& sources) {
  std::vector<Input> inputs;
  for (const nb::handle source : sources) {
    if (nb::bytes bytes; nb::try_cast(source, bytes)) {
      inputs.push_back({"in-mem", Buffer::borrow(bytes.c_str(), bytes.size(), share(bytes))});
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

#undef FRAZIL_READ

LazyFrame scan(const std::string& format, const nb::list& sources, nb::handle given) {
  const Keywords keywords(given);
  const Inputs inputs = to_inputs(sources);
  const ScanOptions options = scan_options(keywords);
  if (format == "parquet") return scan_parquet(inputs, options);
  if (format == "ipc") return scan_ipc(inputs, options);
  if (format == "csv") return scan_csv(inputs, csv_options(keywords), options);
  return (format == "json" ? scan_json : scan_ndjson)(inputs, text_options<JsonOptions>(keywords),
                                                      options);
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

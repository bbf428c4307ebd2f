// The plain members of each struct of scan or write options, by name, for code that fills or stores
// them. The names of scan options are part of the format of serialised plans.
#pragma once

#include "frazil/io/scan_options.h"
#include "frazil/io/sink_options.h"

namespace frazil {

#define FRAZIL_FIELD(name) visit(#name, options.name)

template <typename Visit>
void for_each_field(ScanCastOptions& options, const Visit& visit) {
  FRAZIL_FIELD(integer_cast);
  FRAZIL_FIELD(float_cast);
  FRAZIL_FIELD(datetime_cast);
  FRAZIL_FIELD(missing_struct_fields);
  FRAZIL_FIELD(extra_struct_fields);
  FRAZIL_FIELD(categorical_to_string);
}

template <typename Visit>
void for_each_field(ScanOptions& options, const Visit& visit) {
  for_each_field(options.cast_options, visit);
  FRAZIL_FIELD(schema);
  FRAZIL_FIELD(schema_mode);
  FRAZIL_FIELD(missing_columns);
  FRAZIL_FIELD(extra_columns);
  FRAZIL_FIELD(glob);
  FRAZIL_FIELD(hidden_file_prefix);
  FRAZIL_FIELD(hive_partitioning);
  FRAZIL_FIELD(hive_schema);
  FRAZIL_FIELD(try_parse_hive_dates);
  FRAZIL_FIELD(include_file_paths);
  FRAZIL_FIELD(use_statistics);
  FRAZIL_FIELD(may_widen);
  FRAZIL_FIELD(is_widened);
  FRAZIL_FIELD(storage_options);
}

template <typename Visit>
void for_each_field(LinesOptions& options, const Visit& visit) {
  FRAZIL_FIELD(name);
  FRAZIL_FIELD(encoding);
}

template <typename TextOptions, typename Visit>
  requires(std::same_as<TextOptions, CsvOptions> || std::same_as<TextOptions, JsonOptions>)
void for_each_field(TextOptions& options, const Visit& visit) {
  FRAZIL_FIELD(infer_schema_length);
  FRAZIL_FIELD(schema_overrides);
  FRAZIL_FIELD(encoding);
  FRAZIL_FIELD(ignore_errors);
  FRAZIL_FIELD(on_bad_lines);
  if constexpr (std::same_as<TextOptions, CsvOptions>) {
    FRAZIL_FIELD(quote_char);
    FRAZIL_FIELD(escape_char);
    FRAZIL_FIELD(has_header);
    FRAZIL_FIELD(separator);
    FRAZIL_FIELD(eol_char);
    FRAZIL_FIELD(comment_prefix);
    FRAZIL_FIELD(skip_lines);
    FRAZIL_FIELD(skip_rows);
    FRAZIL_FIELD(skip_rows_after_header);
    FRAZIL_FIELD(prefers_first_line);
    FRAZIL_FIELD(new_columns);
    FRAZIL_FIELD(dtypes);
    FRAZIL_FIELD(infer_schema_files);
    FRAZIL_FIELD(null_values);
    FRAZIL_FIELD(null_values_by_column);
    FRAZIL_FIELD(empty_string_is_null);
    FRAZIL_FIELD(try_parse_dates);
    FRAZIL_FIELD(decimal_comma);
    FRAZIL_FIELD(thousands_separator);
    FRAZIL_FIELD(keep_leading_zeros);
    FRAZIL_FIELD(truncate_ragged_lines);
    FRAZIL_FIELD(raise_if_empty);
  }
}

template <typename Visit>
void for_each_field(TargetOptions& options, const Visit& visit) {
  FRAZIL_FIELD(mkdir);
  FRAZIL_FIELD(storage_options);
}

template <typename Visit>
void for_each_field(TextCompression& options, const Visit& visit) {
  FRAZIL_FIELD(compression);
  FRAZIL_FIELD(compression_level);
  FRAZIL_FIELD(check_extension);
}

template <typename Visit>
void for_each_field(CsvWriteOptions& options, const Visit& visit) {
  for_each_field(options.compression, visit);
  FRAZIL_FIELD(include_bom);
  FRAZIL_FIELD(include_header);
  FRAZIL_FIELD(separator);
  FRAZIL_FIELD(line_terminator);
  FRAZIL_FIELD(quote_char);
  FRAZIL_FIELD(quote_style);
  FRAZIL_FIELD(null_value);
  FRAZIL_FIELD(datetime_format);
  FRAZIL_FIELD(date_format);
  FRAZIL_FIELD(time_format);
  FRAZIL_FIELD(float_scientific);
  FRAZIL_FIELD(float_precision);
  FRAZIL_FIELD(decimal_comma);
}

template <typename Visit>
void for_each_field(ParquetWriteOptions& options, const Visit& visit) {
  FRAZIL_FIELD(compression);
  FRAZIL_FIELD(compression_level);
  FRAZIL_FIELD(statistics);
  FRAZIL_FIELD(row_group_size);
  FRAZIL_FIELD(data_page_size);
  FRAZIL_FIELD(metadata);
  FRAZIL_FIELD(bloom_filters);
}

template <typename Visit>
void for_each_field(IpcWriteOptions& options, const Visit& visit) {
  FRAZIL_FIELD(compression);
  FRAZIL_FIELD(record_batch_size);
}

template <typename Visit>
void for_each_field(PartitionBy& options, const Visit& visit) {
  FRAZIL_FIELD(include_key);
  FRAZIL_FIELD(max_rows_per_file);
  FRAZIL_FIELD(approximate_bytes_per_file);
  FRAZIL_FIELD(mode);
  FRAZIL_FIELD(commit_id);
  FRAZIL_FIELD(schema_mode);
}

#undef FRAZIL_FIELD

}  // namespace frazil

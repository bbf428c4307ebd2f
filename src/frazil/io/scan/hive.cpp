#include "frazil/io/scan/hive.h"

#include <set>

#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/column/gather.h"
#include "frazil/column/uuid.h"
#include "frazil/column/value_text.h"
#include "frazil/function/cast.h"
#include "frazil/function/scalar/zone_clock.h"
#include "frazil/io/text/cell_kinds.h"
#include "frazil/text/byte_coding.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

Pairs pairs_in(const ScanFile& file, size_t start) {
  Pairs pairs;
  std::string_view rest = std::string_view(file.path).substr(start);
  for (size_t end = 0; (end = rest.find('/')) != std::string_view::npos;
       rest.remove_prefix(end + 1)) {
    const size_t mark = rest.find('=');
    if (mark == 0 || mark > end) continue;
    std::string name = percent_decode(rest.substr(0, mark));
    std::erase_if(pairs, [&](const auto& pair) { return pair.first == name; });
    pairs.emplace_back(std::move(name), percent_decode(rest.substr(mark + 1, end - mark - 1)));
    if (!is_valid_utf8(pairs.back().first)) {
      fail<ComputeError>("a partition in the path '{}' is not UTF-8", file.path);
    }
  }
  return pairs;
}

bool is_text(const Column& bytes) {
  for (size_t row = 0; row < bytes.size(); ++row) {
    if (bytes.is_valid(row) && !is_valid_utf8(bytes.string_at(row))) return false;
  }
  return true;
}

// Months, days and hours are padded to two digits. Longer numbers with leading zeros are codes, as
// are those such as "12e3", which no writer spells a float as.
bool is_code(std::string_view value) {
  const size_t mark = value.find_first_of("eE");
  if (mark != std::string_view::npos && value.find_first_of(".+-", 1) == std::string_view::npos)
    return true;
  return value.size() > 2 && has_leading_zero(value);
}

std::set<std::string> distinct_texts(const Column& text) {
  std::set<std::string> texts;
  for (size_t row = 0; row < text.size(); ++row) {
    if (text.is_valid(row) && !text.string_at(row).empty()) texts.emplace(text.string_at(row));
  }
  return texts;
}

ValueKinds kinds_of(const std::set<std::string>& texts, const InferenceRules& rules) {
  CellKinds kinds;
  for (const std::string& text : texts) kinds.add(text, rules);
  return kinds.in_style(0);
}

Column parse_as_guessed(const Column& text, bool try_parse_dates) {
  const std::set<std::string> texts = distinct_texts(text);
  const ValueKinds kinds =
      kinds_of(texts, {.try_parse_dates = try_parse_dates, .keep_leading_zeros = false});
  const DataType type = kinds.type();
  if (type.is_null() || type == String ||
      (type.is_numeric() && std::ranges::any_of(texts, is_code)))
    return text;
  const ParsedCells parsed = parse_strings(text, type, {.dates = kinds.dates().order()});
  // Partitions such as "1.1" and "1.10" must stay apart.
  std::set<std::string> values = distinct_texts(flatten(cast_column(parsed.values, String)));
  if (values.contains("0.0")) values.erase("-0.0");
  return parsed.failures.empty() && values.size() == texts.size() ? parsed.values : text;
}

// Parses the values as the type that the options give, or else as `stored`, or else as the inferred
// type if distinct texts stay distinct in it. Returns a placeholder if a path cannot spell the
// type, in which case the column stored in the files is read.
Column parse_hive_column(const HiveColumn& column, const ScanOptions& options,
                         const std::optional<DataType>& stored) {
  const std::optional<size_t> given = options.hive_schema.find(column.name);
  if (!given && !options.hive_schema.empty()) {
    fail<SchemaFieldNotFoundError>(
        "the paths have the partition column '{}', which `hive_schema` lacks", column.name);
  }
  const bool is_stored =
      !given && stored && !stored->is_null() &&
      (options.try_parse_hive_dates || !stored->is_temporal() || stored->id() == TypeId::Duration);
  if (!given && !is_stored) {
    return column.text.type() == Binary
               ? column.text
               : parse_as_guessed(column.text, options.try_parse_hive_dates);
  }
  const DataType& type = given ? options.hive_schema[*given].type : stored.value();
  if (is_uuid(type) && column.text.type() == Binary)
    return to_extension(column.text.relabel(Binary), type);
  if (column.text.type() == Binary && type != Binary) {
    fail<ComputeError>("a value of the partition column '{}' is not UTF-8", column.name);
  }
  if (type == Binary) return column.text.relabel(Binary);
  if (is_stored && !can_parse_cells(type)) return {};
  if (!can_parse_cells(type)) {
    fail<SchemaError>("partition column '{}' cannot be {}", column.name, type.to_string());
  }
  const ValueKinds kinds =
      kinds_of(distinct_texts(column.text), {.try_parse_dates = type.is_temporal()});
  const ParsedCells parsed = parse_strings(column.text, type, {.dates = kinds.dates().order()});
  if (!parsed.failures.empty()) {
    const std::string_view value = column.text.string_at(parsed.failures[0]);
    const std::string cure = type.is_temporal() ? date_order_cure(value) : "";
    fail<ComputeError>("partition value '{}' of column '{}' is not {}; {}", value, column.name,
                       type.to_string(), cure.empty() ? "pass `hive_schema`" : cure);
  }
  return parsed.values;
}

std::string key_text(const Column& key) {
  if (!key.is_valid(0)) return std::string(kNullPartition);
  const DataType& type = key.type();
  if (storage_type(type) == Binary) return percent_encode(flatten(storage_of(key)).string_at(0));
  std::string text;
  if (type == Time) {
    append_time(text, flatten(key).values<int64_t>()[0], kShortestFraction);
  } else {
    Column spelled = type.id() == TypeId::Duration ? key.relabel(Int64) : key;
    // An offset is written without seconds, so a value whose offset has some is written in UTC.
    if (type.id() == TypeId::Datetime &&
        ZoneClock(type).offset_at(flatten(key).values<int64_t>()[0]) % 60 != 0) {
      spelled = key.relabel(Datetime(type.time_unit(), "UTC"));
    }
    text = flatten(cast_column(spelled, String)).string_at(0);
  }
  // Text that spells the null partition must not read back as null.
  return text == kNullPartition ? "%5F" + text.substr(1) : percent_encode(text);
}

}  // namespace

std::vector<HiveColumn> find_hive_columns(std::span<const ScanFile> files, size_t start,
                                          bool may_differ) {
  std::vector<std::string> names;
  std::vector<ColumnBuilder> values;
  for (size_t row = 0; row < files.size(); ++row) {
    const auto fail_unless_allowed = [&](const std::string& name, size_t with, size_t without) {
      if (may_differ || with == without) return;
      fail<SchemaError>(
          "partition column '{}' is in the path '{}' but not in '{}'; pass schema_mode='merge' to "
          "read nulls, or hive_partitioning=False",
          name, files[with].path, files[without].path);
    };
    for (const auto& [name, value] : pairs_in(files[row], start)) {
      const size_t column = std::ranges::find(names, name) - names.begin();
      if (column == names.size()) {
        fail_unless_allowed(name, row, 0);
        names.push_back(name);
        values.emplace_back(Binary).append_nulls(row);
      }
      const bool is_null = value == kNullPartition &&
                           files[row].path.find(percent_encode(name) + "=%5F") == std::string::npos;
      is_null ? values[column].append_nulls() : values[column].append_string(value);
    }
    for (size_t column = 0; column < names.size(); ++column) {
      if (values[column].size() > row) continue;
      fail_unless_allowed(names[column], 0, row);
      values[column].append_nulls();
    }
  }
  std::vector<HiveColumn> columns;
  columns.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    const Column bytes = values[i].finish();
    columns.push_back({names[i], is_text(bytes) ? bytes.relabel(String) : bytes});
  }
  return columns;
}

std::vector<std::pair<std::string, Column>> hive_values(std::span<const HiveColumn> columns,
                                                        size_t rows, const ScanOptions& options,
                                                        const Schema& stored) {
  std::vector<std::pair<std::string, Column>> values;
  for (const HiveColumn& column : columns) {
    std::optional<DataType> type;
    if (const auto at = stored.find(column.name)) type = stored[*at].type;
    if (const Column parsed = parse_hive_column(column, options, type)) {
      values.emplace_back(column.name, parsed.slice(0, rows));
    }
  }
  return values;
}

std::string hive_folder(std::span<const std::string> names, std::span<const Column> keys,
                        size_t row) {
  std::string folder;
  for (size_t i = 0; i < names.size(); ++i) {
    std::string name = percent_encode(names[i]);
    if (name.starts_with('.')) name.replace(0, 1, "%2E");  // Scans would pass over it.
    folder += name + "=" + key_text(keys[i].slice(row, 1)) + "/";
  }
  return folder;
}

}  // namespace frazil

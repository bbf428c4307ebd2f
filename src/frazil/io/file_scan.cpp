#include "frazil/io/file_scan.h"

#include "frazil/base/check.h"
#include "frazil/fs/file_system.h"
#include "frazil/io/formats.h"
#include "frazil/io/option_fields.h"
#include "frazil/plan/rewriting.h"
#include "frazil/plan/source.h"
#include "frazil/store/column_codec.h"
#include "frazil/syntax/options.h"

namespace frazil {
namespace {

// Options are lists of lists, where an optional value is a list of one or none, and the entries of
// a map or a schema are pairs.
template <typename T>
Option stored_form(const T& value) {
  if constexpr (std::is_same_v<T, Input>) {
    if (value.host) fail<InvalidOperationError>("cannot serialise a scan of '{}'", value.path);
    check_path_is_supported(value.path);  // Other URLs may hold secrets.
    if (!value.bytes) return Option::List{value.path};
    return Option::List{value.path, Column::of_values(UInt8, value.bytes)};
  } else if constexpr (std::is_same_v<T, Separator>) {
    return value.text.size() == 1 ? Option(value.text[0]) : Option(value.text);
  } else if constexpr (std::is_scalar_v<T> || std::is_same_v<T, std::string> ||
                       std::is_same_v<T, DataType>) {
    return value;
  } else if constexpr (requires { value.has_value(); }) {
    return value ? Option::List{stored_form(*value)} : Option::List();
  } else if constexpr (requires { value.begin(); }) {
    Option::List items;
    for (const auto& item : value) items.push_back(stored_form(item));
    return items;
  } else {
    const auto& [first, second] = value;
    return Option::List{stored_form(first), stored_form(second)};
  }
}

template <typename T>
const T& stored_as(const Option& option) {
  require_intact(std::holds_alternative<T>(option.value()));
  return std::get<T>(option.value());
}

template <typename T>
T restored(const Option& option) {
  if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string> ||
                std::is_same_v<T, DataType>) {
    return stored_as<T>(option);
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(stored_as<int64_t>(option));
  } else if constexpr (std::is_same_v<T, Separator>) {
    const bool is_byte = std::holds_alternative<int64_t>(option.value());
    return is_byte ? T(restored<char>(option)) : T(restored<std::string>(option));
  } else if constexpr (std::is_same_v<T, Schema>) {
    return Schema(restored<std::vector<Field>>(option));
  } else {
    const auto& items = stored_as<Option::List>(option);
    T value;
    if constexpr (std::is_same_v<T, Input>) {
      require_intact(!items.empty());
      value.path = restored<std::string>(items[0]);
      if (items.size() > 1) value.bytes = stored_as<Column>(items[1]).buffer();
    } else if constexpr (requires { value.has_value(); }) {
      if (!items.empty()) value = restored<typename T::value_type>(items[0]);
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (const Option& item : items)
        value.insert(restored<std::pair<std::string, std::string>>(item));
    } else if constexpr (requires { value.begin(); }) {
      for (const Option& item : items) value.push_back(restored<typename T::value_type>(item));
    } else {
      require_intact(items.size() == 2);
      auto& [first, second] = value;
      first = restored<decltype(first)>(items[0]);
      second = restored<decltype(second)>(items[1]);
    }
    return value;
  }
}

template <typename Visit>
void for_each_field(FileScan& scan, const Visit& visit) {
  visit("inputs", scan.inputs);
  for_each_field(scan.scan, visit);
  std::visit(
      [&]<typename T>(T& text) {
        if constexpr (!std::is_same_v<T, std::monostate>) for_each_field(text, visit);
      },
      scan.text);
}

std::shared_ptr<const Source> format_source(const FileScan& given) {
  const auto& [format, inputs, scan, text] = given;
  if (const auto* csv = std::get_if<CsvOptions>(&text)) return csv_source(inputs, *csv, scan);
  if (const auto* lines = std::get_if<LinesOptions>(&text))
    return lines_source(inputs, *lines, scan);
  if (const auto* json = std::get_if<JsonOptions>(&text))
    return json_source(inputs, format == "json" ? JsonLayout::Array : JsonLayout::Lines, *json,
                       scan);
  require_intact(format == "parquet" || format == "ipc");
  return (format == "ipc" ? ipc_source : parquet_source)(inputs, scan);
}

class FileScanSource final : public Source, public ReadsPaths {
 public:
  explicit FileScanSource(FileScan scan) : scan_(std::move(scan)), files_(format_source(scan_)) {}

  std::shared_ptr<const Dataset> open() const override { return files_->open(); }
  std::string describe() const override { return files_->describe(); }

  std::optional<std::vector<std::string>> paths() const override {
    std::vector<std::string> paths;
    for (const Input& input : scan_.inputs) {
      if (!input.bytes && !input.host) paths.push_back(input.path);
    }
    return paths;
  }

  Options recipe() const override {
    const auto* csv = std::get_if<CsvOptions>(&scan_.text);
    const auto* json = std::get_if<JsonOptions>(&scan_.text);
    if ((csv != nullptr && csv->rejects) || (json != nullptr && json->rejects))
      fail<InvalidOperationError>(
          "cannot serialise a scan with `rejects`, which stay in this process");
    if (csv != nullptr && csv->with_column_names) return Source::recipe();
    Options recipe{{"format", scan_.format}};
    FileScan scan = scan_;
    for_each_field(
        scan, [&](const char* name, const auto& field) { recipe.set(name, stored_form(field)); });
    return recipe;
  }

 private:
  FileScan scan_;
  std::shared_ptr<const Source> files_;
};

}  // namespace

std::shared_ptr<const Source> file_scan_source(FileScan scan) {
  return std::make_shared<FileScanSource>(std::move(scan));
}

std::shared_ptr<const Source> file_scan_source(const Options& recipe, const StorageOptions& over) {
  FileScan scan{recipe.get<std::string>("format")};
  if (scan.format == "csv") scan.text = CsvOptions();
  if (scan.format == "lines") scan.text = LinesOptions();
  if (scan.format.ends_with("json")) scan.text = JsonOptions();
  for_each_field(scan, [&]<typename T>(const char* name, T& field) {
    if (const Option* stored = recipe.find(name)) field = restored<T>(*stored);
  });
  scan.scan.storage_options = merge_options(scan.scan.storage_options, over);
  return file_scan_source(std::move(scan));
}

StorageOptions take_secrets(Options& recipe) {
  const Option* stored = recipe.find("storage_options");
  if (stored == nullptr) return {};
  const auto all = restored<StorageOptions>(*stored);
  const StorageOptions kept = public_options(all);
  recipe.set("storage_options", stored_form(kept));
  return kept == all ? StorageOptions() : all;
}

}  // namespace frazil

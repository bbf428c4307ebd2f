#include <charconv>

#include "frazil/arrow/arrow_format.h"
#include "frazil/arrow/arrow_import.h"
#include "frazil/base/check.h"
#include "frazil/column/categories.h"
#include "frazil/column/extension.h"
#include "frazil/column/objects.h"
#include "frazil/text/utf8.h"
#include "frazil/time/time_zone.h"

namespace frazil {
namespace {

std::string checked_text(std::string_view text) {
  if (!is_valid_utf8(text))
    fail<ComputeError>("'{}' in a schema is not UTF-8", replace_invalid_utf8(text));
  return std::string(text);
}

// Removes a number, and the separator after it, from the front of `text`.
int take_number(std::string_view& text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc()) fail<ComputeError>("malformed Arrow type parameter '{}'", text);
  text.remove_prefix(std::min<size_t>(end - text.begin() + 1, text.size()));
  return number;
}

std::string take_counted_string(std::string_view& text) {
  const auto size = static_cast<size_t>(take_number(text));
  if (size > text.size()) fail<ComputeError>("malformed categories in an Arrow field's metadata");
  std::string taken = checked_text(text.substr(0, size));
  text.remove_prefix(size);
  return taken;
}

std::optional<std::string_view> find_metadata(const ArrowSchema& schema, std::string_view key) {
  if (schema.metadata == nullptr) return std::nullopt;
  const char* next = schema.metadata + sizeof(int32_t);
  const auto take_string = [&] {
    const std::string_view text(next + sizeof(int32_t), load<uint32_t>(next));
    next = text.end();
    return text;
  };
  for (auto left = load<int32_t>(schema.metadata); left > 0; --left) {
    const std::string_view name = take_string();
    const std::string_view value = take_string();
    if (name == key) return value;
  }
  return std::nullopt;
}

DataType category_type(const ArrowSchema& schema) {
  // Older Polars, and plugins built with it, lack the key's last digit.
  for (const auto key :
       {kEnumMetadataKey, kEnumMetadataKey.substr(0, kEnumMetadataKey.size() - 1)}) {
    auto text = find_metadata(schema, key);
    if (!text) continue;
    std::vector<std::string> labels;
    while (!text->empty()) labels.push_back(take_counted_string(*text));
    return Enum(labels);
  }
  auto text = find_metadata(schema, kCategoricalMetadataKey);
  if (!text) return Categorical();
  const std::string name = take_counted_string(*text);
  const std::string name_space = take_counted_string(*text);
  TypeId physical = TypeId::UInt32;
  if (*text == "u8;") physical = TypeId::UInt8;
  if (*text == "u16;") physical = TypeId::UInt16;
  return Categorical(Categories::named(name, name_space, physical));
}

TimeUnit unit_of(char letter) {
  if (letter == 'n') return TimeUnit::Nanoseconds;
  return letter == 'u' ? TimeUnit::Microseconds : TimeUnit::Milliseconds;
}

DataType decimal_type(std::string_view parameters, std::string_view name) {
  const int precision = take_number(parameters);
  const int scale = take_number(parameters);
  if (precision < 1 || precision > kMaxDecimalPrecision || scale < 0 || scale > precision) {
    fail<ComputeError>(
        "field '{}' is a decimal of precision {} and scale {}, but the precision must be 1 to {} "
        "and the scale 0 to the precision",
        name, precision, scale, kMaxDecimalPrecision);
  }
  return Decimal(precision, scale);
}

std::string name_of(const ArrowSchema& schema) {
  return checked_text(schema.name != nullptr ? schema.name : "");
}

DataType import_type(const ArrowSchema& schema, int depth);

DataType import_storage_type(const ArrowSchema& schema, int depth) {
  if (schema.release == nullptr) fail<ArgumentError>("the Arrow schema was already released");
  if (depth > kMaxTypeDepth) {
    fail<ComputeError>("an Arrow type is nested more than {} levels deep", kMaxTypeDepth);
  }
  if (schema.dictionary != nullptr) {
    const DataType values = import_type(*schema.dictionary, depth + 1);
    return values == String ? category_type(schema) : values;
  }
  std::string_view format = schema.format;
  const auto* simple = std::ranges::find(kArrowFormats, format, &ArrowFormat::format);
  if (simple != kArrowFormats.end()) return DataType(simple->id);
  if (format == "tdm") return Datetime(TimeUnit::Milliseconds);
  if (format.starts_with("w:")) return Binary;
  if (format.starts_with("d:")) return decimal_type(format.substr(2), name_of(schema));
  if (format.starts_with("tD") && format.size() == 3) return Duration(unit_of(format[2]));
  if (format.starts_with("ts") && format.size() >= 4) {
    return Datetime(unit_of(format[2]), TimeZone::canonical_name(checked_text(format.substr(4))));
  }

  std::vector<Field> children;
  for (const ArrowSchema* child : std::span(schema.children, schema.n_children)) {
    children.push_back({name_of(*child), import_type(*child, depth + 1)});
  }
  if (format == "+s") return Struct(std::move(children));
  if (children.size() == 1) {
    const DataType& inner = children[0].type;
    if (format == "+l" || format == "+L" || format == "+vl" || format == "+vL") return List(inner);
    if (format == "+m" && inner.id() == TypeId::Struct && inner.fields().size() == 2) {
      return Map(inner.fields()[0].type, inner.fields()[1].type);
    }
    if (format.starts_with("+w:")) {
      format.remove_prefix(3);
      return Array(inner, static_cast<size_t>(take_number(format)));
    }
  }
  fail<ComputeError>("field '{}' has the Arrow type '{}', which is not supported", name_of(schema),
                     format);
}

DataType import_type(const ArrowSchema& schema, int depth) {
  DataType storage = import_storage_type(schema, depth);
  const auto name = find_metadata(schema, kExtensionNameKey);
  if (!name || is_extension(storage) || is_read_as_storage(std::string(*name))) return storage;
  // We hold bytes of a fixed size as Binary, which such a type would not accept back.
  if (std::string_view(schema.format).starts_with("w:")) return storage;
  // Some libraries keep a pickle there, which is of no use as text.
  const auto metadata = find_metadata(schema, kExtensionMetadataKey);
  const bool has_text = metadata && is_valid_utf8(*metadata);
  DataType type = Extension(checked_text(*name), storage,
                            has_text ? std::optional<std::string>(*metadata) : std::nullopt);
  // Imported data must not be taken for the Object type, whose values refer to this process.
  return is_object(type) ? storage : type;
}

}  // namespace

Field import_field(const ArrowSchema& schema) {
  DataType type = import_type(schema, 0);
  return {name_of(schema), std::move(type)};
}

Schema import_schema(const ArrowSchema& schema) {
  if (schema.release == nullptr || std::string_view(schema.format) != "+s") {
    fail<SchemaError>("a table needs Arrow data of a struct type, but this is {}",
                      import_field(schema).type.to_string());
  }
  Schema fields;
  for (const ArrowSchema* child : std::span(schema.children, schema.n_children)) {
    fields.add(import_field(*child));
  }
  return fields;
}

int64_t arrow_unit_factor(std::string_view format) {
  if (format == "tts") return 1'000'000'000;
  if (format == "ttm") return 1'000'000;
  return format == "ttu" || format == "tDs" || format.starts_with("tss") ? 1'000 : 1;
}

}  // namespace frazil

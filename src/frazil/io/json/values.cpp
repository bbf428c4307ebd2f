#include "frazil/io/json/values.h"

#include <simdjson.h>

#include <charconv>
#include <unordered_map>

#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/column/categories.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/gather.h"
#include "frazil/column/value_text.h"
#include "frazil/function/cast.h"
#include "frazil/io/json/json_text.h"
#include "frazil/io/scan/unite_schemas.h"
#include "frazil/io/text/temporal_text.h"

namespace frazil::json {
namespace {

using Element = simdjson::dom::element;
using ElementType = simdjson::dom::element_type;

static_assert(simdjson::SIMDJSON_PADDING <= Buffer::kPadding);

// simdjson stops at 64-bit integers, so a record with a longer one is parsed again with that
// written as a string behind this mark: a code point that Unicode keeps for internal use.
constexpr std::string_view kWideMark = "\xEF\xB7\x90";
constexpr size_t kSafeDigits = 18;

std::string mark_wide_integers(std::string_view record) {
  std::string marked;
  for (size_t i = 0; i < record.size();) {
    size_t end = i + 1;
    if (record[i] == '"') {
      for (; end < record.size() && record[end] != '"'; ++end) end += record[end] == '\\' ? 1 : 0;
      ++end;
    } else if (record[i] == '-' || (record[i] >= '0' && record[i] <= '9')) {
      end = std::min(record.find_first_not_of("0123456789+-.eE", i), record.size());
    }
    const std::string_view token = record.substr(i, end - i);
    int64_t narrow = 0;
    const auto [stop, error] = std::from_chars(token.begin(), token.end(), narrow);
    const bool is_wide = token.size() > kSafeDigits && stop == token.end() && error != std::errc();
    marked += is_wide ? fmt::format("\"{}{}\"", kWideMark, token) : std::string(token);
    i = end;
  }
  return marked;
}

class Parser {
 public:
  Parser() { check(parser_.allocate(1024, kMaxNesting + 1)); }

  // The object is valid until the next call.
  std::optional<BadLine> parse(std::string_view record, simdjson::dom::object& out) {
    Element root;
    auto error = parser_.parse(record.data(), record.size(), false).get(root);
    has_marks_ = error == simdjson::NUMBER_ERROR;
    if (has_marks_) error = parser_.parse(mark_wide_integers(record)).get(root);
    if (error == simdjson::SUCCESS && root.get(out) == simdjson::SUCCESS) return std::nullopt;
    check(error);
    if (error == simdjson::UTF8_ERROR) return not_utf8(0, record);
    BadLine bad{.text = std::string(record), .reason = "expected a JSON object"};
    if (error == simdjson::DEPTH_ERROR) {
      bad.reason = fmt::format("values are nested beyond the limit of {} levels", kMaxNesting);
    } else if (error != simdjson::SUCCESS) {
      bad.reason = fmt::format("invalid JSON ({})", simdjson::error_message(error));
    }
    if (record.starts_with('[') || record == "{")
      bad.cure = "read one JSON document with read_json";
    return bad;
  }

  std::optional<std::string_view> wide_integer(Element value) const {
    if (!has_marks_ || !value.is_string()) return std::nullopt;
    const std::string_view text = value.get_string().value_unsafe();
    return text.starts_with(kWideMark) ? std::optional(text.substr(kWideMark.size()))
                                       : std::nullopt;
  }

  // As JSON, with a space after each comma and colon.
  void spell(Element value, std::string& out) const {
    if (const auto digits = wide_integer(value)) {
      out += *digits;
    } else if (value.is_string()) {
      append_json_string(out, value.get_string().value_unsafe());
    } else if (value.type() == ElementType::DOUBLE) {
      append_float(out, value.get_double().value_unsafe());
      if (out.ends_with(".0")) out.resize(out.size() - 2);
    } else if (const char* comma = ""; value.is_array()) {
      out += '[';
      for (const Element item : simdjson::dom::array(value)) {
        spell(item, out += std::exchange(comma, ", "));
      }
      out += ']';
    } else if (value.is_object()) {
      out += '{';
      for (const auto [key, item] : simdjson::dom::object(value)) {
        append_json_string(out += std::exchange(comma, ", "), key);
        spell(item, out += ": ");
      }
      out += '}';
    } else {
      out += simdjson::minify(value);
    }
  }

  // A string without its quotes, and anything else as JSON.
  std::string text_of(Element value) const {
    if (value.is_string() && !wide_integer(value))
      return std::string(value.get_string().value_unsafe());
    std::string text;
    spell(value, text);
    return text;
  }

 private:
  static void check(simdjson::error_code error) {
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  }

  simdjson::dom::parser parser_;
  bool has_marks_ = false;
};

// What the values at one place in the records have been.
struct Shape {
  enum Kind : uint8_t {
    kBoolean = 1,
    kInteger = 2,
    kWide = 4,
    kFloat = 8,
    kText = 16,
    kList = 32,
    kObject = 64
  };

  void add(Element value, const Parser& parser) {
    switch (value.type()) {
      case ElementType::BOOL: kinds |= kBoolean; break;
      case ElementType::INT64: kinds |= kInteger; break;
      case ElementType::UINT64: kinds |= kWide; break;
      case ElementType::DOUBLE: kinds |= kFloat; break;
      case ElementType::STRING: kinds |= string_kind(parser.wide_integer(value)); break;
      case ElementType::OBJECT: add(simdjson::dom::object(value), parser); break;
      case ElementType::ARRAY:
        kinds |= kList;
        items.resize(1);
        for (const Element item : simdjson::dom::array(value)) items[0].add(item, parser);
        break;
      default: break;
    }
  }

  void add(simdjson::dom::object object, const Parser& parser) {
    kinds |= kObject;
    for (const auto [key, value] : object) {
      const auto [entry, is_new] = positions.try_emplace(std::string(key), fields.size());
      if (is_new) fields.push_back({.name = entry->first});
      fields[entry->second].add(value, parser);
    }
  }

  static Kind string_kind(std::optional<std::string_view> digits) {
    if (!digits) return kText;
    int128_t wide = 0;
    return std::from_chars(digits->begin(), digits->end(), wide).ec == std::errc() ? kWide : kFloat;
  }

  std::vector<Field> field_types() const {
    std::vector<Field> types;
    types.reserve(fields.size());
    for (const Shape& field : fields) types.push_back({field.name, field.type()});
    return types;
  }

  DataType type() const {
    switch (kinds) {
      case 0: return Null;
      case kBoolean: return Boolean;
      case kInteger: return Int64;
      case kList: return List(items[0].type());
      case kObject: return Struct(field_types());
      default:
        if ((kinds & ~(kInteger | kWide | kFloat)) != 0) return String;
        return (kinds & kFloat) != 0 ? Float64 : Int128;
    }
  }

  std::string name;
  uint32_t kinds = 0;
  std::vector<Shape> items;  // None or one.
  std::vector<Shape> fields;
  std::unordered_map<std::string, size_t> positions;
};

// Labels are gathered as text, and encoded a batch at a time.
DataType built_type(const DataType& type) {
  if (type.has_categories()) return String;
  if (type.id() == TypeId::List) return List(built_type(type.inner()));
  if (type.id() == TypeId::Array) return Array(built_type(type.inner()), type.array_size());
  if (!type.is_nested()) return type;
  std::vector<Field> fields;
  for (const Field& field : (type.id() == TypeId::Map ? type.inner() : type).fields()) {
    fields.push_back({field.name, built_type(field.type)});
  }
  return type.id() == TypeId::Map ? Map(fields[0].type, fields[1].type) : Struct(std::move(fields));
}

// Where the values at one place in the records go.
struct Slot {
  Slot(std::string_view name, const DataType& type, ColumnBuilder* builder, bool is_closed)
      : name(name), type(type), builder(builder), is_closed(is_closed) {
    if (builder == nullptr) return;
    if (type.id() == TypeId::Struct) {
      for (const Field& field : type.fields()) {
        add_field({field.name, field.type, &builder->field(children.size()), is_closed});
      }
    } else if (type.is_nested()) {
      children.emplace_back(name, type.inner(), &builder->elements(), is_closed);
    } else if (type.id() == TypeId::Enum) {
      labels = type.categories()->labels();
      for (size_t i = 0; i < labels.size(); ++i) positions[labels.string_at(i)] = i;
    }
  }

  void add_field(Slot field) {
    positions[field.name] = children.size();
    children.push_back(std::move(field));
  }

  std::string_view name;
  DataType type;
  ColumnBuilder* builder;  // Null for a column that is not built.
  bool is_closed;
  std::vector<Slot> children;
  Column labels;
  std::unordered_map<std::string_view, size_t> positions;  // Of fields, or of an Enum's labels.
};

}  // namespace

struct SchemaInference::State {
  Parser parser;
  Shape shape;
};

SchemaInference::SchemaInference() : state_(std::make_unique<State>()) {}
SchemaInference::~SchemaInference() = default;

bool SchemaInference::add(std::string_view record) {
  simdjson::dom::object object;
  if (state_->parser.parse(record, object)) return false;
  state_->shape.add(object, state_->parser);
  return true;
}

Schema SchemaInference::schema() const { return Schema(state_->shape.field_types()); }

class RowBuilder::State {
 public:
  State(const Schema& schema, std::span<const size_t> columns, const std::vector<bool>* closed)
      : builders_(schema.size()), root_("", Null, nullptr, closed != nullptr) {
    for (const size_t column : columns) builders_[column].emplace(built_type(schema[column].type));
    for (size_t i = 0; i < schema.size(); ++i) {
      std::optional<ColumnBuilder>& builder = builders_[i];
      root_.add_field({schema[i].name, schema[i].type, builder ? &*builder : nullptr,
                       closed != nullptr && (*closed)[i]});
    }
  }

  std::optional<RecordFault> add(std::string_view record) {
    simdjson::dom::object object;
    if (std::optional<BadLine> bad = parser_.parse(record, object)) {
      fault_ = {RecordFault::Kind::Syntax, std::move(*bad)};
      fill_fields(root_, rows_);
    } else {
      add_fields(root_, object, rows_);
    }
    ++rows_;
    return std::exchange(fault_, std::nullopt);
  }

  Batch finish() {
    Batch batch{std::exchange(rows_, 0)};
    for (const Slot& slot : root_.children) {
      batch.columns.push_back(slot.builder != nullptr ? conform(slot.builder->finish(), slot.type)
                                                      : Column());
    }
    return batch;
  }

 private:
  static void fill_fields(const Slot& slot, size_t row) {
    for (const Slot& field : slot.children) {
      if (field.builder != nullptr && field.builder->size() == row) field.builder->append_nulls();
    }
  }

  // Keys mostly come in the schema's order. Of a repeated one, the first counts.
  void add_fields(const Slot& slot, simdjson::dom::object object, size_t row) {
    size_t next = 0;
    for (const auto [key, value] : object) {
      if (next == slot.children.size() || slot.children[next].name != key) {
        const auto found = slot.positions.find(key);
        if (found == slot.positions.end()) {
          if (slot.is_closed) note_new_key(slot, key, value);
          continue;
        }
        next = found->second;
      }
      const Slot& field = slot.children[next++];
      if (&slot == &root_) column_ = field.name;
      if (field.builder != nullptr && field.builder->size() == row) add_value(field, value);
    }
    fill_fields(slot, row);
  }

  void add_value(const Slot& slot, Element value) {
    if (!value.is_null()) {
      if (try_value(slot, value)) return;
      note_bad_value(slot, value);
    }
    slot.builder->append_nulls();
  }

  // Adds nothing if it fails.
  bool try_value(const Slot& slot, Element value) {
    ColumnBuilder& builder = *slot.builder;
    switch (slot.type.id()) {
      case TypeId::Int64:
        if (value.type() != ElementType::INT64) return false;
        builder.append_value(value.get_int64().value_unsafe());
        return true;
      case TypeId::Float64:
        if (!value.is_number()) return try_number(slot, value);
        builder.append_value(value.get_double().value_unsafe());
        return true;
      case TypeId::Boolean:
        if (value.is_bool()) builder.append_bool(value.get_bool().value_unsafe());
        return value.is_bool();
      case TypeId::String:
        if (value.is_string() && !parser_.wide_integer(value)) {
          builder.append_string(value.get_string().value_unsafe());
        } else {
          builder.append_string(parser_.text_of(value));
        }
        return true;
      default:
        if (slot.type.is_nested()) return try_nested(slot, value);
        if (value.is_string() && !parser_.wide_integer(value)) {
          return try_text(slot, value.get_string().value_unsafe());
        }
        return try_number(slot, value);
    }
  }

  bool try_nested(const Slot& slot, Element value) {
    const TypeId id = slot.type.id();
    if (id == TypeId::Struct && value.is_object()) {
      add_fields(slot, simdjson::dom::object(value), slot.builder->size());
    } else if (id == TypeId::Map && value.is_object()) {
      const Slot& entries = slot.children[0];
      for (const auto [key, item] : simdjson::dom::object(value)) {
        if (!try_text(entries.children[0], key) && !try_cast(entries.children[0], key)) {
          note_bad_value(slot, value);
          continue;
        }
        add_value(entries.children[1], item);
        entries.builder->close_nested();
      }
    } else if ((id == TypeId::List || id == TypeId::Array) && value.is_array()) {
      const simdjson::dom::array items(value);
      if (id == TypeId::Array && items.size() != slot.type.array_size()) return false;
      for (const Element item : items) add_value(slot.children[0], item);
    } else {
      return false;
    }
    slot.builder->close_nested();
    return true;
  }

  static bool try_text(const Slot& slot, std::string_view text) {
    const DataType& type = slot.type;
    if (type.storage() == Storage::View || type.has_categories()) {
      if (slot.labels && !slot.positions.contains(text)) return false;
      slot.builder->append_string(text);
      return true;
    }
    if (!type.is_temporal()) return type.is_decimal() && try_cast(slot, text);
    const std::optional<int64_t> ticks = type.id() == TypeId::Duration
                                             ? parse_json_duration(text, type.time_unit())
                                             : parse_temporal_as(text, type);
    if (!ticks) return false;
    type == Date ? slot.builder->append_value(static_cast<int32_t>(*ticks))
                 : slot.builder->append_value(*ticks);
    return true;
  }

  bool try_number(const Slot& slot, Element value) const {
    const DataType& type = slot.type;
    if (!type.is_numeric() || (!value.is_number() && !parser_.wide_integer(value))) return false;
    if (type == Float32 && value.is_number()) {
      slot.builder->append_value(static_cast<float>(value.get_double().value_unsafe()));
      return true;
    }
    if (!type.is_integer() || value.type() != ElementType::INT64) {
      const bool is_fraction = type.is_integer() && value.type() == ElementType::DOUBLE;
      return !is_fraction && try_cast(slot, parser_.text_of(value));
    }
    const int64_t number = value.get_int64().value_unsafe();
    return dispatch_integer(type.storage(), [&]<typename T>(T) {
      const bool fits = static_cast<int64_t>(static_cast<T>(number)) == number &&
                        (number >= 0 || type.is_signed_integer());
      if (fits) slot.builder->append_value(static_cast<T>(number));
      return fits;
    });
  }

  static bool try_cast(const Slot& slot, std::string_view text) {
    if (!slot.type.is_numeric()) return false;
    const Column number = cast_column(Scalar(text).column(), slot.type, false);
    if (number.is_valid(0)) slot.builder->append_column(number);
    return number.is_valid(0);
  }

  [[gnu::cold]] void note_bad_value(const Slot& slot, Element value) {
    if (fault_ && fault_->kind == RecordFault::Kind::Value) return;
    fault_ = {RecordFault::Kind::Value,
              {0, std::string(column_), parser_.text_of(value),
               fmt::format("could not parse as {}", slot.type.to_string()),
               "pass `schema_overrides` or a larger `infer_schema_length` for another type, or "
               "ignore_errors=True for nulls"}};
  }

  [[gnu::cold]] void note_new_key(const Slot& slot, std::string_view key, Element value) {
    if (fault_) return;
    fault_ = {
        RecordFault::Kind::NewKey,
        {0, std::string(&slot == &root_ ? key : column_), parser_.text_of(value),
         fmt::format("the key '{}' was not seen when the schema was inferred", key),
         "pass infer_schema_length=None to include it, or extra_columns='ignore' to drop it"}};
  }

  Parser parser_;
  std::vector<std::optional<ColumnBuilder>> builders_;
  Slot root_;
  size_t rows_ = 0;
  std::string_view column_;
  std::optional<RecordFault> fault_;
};

RowBuilder::RowBuilder(const Schema& schema, std::span<const size_t> columns,
                       const std::vector<bool>* closed)
    : state_(std::make_unique<State>(schema, columns, closed)) {}
RowBuilder::~RowBuilder() = default;

std::optional<RecordFault> RowBuilder::add(std::string_view record) { return state_->add(record); }
Batch RowBuilder::finish() { return state_->finish(); }

}  // namespace frazil::json

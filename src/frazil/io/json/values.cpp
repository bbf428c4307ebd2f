#include "frazil/io/json/values.h"

#include <unordered_map>

#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/column/categories.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/exact_number.h"
#include "frazil/column/gather.h"
#include "frazil/column/json_text.h"
#include "frazil/column/value_text.h"
#include "frazil/io/json/shape.h"
#include "frazil/io/padded_view.h"
#include "frazil/io/scan/unite_schemas.h"
#include "frazil/io/text/temporal_text.h"
#include "frazil/text/json_parser.h"
#include "frazil/text/quick_values.h"

namespace frazil::json {
namespace {

using Kind = Value::Kind;

std::optional<BadLine> parse_object(Parser& parser, std::string_view record) {
  const Parser::Fault fault = parser.parse(record);
  if (fault == Parser::Fault::None && parser.root().kind == Kind::Object) return std::nullopt;
  if (fault == Parser::Fault::Encoding) return not_utf8(0, record);
  BadLine bad{.text = std::string(record), .reason = "expected a JSON object"};
  if (fault == Parser::Fault::Depth) {
    bad.reason = fmt::format("values are nested beyond the limit of {} levels", kMaxNesting);
  } else if (fault == Parser::Fault::Syntax) {
    bad.reason = fmt::format("invalid JSON at byte column {}", parser.fault_offset() + 1);
    // Python's json module writes these.
    const std::string_view rest = record.substr(parser.fault_offset());
    if (rest.starts_with("NaN") || rest.starts_with("Infinity")) {
      bad.reason += ", since JSON has no NaN or Infinity";
    }
  }
  if (record.starts_with('[') || record == "{") bad.cure = "read one JSON document with read_json";
  return bad;
}

// Most keys are covered by two words, which spares a call.
bool is_same_key(std::string_view left, std::string_view right) {
  if (left.size() != right.size() || left.size() < 8 || left.size() > 16) return left == right;
  return load<uint64_t>(left.begin()) == load<uint64_t>(right.begin()) &&
         load<uint64_t>(left.end() - 8) == load<uint64_t>(right.end() - 8);
}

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
  struct Origin {
    const Shape* shape;
    bool is_inferred;
    bool is_closed;  // Whether a key that the type lacks is a fault.

    Origin field(std::string_view name) const {
      return {shape != nullptr ? shape->field(name) : nullptr, is_inferred, is_closed};
    }
    Origin items() const {
      return {shape != nullptr ? shape->items() : nullptr, is_inferred, is_closed};
    }
  };

  Slot(std::string_view name, const DataType& type, ColumnBuilder* builder, Origin origin)
      : name(name),
        type(type),
        storage(type.storage()),
        builder(builder),
        is_inferred(origin.is_inferred),
        is_closed(origin.is_closed),
        dates(origin.shape != nullptr ? origin.shape->date_order() : DateOrder::Unknown) {
    if (builder == nullptr) return;
    if (type.id() == TypeId::Struct) {
      for (const Field& field : type.fields()) {
        add_field(
            {field.name, field.type, &builder->field(children.size()), origin.field(field.name)});
      }
    } else if (type.is_nested()) {
      children.emplace_back(name, type.inner(), &builder->elements(), origin.items());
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
  Storage storage;
  ColumnBuilder* builder;  // Null for a column that is not built.
  bool is_inferred;
  bool is_closed;
  DateOrder dates;
  std::vector<Slot> children;
  Column labels;
  std::unordered_map<std::string_view, size_t> positions;  // Of fields, or of an Enum's labels.
};

}  // namespace

class RowBuilder::State {
 public:
  State(const Schema& schema, std::span<const size_t> columns, const Expectations& expected)
      : builders_(schema.size()),
        root_("", Null, nullptr, {nullptr, false, expected.refuses_new_keys}) {
    for (const size_t column : columns) builders_[column].emplace(built_type(schema[column].type));
    for (size_t i = 0; i < schema.size(); ++i) {
      std::optional<ColumnBuilder>& builder = builders_[i];
      root_.add_field({schema[i].name,
                       schema[i].type,
                       builder ? &*builder : nullptr,
                       {expected.shape->field(schema[i].name), expected.is_inferred[i],
                        expected.is_inferred[i] && expected.refuses_new_keys}});
      quoted_keys_.push_back('"' + schema[i].name + '"');
    }
    const auto needs_escapes = [](const Field& field) {
      return std::ranges::any_of(
          field.name, [](unsigned char byte) { return byte < ' ' || byte == '"' || byte == '\\'; });
    };
    if (std::ranges::any_of(schema, needs_escapes)) quoted_keys_.clear();
  }

  std::optional<RecordFault> add(std::string_view record) {
    if (has_just_the_columns(record)) {
      add_columns();
    } else if (std::optional<BadLine> bad = parse_object(parser_, record)) {
      fault_ = {RecordFault::Kind::Syntax, std::move(*bad)};
      fill_fields(root_, rows_);
    } else {
      add_fields(root_, parser_.root(), rows_);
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
  // A miss parses part of the record in vain, so the next ones do not try.
  bool has_just_the_columns(std::string_view record) {
    constexpr size_t kRecordsAfterMiss = 16;
    if (records_to_skip_ > 0) {
      --records_to_skip_;
      return false;
    }
    if (parser_.parse_values(record, quoted_keys_)) return true;
    records_to_skip_ = kRecordsAfterMiss;
    return false;
  }

  [[gnu::flatten]] void add_columns() {
    const Value* value = &parser_.root();
    for (const Slot& field : root_.children) {
      column_ = field.name;
      if (field.builder != nullptr) add_value(field, *value);
      value = value->next();
    }
  }

  static void fill_fields(const Slot& slot, size_t row) {
    for (const Slot& field : slot.children) {
      if (field.builder != nullptr && field.builder->size() == row) field.builder->append_nulls();
    }
  }

  // Keys mostly come in the schema's order. Of a repeated one, the first counts.
  [[gnu::flatten]] void add_fields(const Slot& slot, const Value& object, size_t row) {
    size_t next = 0;
    for (const Value* member = object.first(); member != object.next(); member = member[1].next()) {
      const std::string_view key = member->text;
      const Value& value = member[1];
      if (next == slot.children.size() || !is_same_key(slot.children[next].name, key)) {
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

  void add_value(const Slot& slot, const Value& value) {
    if (value.kind != Kind::Null) {
      if (try_value(slot, value)) return;
      note_bad_value(slot, value);
    }
    slot.builder->append_nulls();
  }

  // Adds nothing if it fails.
  bool try_value(const Slot& slot, const Value& value) {
    const DataType& type = slot.type;
    if (type.id() == TypeId::String && value.kind != Kind::String) {
      slot.builder->append_string(text_of(value, true));
      return true;
    }
    switch (value.kind) {
      case Kind::String: return try_text(slot, value.text);
      case Kind::Integer:
        return (!type.is_float() || integer_survives_as_float(value.text, type)) &&
               try_number(slot, value.text);
      case Kind::Float:
        return try_number(slot, type.is_integer() ? whole_part(value.text) : value.text);
      case Kind::Boolean:
        if (type.id() == TypeId::Boolean) {
          slot.builder->append_bool(value.text[0] == 't');
          return true;
        }
        return !slot.is_inferred && type.is_numeric() &&
               append_exact_number(*slot.builder, value.text[0] == 't' ? "1" : "0");
      default: return try_nested(slot, value);
    }
  }

  [[gnu::noinline]] bool try_nested(const Slot& slot, const Value& value) {
    const TypeId id = slot.type.id();
    if (id == TypeId::Struct && value.kind == Kind::Object) {
      add_fields(slot, value, slot.builder->size());
    } else if (id == TypeId::Map && value.kind == Kind::Object) {
      const Slot& entries = slot.children[0];
      for (const Value* key = value.first(); key != value.next(); key = key[1].next()) {
        if (!try_text(entries.children[0], key->text) &&
            !try_number(entries.children[0], key->text)) {
          note_bad_value(slot, value);
          continue;
        }
        add_value(entries.children[1], key[1]);
        entries.builder->close_nested();
      }
    } else if ((id == TypeId::List || id == TypeId::Array) && value.kind == Kind::Array) {
      if (id == TypeId::Array && value.count() != slot.type.array_size()) return false;
      for (const Value* item = value.first(); item != value.next(); item = item->next())
        add_value(slot.children[0], *item);
    } else {
      return false;
    }
    slot.builder->close_nested();
    return true;
  }

  static bool try_text(const Slot& slot, std::string_view text) {
    const DataType& type = slot.type;
    if (slot.storage == Storage::View || type.has_categories()) {
      if (slot.labels && !slot.positions.contains(text)) return false;
      if (text.size() <= View::kInlineSize) {
        slot.builder->append_value(padded_view(text.data(), static_cast<uint32_t>(text.size()), 0));
      } else {
        slot.builder->append_string(text);
      }
      return true;
    }
    return try_other_text(slot, text);
  }

  [[gnu::noinline]] static bool try_other_text(const Slot& slot, std::string_view text) {
    const DataType& type = slot.type;
    if (!type.is_temporal()) return type.is_decimal() && try_number(slot, text);
    std::optional<int64_t> ticks;
    if (type.id() == TypeId::Duration) {
      ticks = parse_json_duration(text, type.time_unit());
    } else if (const auto parsed = parse_temporal(text); parsed && !is_finer_than(*parsed, type)) {
      ticks = temporal_value(*parsed, type, slot.dates);
    }
    if (!ticks) return false;
    type == Date ? slot.builder->append_value(static_cast<int32_t>(*ticks))
                 : slot.builder->append_value(*ticks);
    return true;
  }

  // Of a number such as "2.0". Empty, which is no number, if that is not all of it.
  static std::string_view whole_part(std::string_view number) {
    const size_t point = number.find_last_not_of('0');
    return number.substr(0, number[point] == '.' ? point : 0);
  }

  static bool try_number(const Slot& slot, std::string_view text) {
    if (text.empty()) return false;
    if (!slot.type.is_numeric()) return false;
    const auto try_quickly = [&]<typename T>(T value) {
      bool is_read = false;
      if constexpr (std::is_floating_point_v<T>) {
        is_read = quick_values::quick_float(text.data(), text.size(), '.', value);
      } else if constexpr (sizeof(T) <= 8) {
        is_read = quick_values::quick_integer(text.data(), text.size(), value);
      }
      if (is_read) slot.builder->append_value(value);
      return is_read;
    };
    const bool is_read = slot.storage == Storage::Int64
                             ? try_quickly(int64_t{})
                             : slot.storage == Storage::Float64 && try_quickly(double{});
    return is_read || try_other_number(slot, text, try_quickly);
  }

  template <typename TryQuickly>
  [[gnu::noinline]] static bool try_other_number(const Slot& slot, std::string_view text,
                                                 const TryQuickly& try_quickly) {
    if (slot.storage != Storage::Float16 && dispatch_number(slot.storage, try_quickly)) return true;
    return append_exact_number(*slot.builder, text);
  }

  [[gnu::cold, gnu::noinline]] void note_bad_value(const Slot& slot, const Value& value) {
    if (fault_ && fault_->kind == RecordFault::Kind::Value) return;
    std::string cure = slot.type.is_temporal() ? date_order_cure(value.text) : "";
    if (cure.empty()) {
      cure = slot.is_inferred ? "pass `schema_overrides` or infer_schema_length=None for another "
                                "type, or ignore_errors=True"
                              : "ask for another type, or pass ignore_errors=True for nulls";
    }
    fault_ = {RecordFault::Kind::Value,
              {0, std::string(column_), text_of(value, true),
               fmt::format("could not parse as {}", slot.type.to_string()), std::move(cure)}};
  }

  [[gnu::cold, gnu::noinline]] void note_new_key(const Slot& slot, std::string_view key,
                                                 const Value& value) {
    if (fault_) return;
    fault_ = {
        RecordFault::Kind::NewKey,
        {0, std::string(&slot == &root_ ? key : column_), text_of(value, true),
         fmt::format("the key '{}' was not seen when the schema was inferred", key),
         "pass infer_schema_length=None to include it, or extra_columns='ignore' to drop it"}};
  }

  Parser parser_;
  std::vector<std::optional<ColumnBuilder>> builders_;
  Slot root_;
  std::vector<std::string> quoted_keys_;  // None if one would need an escape.
  size_t records_to_skip_ = 0;
  size_t rows_ = 0;
  std::string_view column_;
  std::optional<RecordFault> fault_;
};

RowBuilder::RowBuilder(const Schema& schema, std::span<const size_t> columns,
                       const Expectations& expected)
    : state_(std::make_unique<State>(schema, columns, expected)) {}
RowBuilder::~RowBuilder() = default;

std::optional<RecordFault> RowBuilder::add(std::string_view record) { return state_->add(record); }
Batch RowBuilder::finish() { return state_->finish(); }

}  // namespace frazil::json

// JSON held in strings: str.json_decode and struct.json_encode.
#include <charconv>

#include "frazil/column/builder.h"
#include "frazil/column/exact_number.h"
#include "frazil/column/extension.h"
#include "frazil/column/gather.h"
#include "frazil/column/json_text.h"
#include "frazil/column/value_text.h"
#include "frazil/function/cast.h"
#include "frazil/function/nested/structs.h"
#include "frazil/function/text/strings.h"
#include "frazil/text/json_parser.h"
#include "frazil/time/calendar.h"

namespace frazil {
namespace {

using Json = json::Value;
using Kind = Json::Kind;

// The type that JSON is read into, from which `type` is one more step.
DataType read_type(const DataType& type) {
  if (is_extension(type)) return read_type(storage_type(type));
  if (type.id() == TypeId::Struct) {
    std::vector<Field> fields;
    for (const Field& field : type.fields()) fields.push_back({field.name, read_type(field.type)});
    return Struct(std::move(fields));
  }
  if (type.is_nested()) return List(read_type(type.inner()));
  if (type.id() == TypeId::Duration) return Int64;
  return type.is_numeric() || type == Boolean || type.is_null() ? type : String;
}

// Whether a datetime's text has decimals of a second that its type's unit would drop.
bool has_finer_decimals(std::string_view text, const DataType& type) {
  const size_t point = text.find('.', text.find(':'));
  if (type.id() != TypeId::Datetime || point == std::string_view::npos) return false;
  const std::string_view decimals =
      text.substr(point + 1, text.find_first_not_of("0123456789", point + 1) - point - 1);
  return decimals.find_first_not_of('0', fraction_digits(type.time_unit())) !=
         std::string_view::npos;
}

// Appends values to builders of read_type(). What would change or be lost is an error, or
// null if it is not strict.
class Decoder {
 public:
  // A type that was inferred from some of the values is to be met exactly, with no further keys.
  Decoder(bool is_inferred, bool is_strict) : is_inferred_(is_inferred), is_strict_(is_strict) {}

  void append(const Json& value, const DataType& type, ColumnBuilder& out) const {
    if (value.kind == Kind::Null) return out.append_nulls();
    if (is_extension(type)) return append(value, storage_type(type), out);
    if (type.is_nested() ? try_nested(value, type, out)
                         : value.kind < Kind::Array && try_scalar(value, type, out))
      return;
    if (!is_strict_) return out.append_nulls();
    fail<ComputeError>("error deserializing JSON: {:.80} does not fit {}{}",
                       json::text_of(value, false), type.to_string(),
                       is_inferred_ ? "; pass a `dtype`, or infer_schema_length=None" : "");
  }

 private:
  bool try_scalar(const Json& value, const DataType& type, ColumnBuilder& out) const {
    if (type.is_temporal()) return try_temporal(value, type, out);
    if (out.type() == String) {
      out.append_string(json::text_of(value, false));
      return true;
    }
    if (value.kind == Kind::Boolean && type == Boolean) {
      out.append_bool(value.text == "true");
      return true;
    }
    if (!type.is_numeric()) return false;
    if (value.kind == Kind::Boolean)
      return !is_inferred_ && append_exact_number(out, value.text == "true" ? "1" : "0");
    return (value.is_number() || type.is_decimal()) && append_exact_number(out, value.text);
  }

  // A number counts days, a Time's nanoseconds, or a Duration's units.
  static bool try_temporal(const Json& value, const DataType& type, ColumnBuilder& out) {
    if (type.id() == TypeId::Duration) {
      if (value.is_number()) return append_exact_number(out, value.text);
      const std::optional<int64_t> ticks = json::parse_json_duration(value.text, type.time_unit());
      if (ticks) out.append_value(*ticks);
      return ticks.has_value();
    }
    if (value.kind == Kind::String && !has_finer_decimals(value.text, type)) {
      out.append_string(value.text);
      return true;
    }
    int64_t count = 0;
    if (value.kind != Kind::Integer ||
        std::from_chars(value.text.begin(), value.text.end(), count).ec != std::errc())
      return false;
    std::string text;
    if (type == Date && std::in_range<int32_t>(count)) append_date(text, count);
    if (type == Time && count >= 0 && count < kSecondsPerDay * kNanosecondsPerSecond)
      append_time(text, count, 9);
    if (!text.empty()) out.append_string(text);
    return !text.empty();
  }

  bool try_nested(const Json& value, const DataType& type, ColumnBuilder& out) const {
    if (type.id() == TypeId::Struct || (type.id() == TypeId::Map && value.kind != Kind::Array)) {
      if (value.kind != Kind::Object || (is_inferred_ && has_other_keys(value, type))) return false;
      type.id() == TypeId::Map ? append_entries(value, type.inner(), out.elements())
                               : append_fields(value, type, out);
    } else if (value.kind == Kind::Array) {
      if (type.id() == TypeId::Array && value.count() != type.array_size()) return false;
      for (const Json* item = value.first(); item != value.next(); item = item->next())
        append(*item, type.inner(), out.elements());
    } else {
      if (is_inferred_) return false;
      append(value, type.inner(), out.elements());
    }
    out.close_nested();
    return true;
  }

  static bool has_other_keys(const Json& object, const DataType& type) {
    for (const Json* key = object.first(); key != object.next(); key = key[1].next()) {
      if (std::ranges::find(type.fields(), key->text, &Field::name) == type.fields().end())
        return true;
    }
    return false;
  }

  void append_fields(const Json& object, const DataType& type, ColumnBuilder& out) const {
    for (size_t i = 0; i < type.fields().size(); ++i) {
      const Field& field = type.fields()[i];
      const Json* key = object.first();
      while (key != object.next() && key->text != field.name) key = key[1].next();
      key == object.next() ? out.field(i).append_nulls() : append(key[1], field.type, out.field(i));
    }
  }

  void append_entries(const Json& object, const DataType& entry, ColumnBuilder& out) const {
    const DataType& key_type = entry.fields()[0].type;
    for (const Json* key = object.first(); key != object.next(); key = key[1].next()) {
      // A key cannot be null, so one that does not fit is always an error.
      Decoder(is_inferred_, /*is_strict=*/true)
          .append({key->text, 1, key_type.is_numeric() ? Kind::Integer : Kind::String}, key_type,
                  out.field(0));
      append(key[1], entry.fields()[1].type, out.field(1));
      out.close_nested();
    }
  }

  bool is_inferred_;
  bool is_strict_;
};

// Casts `values`, of read_type(type), reading dates and times from their text.
ExprPtr converted(const ExprPtr& values, const DataType& type, bool is_strict) {
  if (type.is_temporal() && type.id() != TypeId::Duration) {
    Options options = {{"strict", is_strict}};
    if (!type.time_zone().empty()) options.set("time_zone", type.time_zone());
    if (type.id() == TypeId::Datetime) {
      options.set("time_unit",
                  std::array{"ms", "us", "ns"}.at(static_cast<size_t>(type.time_unit())));
    }
    const char* name =
        type == Date ? "str.to_date" : (type == Time ? "str.to_time" : "str.to_datetime");
    return make_expr(name, {values, make_literal("raise")}, options);
  }
  if (is_extension(type)) return make_cast(converted(values, storage_type(type), is_strict), type);
  if (type == read_type(type)) return values;
  if (type.id() == TypeId::Struct) {
    std::vector<ExprPtr> fields = {values};
    for (const Field& field : type.fields())
      fields.push_back(converted(make_field(values, field.name), field.type, is_strict));
    return make_expr("struct.eval", fields);
  }
  const auto cast = is_strict ? make_cast : make_lenient_cast;
  if (!type.is_nested()) return cast(values, type);
  return cast(make_expr("list.eval", {values},
                        {{"expr", converted(make_column(""), type.inner(), is_strict)}}),
              type);
}

Binding bind_json_decode(const Call& call) {
  const auto wanted = call.options.get<DataType>("dtype");
  const DataType type = read_type(wanted);
  const bool is_strict = call.options.get<bool>("strict");
  if (call.name == "str.json_decode") {
    return rewrite(converted(make_expr("str.read_json", {make_argument(0)}, call.options.given()),
                             wanted, is_strict));
  }
  const bool is_inferred = call.options.find("is_inferred") != nullptr;
  const auto kernel = [=, decoder = Decoder(is_inferred, is_strict)](const Column& texts) {
    json::Parser parser;
    ColumnBuilder out(type, texts.size());
    for (size_t row = 0; row < texts.size(); ++row) {
      const std::string_view text = texts.is_valid(row) ? texts.string_at(row) : "null";
      if (parser.parse_copy(text) == json::Parser::Fault::None) {
        decoder.append(parser.root(), wanted, out);
      } else if (!is_strict) {
        out.append_nulls();
      } else {
        fail<ComputeError>(
            "error deserializing JSON {:.80}: invalid at byte {}, or nested beyond {} levels", text,
            parser.fault_offset() + 1, json::kMaxNesting);
      }
    }
    return out.finish();
  };
  return {type, unary(kernel), text_casts(call), /*fallible=*/true};
}

// The JSON text of each row of a flat column, "null" included.
Column encode_json(const Column& column) {
  const DataType& type = column.type();
  std::vector<Column> parts;
  if (type.id() == TypeId::Struct) {
    for (const Column& field : column.fields()) parts.push_back(encode_json(field));
  } else if (type.id() == TypeId::Map) {
    for (const Column& side : column.elements().fields()) parts.push_back(encode_json(side));
  } else if (type.is_nested()) {
    parts.push_back(encode_json(column.elements()));
  } else if (type.id() == TypeId::Duration) {
    parts.push_back(write_strings({&column, 1}, String, [&](size_t row, std::string& out) {
      json::append_json_duration(out, column.values<int64_t>()[row], type.time_unit());
      return true;
    }));
  } else if (type.is_temporal()) {
    const Options options = {{"format", type.id() != TypeId::Datetime
                                            ? "iso"
                                            : (type.time_zone().empty() ? "%F %T%.f" : "%+")}};
    const Binding text = Registry::instance().bind("dt.to_string", {{Argument{type}}}, options);
    parts.push_back(std::get<Elementwise>(text.implementation)({&column, 1}));
  } else {
    parts.push_back(flatten(cast_column(column, String)));
  }
  const Column every_row = Column::constant(Scalar(true).column(), column.size());
  return write_strings({&every_row, 1}, String, [&](size_t row, std::string& out) {
    if (!column.is_valid(row)) {
      out = "null";
    } else if (type.id() == TypeId::Struct) {
      out = '{';
      for (size_t i = 0; i < parts.size(); ++i) {
        json::append_json_string(out += i > 0 ? "," : "", type.fields()[i].name);
        (out += ':') += parts[i].string_at(row);
      }
      out += '}';
    } else if (type.id() == TypeId::Map) {
      out = '{';
      for (size_t i = column.element_offset(row); i < column.element_offset(row + 1); ++i) {
        const std::string_view key = parts[0].string_at(i);
        out += out.size() > 1 ? "," : "";
        key.starts_with('"') ? void(out += key) : json::append_json_string(out, key);
        (out += ':') += parts[1].string_at(i);
      }
      out += '}';
    } else if (type.is_nested()) {
      out = '[';
      for (size_t i = column.element_offset(row); i < column.element_offset(row + 1); ++i) {
        (out += out.size() > 1 ? "," : "") += parts[0].string_at(i);
      }
      out += ']';
    } else if (type.is_integer() || type.is_float() || type == Boolean) {
      out = parts[0].string_at(row);
      if (out == "NaN" || out.ends_with("inf")) out = "null";
    } else {
      json::append_json_string(out, parts[0].string_at(row));
    }
    return true;
  });
}

const FunctionFamily kFamily([](Registry& registry) {
  const OptionSpecs decoding = {
      required("dtype", OptionKind::Type), {"is_inferred", OptionKind::Flag}, {"strict", true}};
  registry.add("str.json_decode", 1, bind_json_decode,
               {.options = decoding, .properties = kPropagatesNulls});
  registry.add("str.read_json", 1, bind_json_decode,
               {.options = decoding, .properties = kPropagatesNulls | kInternal});

  registry.add("struct.json_encode", 1, [](const Call&) {
    return Binding{.type = String, .implementation = unary(encode_json), .fallible = true};
  });
});

}  // namespace
}  // namespace frazil

// JSON held in strings: str.json_decode and struct.json_encode.
#include <charconv>

#include "frazil/column/builder.h"
#include "frazil/column/gather.h"
#include "frazil/column/json_parser.h"
#include "frazil/column/json_text.h"
#include "frazil/column/value_text.h"
#include "frazil/function/cast.h"
#include "frazil/function/nested/structs.h"
#include "frazil/function/text/strings.h"

namespace frazil {
namespace {

using Json = json::Value;
using Kind = Json::Kind;

// The type that JSON is read into, from which `type` is one more step.
DataType read_type(const DataType& type) {
  if (type.id() == TypeId::Struct) {
    std::vector<Field> fields;
    for (const Field& field : type.fields()) fields.push_back({field.name, read_type(field.type)});
    return Struct(std::move(fields));
  }
  if (type.is_nested()) return List(read_type(type.inner()));
  if (type.is_integer() || type.id() == TypeId::Duration) return Int128;
  if (type.is_float()) return Float64;
  return type == Boolean || type.is_null() ? type : String;
}

double as_double(const Json& value) {
  double number = 0;
  if (std::from_chars(value.text.begin(), value.text.end(), number).ec == std::errc())
    return number;
  return Scalar::at(cast_column(Scalar(value.text).column(), Float64), 0).as_double();
}

void append_json(const Json& value, ColumnBuilder& out) {
  const DataType& type = out.type();
  if (value.kind == Kind::Null || type.is_null()) return out.append_nulls();
  if (type == String && value.kind < Kind::Array) {
    out.append_string(json::text_of(value, false));
  } else if (type == Boolean && value.kind == Kind::Boolean) {
    out.append_bool(value.text == "true");
  } else if (type == Float64 && value.kind == Kind::Boolean) {
    out.append_value(value.text == "true" ? 1.0 : 0.0);
  } else if (type == Int128 && value.kind == Kind::Boolean) {
    out.append_value(int128_t{value.text == "true" ? 1 : 0});
  } else if (type.id() == TypeId::List && value.kind != Kind::Array) {
    append_json(value, out.elements());
    out.close_nested();
  } else if (type == Float64 && value.is_number()) {
    out.append_value(as_double(value));
  } else if (type == Int128 && value.is_number()) {
    int128_t whole = 0;
    const bool is_exact =
        value.kind == Kind::Integer &&
        std::from_chars(value.text.begin(), value.text.end(), whole).ec == std::errc();
    out.append_value(is_exact ? whole
                              : static_cast<int128_t>(std::clamp(as_double(value), -1e38, 1e38)));
  } else if (type.id() == TypeId::List && value.kind == Kind::Array) {
    for (const Json* item = value.first(); item != value.next(); item = item->next())
      append_json(*item, out.elements());
    out.close_nested();
  } else if (type.id() == TypeId::Struct && value.kind == Kind::Object) {
    for (size_t i = 0; i < type.fields().size(); ++i) {
      const Json* key = value.first();
      while (key != value.next() && key->text != type.fields()[i].name) key = key[1].next();
      key == value.next() ? out.field(i).append_nulls() : append_json(key[1], out.field(i));
    }
    out.close_nested();
  } else {
    fail<ComputeError>("error deserializing JSON: {:.80} does not fit the type asked for",
                       json::text_of(value, false));
  }
}

// Casts `values`, of read_type(type), reading dates and times from their text.
ExprPtr converted(const ExprPtr& values, const DataType& type) {
  if (type.is_temporal() && type.id() != TypeId::Duration) {
    Options options = {{"strict", false}};
    if (!type.time_zone().empty()) options.set("time_zone", type.time_zone());
    options.set("time_unit",
                std::array{"ms", "us", "ns"}.at(static_cast<size_t>(type.time_unit())));
    const char* name =
        type == Date ? "str.to_date" : (type == Time ? "str.to_time" : "str.to_datetime");
    return make_expr(name, {values, make_literal("raise")}, options);
  }
  if (type == read_type(type)) return values;
  if (type.id() == TypeId::Struct) {
    std::vector<ExprPtr> fields = {values};
    for (const Field& field : type.fields())
      fields.push_back(converted(make_field(values, field.name), field.type));
    return make_expr("struct.eval", fields);
  }
  if (!type.is_nested()) return make_lenient_cast(values, type);
  return make_cast(
      make_expr("list.eval", {values}, {{"expr", converted(make_column(""), type.inner())}}), type);
}

Binding bind_json_decode(const Call& call) {
  const auto wanted = call.options.get<DataType>("dtype");
  const DataType type = read_type(wanted);
  if (call.name == "str.json_decode") {
    return rewrite(converted(make_expr("str.read_json", {make_argument(0)}, call.options), wanted));
  }
  const auto kernel = [type](const Column& texts) {
    json::Parser parser;
    ColumnBuilder out(type, texts.size());
    for (size_t row = 0; row < texts.size(); ++row) {
      const std::string_view text = texts.is_valid(row) ? texts.string_at(row) : "null";
      if (parser.parse_copy(text) != json::Parser::Fault::None) {
        fail<ComputeError>(
            "error deserializing JSON {:.80}: invalid at byte {}, or nested beyond {} levels", text,
            parser.fault_offset() + 1, json::kMaxNesting);
      }
      append_json(parser.root(), out);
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
      const int128_t ticks = column.values<int64_t>()[row];
      out = ticks < 0 ? "-PT" : "PT";
      append_decimal(out, ticks < 0 ? -ticks : ticks, fraction_digits(type.time_unit()));
      out.resize(out.find_last_not_of('0') + 1);
      if (out.ends_with('.')) out.pop_back();
      out = ticks == 0 ? "P0D" : out + 'S';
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
  registry.add("str.json_decode", 1, bind_json_decode);
  registry.add("str.read_json", 1, bind_json_decode);

  registry.add("struct.json_encode", 1, [](const Call&) {
    return Binding{.type = String, .implementation = unary(encode_json), .fallible = true};
  });
});

}  // namespace
}  // namespace frazil

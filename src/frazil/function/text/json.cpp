// JSON held in strings: str.json_decode, str.json_path_match, struct.json_encode.
#include <simdjson.h>

#include <charconv>

#include "frazil/column/builder.h"
#include "frazil/column/gather.h"
#include "frazil/function/cast.h"
#include "frazil/function/nested/structs.h"
#include "frazil/function/text/strings.h"

namespace frazil {
namespace {

using Json = simdjson::dom::element;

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

void append_json(Json value, ColumnBuilder& out) {
  const DataType& type = out.type();
  if (value.is_null() || type.is_null()) return out.append_nulls();
  if (type == String && (value.is_string() || value.is_number() || value.is_bool())) {
    out.append_string(value.is_string() ? value.get_string().value_unsafe() : simdjson::minify(value));
  } else if (type == Boolean && value.is_bool()) {
    out.append_bool(value.get_bool().value_unsafe());
  } else if (type == Float64 && value.is_number()) {
    out.append_value(value.get_double().value_unsafe());
  } else if (type == Int128 && value.is_number()) {
    const double number = std::clamp(value.get_double().value_unsafe(), -1e38, 1e38);
    out.append_value(value.is_int64()    ? int128_t{value.get_int64().value_unsafe()}
                     : value.is_uint64() ? int128_t{value.get_uint64().value_unsafe()}
                                         : static_cast<int128_t>(number));
  } else if (type.id() == TypeId::List && value.is_array()) {
    for (const Json element : simdjson::dom::array(value)) append_json(element, out.elements());
    out.close_nested();
  } else if (type.id() == TypeId::Struct && value.is_object()) {
    for (size_t i = 0; i < type.fields().size(); ++i) {
      Json field;
      const bool is_missing = value.at_key(type.fields()[i].name).get(field) != simdjson::SUCCESS;
      is_missing ? out.field(i).append_nulls() : append_json(field, out.field(i));
    }
    out.close_nested();
  } else {
    fail<ComputeError>("error deserializing JSON: {:.80} does not fit the type asked for",
                       simdjson::minify(value));
  }
}

// Casts `values`, of read_type(type), reading dates and times from their text.
ExprPtr converted(const ExprPtr& values, const DataType& type) {
  if (type.is_temporal() && type.id() != TypeId::Duration) {
    Options options = {{"strict", false}};
    if (!type.time_zone().empty()) options.set("time_zone", type.time_zone());
    options.set("time_unit", std::array{"ms", "us", "ns"}.at(static_cast<size_t>(type.time_unit())));
    const char* name = type == Date ? "str.to_date" : (type == Time ? "str.to_time" : "str.to_datetime");
    return make_expr(name, {values, make_literal("raise")}, options);
  }
  if (type == read_type(type)) return values;
  if (type.id() == TypeId::Struct) {
    std::vector<ExprPtr> fields = {values};
    for (const Field& field : type.fields()) fields.push_back(converted(make_field(values, field.name), field.type));
    return make_expr("struct.eval", fields);
  }
  if (!type.is_nested()) return make_cast(values, type, /*strict=*/false);
  return make_cast(make_expr("list.eval", {values}, {{"expr", converted(make_column(""), type.inner())}}), type);
}

Binding bind_json_decode(const Call& call) {
  const auto wanted = call.options.get<DataType>("dtype");
  const DataType type = read_type(wanted);
  if (call.name == "str.json_decode") {
    return rewrite(converted(make_expr("str.read_json", {make_argument(0)}, call.options), wanted));
  }
  const auto kernel = [type](const Column& texts) {
    simdjson::dom::parser parser;
    ColumnBuilder out(type, texts.size());
    for (size_t row = 0; row < texts.size(); ++row) {
      const std::string_view text = texts.is_valid(row) ? texts.string_at(row) : "null";
      Json value;
      if (const auto error = parser.parse(text.data(), text.size()).get(value)) {
        fail<ComputeError>("error deserializing JSON {:.80}: {}", text, simdjson::error_message(error));
      }
      append_json(value, out);
    }
    return out.finish();
  };
  return {type, unary(kernel), text_casts(call), /*fallible=*/true};
}

struct PathStep {
  bool descends;  // Whether it applies at any depth.
  bool is_wildcard;
  std::string key;
  std::optional<int64_t> index;
};

// Keys, indices, wildcards and descent; no filter or slice.
std::vector<PathStep> parse_path(std::string_view path) {
  const Regex step(R"re((\.\.|\.)?(?:([^.\[\]]+)|\[(-?[0-9]{1,9}|\*)\]|\['([^']*)'\]|\["([^"]*)"\]))re");
  std::vector<PathStep> steps;
  std::array<std::string_view, 6> parts;
  for (size_t at = path.starts_with('$') ? 1 : 0; at == 0 || at < path.size(); at += parts[0].size()) {
    if (at == 0 || !step.find(path, at, parts) || parts[0].data() != path.data() + at) {
      fail<ComputeError>("'{}' is not a JSON path of keys, indices and wildcards", path);
    }
    steps.push_back({parts[1] == "..", parts[2] == "*" || parts[3] == "*",
                     fmt::format("{}{}{}", parts[2], parts[4], parts[5]), std::nullopt});
    if (!parts[3].empty() && parts[3] != "*") steps.back().index = std::stoi(std::string(parts[3]));
  }
  return steps;
}

std::optional<Json> first_match(Json value, std::span<const PathStep> steps) {
  if (steps.empty()) return value;
  const PathStep& step = steps[0];
  std::vector<Json> children;
  std::optional<Json> found;
  const auto visit = [&](Json child, bool matches) {
    if (!found && (matches || step.is_wildcard)) found = first_match(child, steps.subspan(1));
    if (step.descends) children.push_back(child);
  };
  if (value.is_object()) {
    for (const auto [key, child] : simdjson::dom::object(value)) visit(child, !step.index && key == step.key);
  } else if (value.is_array()) {
    const simdjson::dom::array array(value);
    const auto size = static_cast<int64_t>(array.size());
    int64_t i = 0;
    for (const Json child : array) visit(child, step.index == i || step.index == i - size), ++i;
  }
  for (size_t i = 0; i < children.size() && !found; ++i) found = first_match(children[i], steps);
  return found;
}

Column json_path_match(Columns columns) {
  const TextRows texts(columns[0]);
  const TextRows paths(columns[1]);
  simdjson::dom::parser parser;
  std::optional<std::string_view> parsed;
  std::vector<PathStep> steps;
  return write_strings(columns, String, [&](size_t row, std::string& out) {
    if (parsed != paths[row]) steps = parse_path(*(parsed = paths[row]));
    Json value;
    if (parser.parse(texts[row].data(), texts[row].size()).get(value) != simdjson::SUCCESS) return false;
    const std::optional<Json> found = first_match(value, steps);
    if (!found || found->is_null()) return false;
    out = found->is_string() ? found->get_string().value_unsafe() : simdjson::minify(*found);
    return true;
  });
}

void append_quoted(std::string_view text, std::string& out) {
  out += '"';
  for (const char character : text) {
    const size_t escape = std::string_view("\"\\\b\f\n\r\t").find(character);
    if (escape != std::string_view::npos) {
      out += {'\\', "\"\\bfnrt"[escape]};
    } else if (static_cast<uint8_t>(character) < 0x20) {
      out += fmt::format("\\u{:04x}", static_cast<int>(character));
    } else {
      out += character;
    }
  }
  out += '"';
}

// The JSON text of each row of a flat column, "null" included.
Column encode_json(const Column& column) {
  const DataType& type = column.type();
  std::vector<Column> parts;
  if (type.id() == TypeId::Struct) {
    for (const Column& field : column.fields()) parts.push_back(encode_json(field));
  } else if (type.is_nested()) {
    parts.push_back(encode_json(column.elements()));
  } else if (type.is_temporal()) {
    const Options options = {{"format", type.id() != TypeId::Datetime ? "iso" : (type.time_zone().empty() ? "%F %T%.f" : "%+")}};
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
        append_quoted(type.fields()[i].name, out += i > 0 ? "," : "");
        (out += ':') += parts[i].string_at(row);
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
      append_quoted(parts[0].string_at(row), out);
    }
    return true;
  });
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("str.json_decode", 1, bind_json_decode);
  registry.add("str.read_json", 1, bind_json_decode);
  registry.add("str.json_path_match", 2, [](const Call& call) {
    return Binding{String, json_path_match, text_casts(call, {String}), /*fallible=*/true};
  });
  registry.add("struct.json_encode", 1, [](const Call& call) {
    if (call.type().id() != TypeId::Struct) call.refuse();
    return Binding{.type = String, .implementation = unary(encode_json), .fallible = true};
  });
});

}  // namespace
}  // namespace frazil

// JSON, which is held as text. The operators also reach into structs and lists.
#include "frazil/base/check.h"
#include "frazil/frontend/sql/functions/expansions.h"
#include "frazil/frontend/sql/names.h"
#include "frazil/frontend/sql/parse.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/nested/structs.h"
#include "frazil/text/json_parser.h"

namespace frazil::sql_frontend {
namespace {

ExprPtr json_at(const ExprPtr& text, const ExprPtr& path, const char* report) {
  return op("str.json_at", {text, path}, {{"report", report}});
}

// The second argument is a path, a key, a position from 0, or a list of paths.
Expansion reporting(const char* report) {
  return taking({kText, kAnything}, [report](const SqlCall& call) {
    if (call.size() == 1) return json_at(call[0], literal("$"), report);
    const DataType& type = call.type(1);
    if (type.is_integer()) return json_at(call[0], op("concat_str", {"$[", call[1], "]"}), report);
    if (type == List(String)) {
      const ExprPtr each = op("list.eval", {call[1], call[0]},
                              {{"expr", json_at(make_argument(1), make_element(), report)}});
      return null_with_arguments(call, each);
    }
    if (type != String && !type.has_categories() && !type.is_null()) call.refuse();
    return json_at(call[0], call.as(1, String), report);
  });
}

// The name of a struct's field becomes that of the result.
ExprPtr named_by_key(const SqlCall& call, ExprPtr value, const std::string& key) {
  return call.type().id() == TypeId::Struct ? named(std::move(value), key) : value;
}

// As in Polars, `->` gives a string of JSON without its quotes, as `->>` does.
ExprPtr expand_arrow(const SqlCall& call) {
  if (!call.type().is_nested()) return reporting("text")(call);
  const ExprPtr key = is_list_like(call.type())
                          ? formula("if(a::bigint < 0, a::bigint, a::bigint + 1)", {call[1]})
                          : call[1];
  ExprPtr value = sql_call("[]", {call[0], key});
  if (call.name() == "->>") value = formula("a::text", {value});
  return call.type(1) == String && call.constant(1)
             ? named_by_key(call, value, call.constant_text(1))
             : value;
}

// In JSON, each step is a key, or a position if it is a number.
ExprPtr follow_steps(const SqlCall& call, const std::vector<ExprPtr>& steps, bool gives_text) {
  if (call.type().is_nested()) {
    ExprPtr value = call[0];
    for (const ExprPtr& step : steps) value = sql_call("->", {value, step});
    return gives_text ? formula("a::text", {value}) : value;
  }
  if (call.type() != String && !call.type().has_categories() && !call.type().is_null())
    call.refuse();
  std::vector<ExprPtr> pointer;
  pointer.reserve(steps.size());
  for (const ExprPtr& step : steps)
    pointer.push_back(formula("'/' || replace(replace(a::text, '~', '~0'), '/', '~1')", {step}));
  return json_at(call.as(0, String),
                 steps.empty() ? literal("$") : make_expr("concat_str", pointer), "text");
}

ExprPtr expand_path_operator(const SqlCall& call) {
  if (call.type(1) != String && !is_list_like(call.type(1)) && !call.type(1).is_null())
    call.refuse();
  if (call.constant(1) && call.constant(1)->is_null()) return null_of(String);
  const std::optional<Scalar> path = call.constant_as(1, List(String));
  if (!path)
    fail<SQLSyntaxError>("the path of {} must be a constant such as '{{a,0}}'", call.name());
  const Column keys = path->column().elements_at(0);
  std::vector<ExprPtr> steps;
  for (size_t i = 0; i < keys.size(); ++i) steps.push_back(literal(Scalar::at(keys, i)));
  const ExprPtr value = follow_steps(call, steps, call.name() == "#>>");
  return steps.empty() ? value
                       : named_by_key(call, value, Scalar::at(keys, keys.size() - 1).as_string());
}

// One step may also be a whole path.
ExprPtr expand_extract_path(const SqlCall& call) {
  const bool is_known = call.type(call.size() - 1) == String && call.constant(call.size() - 1) &&
                        !call.constant(call.size() - 1)->is_null();
  const std::string last = is_known ? call.constant_text(call.size() - 1) : call.argument_name(0);
  if (call.size() == 2 && is_known && last.starts_with('$')) return reporting("text")(call);
  const std::vector<ExprPtr> steps(call.arguments().begin() + 1, call.arguments().end());
  return named_by_key(call, follow_steps(call, steps, call.name().ends_with("text")), last);
}

ExprPtr encoded(const ExprPtr& value) {
  return op("fill_null", {op("struct.json_encode", {value}), "null"});
}

ExprPtr expand_json_array(const SqlCall& call) {
  std::vector<ExprPtr> pieces{literal("[")};
  for (size_t i = 0; i < call.size(); ++i) {
    if (i > 0) pieces.push_back(literal(","));
    pieces.push_back(encoded(call[i]));
  }
  pieces.push_back(literal("]"));
  return make_expr("concat_str", pieces);
}

// A pair whose key is null is left out.
ExprPtr expand_json_object(const SqlCall& call) {
  if (call.size() % 2 != 0) fail<SQLSyntaxError>("json_object takes pairs of a key and a value");
  std::vector<ExprPtr> members{null_of(String)};
  for (size_t i = 0; i < call.size(); i += 2)
    members.push_back(
        op("concat_str", {sql_call("to_json", {call.as(i, String)}), ":", encoded(call[i + 1])}));
  return op(
      "concat_str",
      {"{", make_expr("concat_str", members, {{"separator", ","}, {"ignore_nulls", true}}), "}"});
}

// From a structure such as {"id": "BIGINT", "tags": ["VARCHAR"]}.
DataType type_in_structure(const json::Value& value) {
  using ValueKind = json::Value::Kind;
  if (value.kind == ValueKind::String) return parse_type(std::string(value.text));
  if (value.kind == ValueKind::Array && value.count() == 1)
    return List(type_in_structure(*value.first()));
  if (value.kind != ValueKind::Object)
    fail<SQLSyntaxError>("a structure holds names of types, objects, and arrays of one item");
  std::vector<Field> fields;
  for (const json::Value* key = value.first(); key != value.next(); key = key[1].next())
    fields.push_back({std::string(key->text), type_in_structure(key[1])});
  return Struct(std::move(fields));
}

ExprPtr expand_from_json(const SqlCall& call) {
  json::Parser parser;
  if (parser.parse_copy(call.constant_text(1)) != json::Parser::Fault::None)
    fail<SQLSyntaxError>("the structure of {} is not valid JSON", call.name());
  return op(
      "str.json_decode", {call[0]},
      {{"dtype", type_in_structure(parser.root())}, {"strict", call.name().ends_with("strict")}});
}

const SqlFamily kFamily(
    "JSON",
    {
        {"->,->>", 2, "", "", expand_arrow},
        {"#>,#>>", 2, "", "", expand_path_operator},
        {"json_extract", 2, "json, path",
         "The JSON at a key, a position or a path such as `$.a[0]` or `/a/0`. A wildcard gives a "
         "list.",
         reporting("source")},
        {"json_extract_string", 2, "json, path",
         "Likewise, with a string unquoted and null as NULL. Also `json ->> path` and `json -> "
         "path`.",
         reporting("text")},
        {"json_extract_path,json_extract_path_text", Arity::variadic(2), "json, key, ...",
         "Likewise, one key or position after another. Also `json #>> '{a,0}'`.",
         expand_extract_path},
        {"json_value", 2, "json, path", "As `json_extract`, but null for an array or object.",
         reporting("scalar")},
        {"json_exists", 2, "json, path", "Whether the path leads to a value.",
         macro({kText, kAnything},
               "CASE WHEN a IS NOT NULL AND b IS NOT NULL THEN json_type(a, b) IS NOT NULL END")},
        {"json_keys", {1, 2}, "json[, path]", "A list of an object's keys.", reporting("keys")},
        {"json_array_length",
         {1, 2},
         "json[, path]",
         "The number of an array's items.",
         reporting("length")},
        {"json_type",
         {1, 2},
         "json[, path]",
         "`OBJECT`, `ARRAY`, `VARCHAR` and so on.",
         reporting("type")},
        {"json_valid", 1, "text",
         "Whether it is JSON. The functions above give null for what is not.",
         macro({kText}, "CASE WHEN a IS NOT NULL THEN json_type(a) IS NOT NULL END")},
        {"json", 1, "text", "The same JSON without blanks.",
         macro({kText},
               "CASE WHEN json_valid(a) THEN json_extract(a, '$') ELSE error('invalid JSON: ' || "
               "a) END")},
        {"to_json,json_quote,array_to_json,row_to_json", 1, "x",
         "A value as JSON. Text becomes a string.",
         [](const SqlCall& call) {
           return null_with_arguments(call, op("struct.json_encode", {call[0]}));
         }},
        {"json_array,json_build_array", Arity::variadic(0), "a, b, ...", "An array of these.",
         expand_json_array},
        {"json_object,json_build_object", Arity::variadic(0), "key, value, ...",
         "An object of these.", expand_json_object},
        {"from_json,json_transform", 2, "json, structure",
         "As a value of a type such as `'{\"id\": \"INT\", \"tags\": [\"TEXT\"]}'`. What does not "
         "fit is null.",
         taking({kText}, expand_from_json)},
        {"from_json_strict,json_transform_strict", 2, "json, structure", "Likewise, or an error.",
         taking({kText}, expand_from_json)},
    });

}  // namespace
}  // namespace frazil::sql_frontend

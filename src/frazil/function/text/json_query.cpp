// What a path leads to in a JSON text. A text that is no JSON gives null.
#include <charconv>
#include <optional>
#include <utility>

#include "frazil/column/builder.h"
#include "frazil/column/json_text.h"
#include "frazil/function/text/json_path.h"
#include "frazil/function/text/strings.h"

namespace frazil {
namespace {

// What is reported of a value that was found, in the order of the choices of the option `report`.
enum class Report : uint8_t { Text, Source, Scalar, Type, Length, Keys };

DataType reported_type(Report report) {
  return report == Report::Length ? Int64 : report == Report::Keys ? List(String) : String;
}

template <typename T>
bool fits_integer(std::string_view digits) {
  T value = 0;
  return std::from_chars(digits.begin(), digits.end(), value).ec == std::errc();
}

// The names are DuckDB's.
const char* json_type_name(const json::Value& value) {
  constexpr std::array kNames{"NULL", "BOOLEAN", "UBIGINT", "DOUBLE", "VARCHAR", "ARRAY", "OBJECT"};
  if (value.kind == json::Value::Kind::Integer && !fits_integer<uint64_t>(value.text))
    return fits_integer<int64_t>(value.text) ? "BIGINT" : "DOUBLE";
  return kNames.at(static_cast<size_t>(value.kind));
}

void append_report(const json::Value& value, Report report, ColumnBuilder& out) {
  using ValueKind = json::Value::Kind;
  if (report == Report::Length) {
    out.append_value(static_cast<int64_t>(value.kind == ValueKind::Array ? value.count() : 0));
  } else if (report == Report::Keys) {
    if (value.kind == ValueKind::Object) {
      for (const json::Value* member : member_values(value))
        out.elements().append_string(member[-1].text);
    }
    out.close_nested();
  } else if (report == Report::Type) {
    out.append_string(json_type_name(value));
  } else if (report != Report::Source &&
             (value.kind == ValueKind::Null ||
              (report == Report::Scalar && value.kind >= ValueKind::Array))) {
    out.append_nulls();
  } else if (report != Report::Text && value.kind == ValueKind::String) {
    std::string quoted;
    json::append_json_string(quoted, value.text);
    out.append_string(quoted);
  } else {
    out.append_string(json::text_of(value, false));
  }
}

Binding json_query(const Call& call, JsonPath (*parse)(std::string_view), Report report,
                   bool reports_all) {
  const DataType type = reports_all ? List(reported_type(report)) : reported_type(report);
  const auto kernel = [=](Columns columns) {
    const TextRows texts(columns[0]);
    const TextRows paths(columns[1]);
    const Bitmap valid = joint_validity(columns);
    json::Parser parser;
    std::optional<JsonPath> path;
    std::string_view parsed;
    ColumnBuilder out(type, columns[0].size());
    for (size_t row = 0; row < columns[0].size(); ++row) {
      const bool is_valid = !valid || valid[row];
      if (is_valid && (!path || parsed != paths[row])) path = parse(parsed = paths[row]);
      if (!is_valid || parser.parse_copy(texts[row]) != json::Parser::Fault::None) {
        out.append_nulls();
      } else if (reports_all) {
        path->for_each_match(parser.root(), [&](const json::Value& found) {
          append_report(found, report, out.elements());
        });
        out.close_nested();
      } else {
        const json::Value* found = path->first_match(parser.root());
        found != nullptr ? append_report(*found, report, out) : out.append_nulls();
      }
    }
    return out.finish();
  };
  return {type, kernel, text_casts(call, {String}), /*fallible=*/true};
}

// For SQL. The result is a list if the path is a constant that can match several values.
Binding bind_json_at(const Call& call) {
  const auto& path = call.arguments[1].literal;
  const bool is_plural = path && path->type() == String && !path->is_null() &&
                         JsonPath::parse_any(path->as_string()).is_plural();
  return json_query(call, JsonPath::parse_any, static_cast<Report>(call.options.choice("report")),
                    is_plural);
}

const FunctionFamily kFamily([](Registry& registry) {
  for (const auto& [name, reports_all] :
       {std::pair("str.json_path_match", false), std::pair("str.json_path_match_all", true)}) {
    registry.add(
        name, 2,
        [all = reports_all](const Call& call) {
          return json_query(call, JsonPath::parse, Report::Text, all);
        },
        kPropagatesNulls);
  }
  registry.add(
      "str.json_keys", 1,
      [](const Call& call) {
        Binding binding = rewrite(
            make_expr("str.json_at", {make_argument(0), make_literal("$")}, {{"report", "keys"}}));
        binding.casts = text_casts(call);
        return binding;
      },
      kPropagatesNulls);
  registry.add(
      "str.json_at", 2, bind_json_at,
      {.options = {one_of("report", {"text", "source", "scalar", "type", "length", "keys"})},
       .properties = kPropagatesNulls | kInternal});
});

}  // namespace
}  // namespace frazil

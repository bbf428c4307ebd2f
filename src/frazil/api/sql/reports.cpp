#include "frazil/api/sql/reports.h"

#include <ranges>

#include "frazil/api/functions.h"
#include "frazil/api/sql.h"
#include "frazil/base/check.h"
#include "frazil/frontend/sql/catalog.h"
#include "frazil/frontend/sql/lexer.h"
#include "frazil/frontend/sql/type_names.h"

namespace frazil {
namespace sql_frontend {

LazyFrame listing(const std::string& name, const std::vector<std::string>& values) {
  return DataFrame({Series(name, values)}).lazy();
}

LazyFrame lines_of(const std::string& name, const std::string& text) {
  std::vector<std::string> lines;
  for (const auto line : std::views::split(text, '\n'))
    lines.emplace_back(line.begin(), line.end());
  return listing(name, lines);
}

LazyFrame describe_columns(const LazyFrame& rows) {
  const Schema schema = rows.collect_schema();
  std::vector<std::string> types;
  for (const Field& field : schema) types.push_back(type_name(field.type));
  return DataFrame({Series("column_name", schema.names()), Series("column_type", types)}).lazy();
}

LazyFrame summarize(const LazyFrame& rows) {
  SqlParameters labels;
  std::string structs;
  for (const Field& field : rows.collect_schema()) {
    labels.positional.push_back(lit(field.name));
    labels.positional.push_back(lit(type_name(field.type)));
    const std::string column = quote_name(field.name);
    const bool is_ordered =
        !field.type.is_nested() && field.type != Binary && !field.type.is_null();
    structs += fmt::format(
        "{3}{{column_name: ?, column_type: ?, min: min({1})::TEXT, max: max({1})::TEXT, "
        "approx_unique: approx_count_distinct({0}), avg: avg({2}), std: stddev({2}), "
        "q25: quantile_cont({2}, 0.25), q50: quantile_cont({2}, 0.5), q75: quantile_cont({2}, "
        "0.75), "
        "count: count(*), null_percentage: 100e0 * (count(*) - count({0})) / nullif(count(*), 0)}}",
        column, is_ordered ? column : "NULL::TEXT",
        (field.type.is_numeric() ? column : "NULL") + "::DOUBLE", structs.empty() ? "" : ", ");
  }
  if (structs.empty()) return describe_columns(rows);
  return sql("SELECT one.* FROM (SELECT unnest([" + structs + "]) AS one FROM source)",
             {{"source", rows}}, labels);
}

}  // namespace sql_frontend

DataFrame sql_function_list() {
  std::array<std::vector<std::string>, 4> columns;
  for (const auto& [name, function] : sql_frontend::sql_functions()) {
    if (function.summary.empty() || name != function.names.substr(0, function.names.find(',')))
      continue;
    const std::array parts{function.subject, function.names, function.parameters, function.summary};
    for (size_t i = 0; i < parts.size(); ++i) columns[i].emplace_back(parts[i]);
  }
  return DataFrame({Series("subject", columns[0]), Series("names", columns[1]),
                    Series("parameters", columns[2]), Series("summary", columns[3])});
}

}  // namespace frazil

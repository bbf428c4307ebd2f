#include "frazil/api/sql/reports.h"

#include <ranges>

#include "frazil/api/concat.h"
#include "frazil/api/functions.h"
#include "frazil/api/sql.h"
#include "frazil/frontend/sql/catalog.h"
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
  const Expr total = col("count") + col("null_count");
  return concat({describe_columns(rows), rows.summary()}, "horizontal")
      .select({"column_name", "column_type", "min", "max", "approx_unique",
               col("mean").alias("avg"), "std", "q25", col("median").alias("q50"), "q75",
               total.alias("count"),
               when(total > 0).then(100.0 * col("null_count") / total).alias("null_percentage")});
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

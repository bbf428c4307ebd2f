// These results have unions and fields that may not be null, which frazil's own types lack. So they
// are written as JSON, which the Arrow library turns into arrays.
#include "adbc/metadata.h"

#include <arrow/c/bridge.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/ranges.h>

#include "frazil/api/functions.h"
#include "frazil/column/json_text.h"
#include "frazil/frontend/sql/type_names.h"

namespace frazil::adbc {
namespace {

using arrow::field;
using arrow::utf8;
using Texts = std::vector<std::string>;

std::string json_string(std::string_view text) {
  std::string spelled;
  json::append_json_string(spelled, text);
  return spelled;
}

std::string json_list(const Texts& items) { return fmt::format("[{}]", fmt::join(items, ",")); }

void check(const arrow::Status& status) {
  if (!status.ok()) throw Refusal(ADBC_STATUS_INTERNAL, status.ToString());
}

void export_json(const arrow::FieldVector& columns, const Texts& rows, ArrowArrayStream* out) {
  const auto structs = arrow::json::ArrayFromJSONString(arrow::struct_(columns), json_list(rows));
  check(structs.status());
  const auto batch = arrow::RecordBatch::FromStructArray(*structs);
  check(batch.status());
  check(arrow::ExportRecordBatchReader(*arrow::RecordBatchReader::Make({*batch}), out));
}

std::shared_ptr<arrow::Field> required_text(const char* name) { return field(name, utf8(), false); }

std::shared_ptr<arrow::DataType> structs_of(const arrow::FieldVector& fields) {
  return arrow::list(arrow::struct_(fields));
}

arrow::FieldVector catalog_fields() {
  using arrow::int16;
  using arrow::int32;
  const auto columns = structs_of(
      {required_text("column_name"), field("ordinal_position", int32()), field("remarks", utf8()),
       field("xdbc_data_type", int16()), field("xdbc_type_name", utf8()),
       field("xdbc_column_size", int32()), field("xdbc_decimal_digits", int16()),
       field("xdbc_num_prec_radix", int16()), field("xdbc_nullable", int16()),
       field("xdbc_column_def", utf8()), field("xdbc_sql_data_type", int16()),
       field("xdbc_datetime_sub", int16()), field("xdbc_char_octet_length", int32()),
       field("xdbc_is_nullable", utf8()), field("xdbc_scope_catalog", utf8()),
       field("xdbc_scope_schema", utf8()), field("xdbc_scope_table", utf8()),
       field("xdbc_is_autoincrement", arrow::boolean()),
       field("xdbc_is_generatedcolumn", arrow::boolean())});
  const auto usages = structs_of({field("fk_catalog", utf8()), field("fk_db_schema", utf8()),
                                  required_text("fk_table"), required_text("fk_column_name")});
  const auto constraints =
      structs_of({field("constraint_name", utf8()), required_text("constraint_type"),
                  field("constraint_column_names", arrow::list(utf8()), false),
                  field("constraint_column_usage", usages)});
  const auto tables =
      structs_of({required_text("table_name"), required_text("table_type"),
                  field("table_columns", columns), field("table_constraints", constraints)});
  const auto schemas =
      structs_of({field("db_schema_name", utf8()), field("db_schema_tables", tables)});
  return {field("catalog_name", utf8()), field("catalog_db_schemas", schemas)};
}

// The positions of the names that match.
std::vector<size_t> matching(const Texts& names, const char* pattern) {
  const LazyFrame all = DataFrame{Series("name", names)}.lazy().with_row_index("position");
  const DataFrame found = sql("SELECT position FROM names WHERE name LIKE ? ESCAPE '\\'",
                              {{"names", all}}, {{lit(pattern != nullptr ? pattern : "%")}})
                              .collect();
  std::vector<size_t> positions;
  for (const auto [position] : found.rows<size_t>()) positions.push_back(position);
  return positions;
}

bool is_listed(std::string_view type, const char** types) {
  if (types == nullptr) return true;
  for (; *types != nullptr; ++types) {
    if (type == *types) return true;
  }
  return false;
}

std::string columns_json(Database& database, const std::string& table, const char* pattern) {
  Schema schema;
  try {
    schema = database.table(table).collect_schema();
  } catch (const Error&) {
    return "[]";  // A view whose files are gone must not hide the other tables.
  }
  Texts columns;
  for (const size_t i : matching(schema.names(), pattern)) {
    columns.push_back(fmt::format(
        R"({{"column_name":{},"ordinal_position":{},"xdbc_type_name":{},"xdbc_nullable":1,"xdbc_is_nullable":"YES"}})",
        json_string(schema[i].name), i + 1, json_string(sql_frontend::type_name(schema[i].type))));
  }
  return json_list(columns);
}

std::string tables_json(Database& database, bool has_columns, const ObjectFilters& filters) {
  const Texts names = database.tables();
  Texts tables;
  for (const size_t i : matching(names, filters.table)) {
    const std::string_view type = database.is_view(names[i]) ? "view" : "table";
    if (!is_listed(type, filters.table_types)) continue;
    tables.push_back(
        fmt::format("[{},{},{},{}]", json_string(names[i]), json_string(type),
                    has_columns ? columns_json(database, names[i], filters.column) : "null",
                    has_columns ? "[]" : "null"));
  }
  return json_list(tables);
}

}  // namespace

void export_info(std::optional<std::span<const uint32_t>> codes, ArrowArrayStream* out) {
  // Each value is a union's type code and its content.
  const std::map<uint32_t, std::string> values{
      {ADBC_INFO_VENDOR_NAME, R"(0,"frazil")"},
      {ADBC_INFO_VENDOR_VERSION, "0," + json_string(FRAZIL_VERSION)},
      {ADBC_INFO_VENDOR_SQL, "1,true"},
      {ADBC_INFO_VENDOR_SUBSTRAIT, "1,false"},
      {ADBC_INFO_DRIVER_NAME, R"(0,"ADBC frazil Driver")"},
      {ADBC_INFO_DRIVER_VERSION, "0," + json_string(FRAZIL_VERSION)},
      {ADBC_INFO_DRIVER_ADBC_VERSION, fmt::format("2,{}", ADBC_VERSION_1_1_0)}};
  Texts rows;
  for (const auto& [code, value] : values) {
    if (!codes || std::ranges::count(*codes, code) > 0)
      rows.push_back(fmt::format("[{},[{}]]", code, value));
  }
  const auto value = arrow::dense_union(
      {field("string_value", utf8()), field("bool_value", arrow::boolean()),
       field("int64_value", arrow::int64()), field("int32_bitmask", arrow::int32()),
       field("string_list", arrow::list(utf8())),
       field("int32_to_int32_list_map", arrow::map(arrow::int32(), arrow::list(arrow::int32())))});
  export_json({field("info_name", arrow::uint32(), false), field("info_value", value)}, rows, out);
}

void export_table_types(ArrowArrayStream* out) {
  export_json({required_text("table_type")}, {R"(["table"])", R"(["view"])"}, out);
}

void export_objects(Database& database, int depth, const ObjectFilters& filters,
                    ArrowArrayStream* out) {
  if (depth < ADBC_OBJECT_DEPTH_ALL || depth > ADBC_OBJECT_DEPTH_TABLES)
    throw Refusal(ADBC_STATUS_INVALID_ARGUMENT, "`depth` must be from 0 to 3");
  const auto reaches = [&](int level) { return depth == ADBC_OBJECT_DEPTH_ALL || depth >= level; };
  std::string schemas = reaches(ADBC_OBJECT_DEPTH_DB_SCHEMAS) ? "[]" : "null";
  if (reaches(ADBC_OBJECT_DEPTH_DB_SCHEMAS) && !matching({""}, filters.db_schema).empty()) {
    schemas = fmt::format(R"([["",{}]])",
                          reaches(ADBC_OBJECT_DEPTH_TABLES)
                              ? tables_json(database, depth == ADBC_OBJECT_DEPTH_ALL, filters)
                              : "null");
  }
  Texts catalogs;
  if (!matching({""}, filters.catalog).empty())
    catalogs.push_back(fmt::format(R"(["",{}])", schemas));
  export_json(catalog_fields(), catalogs, out);
}

}  // namespace frazil::adbc

#include "frazil/frontend/sql/type_names.h"

#include "frazil/base/check.h"
#include "frazil/frontend/sql/functions/intervals.h"

namespace frazil::sql_frontend {
namespace {

std::string with_precision(const char* name, const DataType& type) {
  if (type.time_unit() == TimeUnit::Microseconds) return name;
  return fmt::format("{}({})", name, type.time_unit() == TimeUnit::Milliseconds ? 3 : 9);
}

}  // namespace

const std::map<std::string, DataType>& simple_types() {
  // clang-format off
  static const std::map<std::string, DataType> kTypes{
      {"boolean", Boolean}, {"bool", Boolean},
      {"tinyint", Int8}, {"int1", Int8}, {"utinyint", UInt8}, {"uint1", UInt8},
      {"smallint", Int16}, {"int2", Int16}, {"usmallint", UInt16}, {"uint2", UInt16},
      {"integer", Int32}, {"int", Int32}, {"int4", Int32}, {"mediumint", Int32},
      {"uinteger", UInt32}, {"uint4", UInt32},
      {"bigint", Int64}, {"int8", Int64}, {"long", Int64}, {"ubigint", UInt64}, {"uint8", UInt64},
      {"hugeint", Int128}, {"uhugeint", UInt128},
      {"float2", Float16}, {"real", Float32}, {"float4", Float32},
      {"double", Float64}, {"float", Float64}, {"float8", Float64},
      {"decimal", Decimal(38, 9)}, {"numeric", Decimal(38, 9)}, {"dec", Decimal(38, 9)},
      {"varchar", String}, {"char", String}, {"character", String}, {"text", String},
      {"string", String}, {"nvarchar", String}, {"bpchar", String}, {"clob", String},
      {"uuid", String}, {"json", String},
      {"blob", Binary}, {"bytea", Binary}, {"bytes", Binary}, {"binary", Binary},
      {"varbinary", Binary},
      {"date", Date}, {"time", Time}, {"timestamp", Datetime()}, {"datetime", Datetime()},
      {"timestamp_ms", Datetime(TimeUnit::Milliseconds)},
      {"timestamp_ns", Datetime(TimeUnit::Nanoseconds)},
      {"timestamptz", Datetime(TimeUnit::Microseconds, "UTC")}, {"interval", Duration()},
  };
  // clang-format on
  return kTypes;
}

std::string type_name(const DataType& type) {
  if (has_interval_parts(type)) return "INTERVAL";
  switch (type.id()) {
    case TypeId::Null: return "NULL";
    case TypeId::Boolean: return "BOOLEAN";
    case TypeId::Int8: return "TINYINT";
    case TypeId::Int16: return "SMALLINT";
    case TypeId::Int32: return "INTEGER";
    case TypeId::Int64: return "BIGINT";
    case TypeId::Int128: return "HUGEINT";
    case TypeId::UInt8: return "UTINYINT";
    case TypeId::UInt16: return "USMALLINT";
    case TypeId::UInt32: return "UINTEGER";
    case TypeId::UInt64: return "UBIGINT";
    case TypeId::UInt128: return "UHUGEINT";
    case TypeId::Float16: return "FLOAT2";
    case TypeId::Float32: return "REAL";
    case TypeId::Float64: return "DOUBLE PRECISION";
    case TypeId::Decimal: return fmt::format("DECIMAL({},{})", type.precision(), type.scale());
    case TypeId::String: return "VARCHAR";
    case TypeId::Binary: return "BLOB";
    case TypeId::Date: return "DATE";
    case TypeId::Time: return "TIME";
    case TypeId::Datetime:
      return with_precision("TIMESTAMP", type) +
             (type.time_zone().empty() ? "" : " WITH TIME ZONE");
    case TypeId::Duration: return "INTERVAL";
    case TypeId::Categorical: return "CATEGORICAL";
    case TypeId::Enum: return "ENUM";
    case TypeId::List: return type_name(type.inner()) + "[]";
    case TypeId::Array: return fmt::format("{}[{}]", type_name(type.inner()), type.array_size());
    case TypeId::Map:
      return fmt::format("MAP<{}, {}>", type_name(type.inner().fields()[0].type),
                         type_name(type.inner().fields()[1].type));
    case TypeId::Struct: break;
  }
  std::string fields;
  for (const Field& field : type.fields())
    fields += fmt::format("{}{} {}", fields.empty() ? "" : ", ", field.name, type_name(field.type));
  return "STRUCT<" + fields + ">";
}

}  // namespace frazil::sql_frontend

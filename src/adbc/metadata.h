// What a connection tells of the driver and its tables, in the schemas that adbc.h lays down.
// Tables have no catalog and no database schema, so both names are empty.
#pragma once

#include <span>

#include "adbc/database.h"
#include "adbc/errors.h"

namespace frazil::adbc {

// None asks for all.
void export_info(std::optional<std::span<const uint32_t>> codes, ArrowArrayStream* out);
void export_table_types(ArrowArrayStream* out);

// Each that is not null is a pattern as for LIKE, but for `table_types`, which ends in a null.
struct ObjectFilters {
  const char* catalog;
  const char* db_schema;
  const char* table;
  const char** table_types;
  const char* column;
};
void export_objects(Database& database, int depth, const ObjectFilters& filters,
                    ArrowArrayStream* out);

}  // namespace frazil::adbc

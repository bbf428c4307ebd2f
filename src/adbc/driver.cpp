// The functions of adbc.h. A program may link to them, or a driver manager may ask for their table.

#include <cstring>

#include "adbc/bound_rows.h"
#include "adbc/metadata.h"
#include "adbc/statement.h"
#include "frazil/base/check.h"

namespace frazil::adbc {
namespace {

constexpr std::string_view kAllowFiles = "frazil.allow_files";

struct DatabaseState {
  bool allows_files = true;
  std::shared_ptr<Database> tables;  // Null until it is initialised.
};

struct ConnectionState {
  std::shared_ptr<Database> tables;  // Null until it is initialised.
};

template <typename State, typename Handle>
State& state_of(Handle* handle) {
  if (handle != nullptr && handle->private_data != nullptr)
    return *static_cast<State*>(handle->private_data);
  throw Refusal(ADBC_STATUS_INVALID_STATE, "the handle was never made, or has been released");
}

template <typename State, typename Handle>
AdbcStatusCode release(Handle* handle, AdbcError* error) {
  return guarded(error, [&] {
    delete &state_of<State>(handle);
    handle->private_data = nullptr;
  });
}

template <typename State, typename Handle>
const std::shared_ptr<Database>& tables_of(Handle* handle) {
  if (const auto& tables = state_of<State>(handle).tables) return tables;
  throw Refusal(ADBC_STATUS_INVALID_STATE, "the handle has not been initialised");
}

Database& tables_of(AdbcConnection* connection) { return *tables_of<ConnectionState>(connection); }

template <typename Work>
AdbcStatusCode on_statement(AdbcStatement* statement, AdbcError* error, const Work& work) {
  return guarded(error, [&] { work(state_of<Statement>(statement)); });
}

bool is_blank(const char* text) { return text == nullptr || *text == '\0'; }

bool flag_in(const char* key, const char* value) {
  const std::string_view text = required(value, "value");
  if (text == ADBC_OPTION_VALUE_ENABLED || text == ADBC_OPTION_VALUE_DISABLED)
    return text == ADBC_OPTION_VALUE_ENABLED;
  throw Refusal(ADBC_STATUS_INVALID_ARGUMENT, fmt::format("'{}' must be 'true' or 'false'", key));
}

void give_option(const char* key, const std::optional<std::string>& text, char* value,
                 size_t* length) {
  if (!text) throw Refusal(ADBC_STATUS_NOT_FOUND, fmt::format("the option '{}' has no value", key));
  if (*required(length, "length") > text->size())
    std::memcpy(value, text->c_str(), text->size() + 1);
  *length = text->size() + 1;
}

// Fills an entry of the table with a function that only refuses. Its last argument is the error.
template <AdbcStatusCode kStatus, typename... Arguments>
void refuse_with(AdbcStatusCode (*&entry)(Arguments...)) {
  entry = [](Arguments... arguments) {
    return guarded(std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...)), [] {
      throw Refusal(kStatus, kStatus == ADBC_STATUS_NOT_FOUND ? "every option of frazil's is text"
                             : kStatus == ADBC_STATUS_INVALID_STATE
                                 ? "there is nothing to cancel"
                                 : "frazil's driver does not do this");
    });
  };
}

template <AdbcStatusCode kStatus, typename... Entries>
void refuse_all_with(Entries&... entries) {
  (refuse_with<kStatus>(entries), ...);
}

}  // namespace
}  // namespace frazil::adbc

using namespace frazil::adbc;

// NOLINTBEGIN(readability-identifier-naming): adbc.h names these
extern "C" {

AdbcStatusCode AdbcDatabaseNew(AdbcDatabase* database, AdbcError* error) {
  return guarded(error, [&] { required(database, "database")->private_data = new DatabaseState; });
}

AdbcStatusCode AdbcDatabaseSetOption(AdbcDatabase* database, const char* key, const char* value,
                                     AdbcError* error) {
  return guarded(error, [&] {
    auto& state = state_of<DatabaseState>(database);
    const std::string_view name = required(key, "key");
    if (name == kAllowFiles) {
      if (state.tables)
        throw Refusal(ADBC_STATUS_INVALID_STATE, "set this before the database is initialised");
      state.allows_files = flag_in(key, value);
    } else if (name != ADBC_OPTION_URI) {
      throw Refusal(ADBC_STATUS_NOT_IMPLEMENTED, fmt::format("a database cannot set '{}'", name));
    } else if (!is_blank(value) && std::string_view(value) != ":memory:") {
      throw Refusal(
          ADBC_STATUS_INVALID_ARGUMENT,
          "a database is in memory, and has no URI; name files in SQL, as in FROM 'a.csv'");
    }
  });
}

AdbcStatusCode AdbcDatabaseGetOption(AdbcDatabase* database, const char* key, char* value,
                                     size_t* length, AdbcError* error) {
  return guarded(error, [&] {
    std::optional<std::string> text;
    if (required(key, "key") == kAllowFiles)
      text = state_of<DatabaseState>(database).allows_files ? "true" : "false";
    give_option(key, text, value, length);
  });
}

AdbcStatusCode AdbcDatabaseInit(AdbcDatabase* database, AdbcError* error) {
  return guarded(error, [&] {
    auto& state = state_of<DatabaseState>(database);
    if (state.tables)
      throw Refusal(ADBC_STATUS_INVALID_STATE, "the database is initialised already");
    state.tables = std::make_shared<Database>(state.allows_files);
  });
}

AdbcStatusCode AdbcDatabaseRelease(AdbcDatabase* database, AdbcError* error) {
  return release<DatabaseState>(database, error);
}

AdbcStatusCode AdbcConnectionNew(AdbcConnection* connection, AdbcError* error) {
  return guarded(error,
                 [&] { required(connection, "connection")->private_data = new ConnectionState; });
}

AdbcStatusCode AdbcConnectionSetOption(AdbcConnection* connection, const char* key,
                                       const char* value, AdbcError* error) {
  return guarded(error, [&] {
    state_of<ConnectionState>(connection);
    if (std::string_view(required(key, "key")) != ADBC_CONNECTION_OPTION_AUTOCOMMIT)
      throw Refusal(ADBC_STATUS_NOT_IMPLEMENTED, fmt::format("a connection cannot set '{}'", key));
    if (!flag_in(key, value))
      throw Refusal(ADBC_STATUS_NOT_IMPLEMENTED,
                    "there are no transactions: autocommit is always on");
  });
}

AdbcStatusCode AdbcConnectionGetOption(AdbcConnection* connection, const char* key, char* value,
                                       size_t* length, AdbcError* error) {
  return guarded(error, [&] {
    state_of<ConnectionState>(connection);
    const std::string_view name = required(key, "key");
    std::optional<std::string> text;
    if (name == ADBC_CONNECTION_OPTION_AUTOCOMMIT) text = ADBC_OPTION_VALUE_ENABLED;
    if (name == ADBC_CONNECTION_OPTION_CURRENT_CATALOG ||
        name == ADBC_CONNECTION_OPTION_CURRENT_DB_SCHEMA)
      text = "";
    give_option(key, text, value, length);
  });
}

AdbcStatusCode AdbcConnectionInit(AdbcConnection* connection, AdbcDatabase* database,
                                  AdbcError* error) {
  return guarded(error, [&] {
    state_of<ConnectionState>(connection).tables = tables_of<DatabaseState>(database);
  });
}

AdbcStatusCode AdbcConnectionRelease(AdbcConnection* connection, AdbcError* error) {
  return release<ConnectionState>(connection, error);
}

AdbcStatusCode AdbcConnectionCommit(AdbcConnection* /*connection*/, AdbcError* error) {
  return guarded(error, [] { throw Refusal(ADBC_STATUS_INVALID_STATE, "autocommit is on"); });
}

AdbcStatusCode AdbcConnectionRollback(AdbcConnection* connection, AdbcError* error) {
  return AdbcConnectionCommit(connection, error);
}

AdbcStatusCode AdbcConnectionGetInfo(AdbcConnection* connection, const uint32_t* codes,
                                     size_t count, ArrowArrayStream* out, AdbcError* error) {
  return guarded(error, [&] {
    tables_of(connection);
    export_info(codes != nullptr ? std::optional(std::span(codes, count)) : std::nullopt,
                required(out, "out"));
  });
}

AdbcStatusCode AdbcConnectionGetObjects(AdbcConnection* connection, int depth, const char* catalog,
                                        const char* db_schema, const char* table,
                                        const char** table_types, const char* column,
                                        ArrowArrayStream* out, AdbcError* error) {
  return guarded(error, [&] {
    export_objects(tables_of(connection), depth, {catalog, db_schema, table, table_types, column},
                   required(out, "out"));
  });
}

AdbcStatusCode AdbcConnectionGetTableSchema(AdbcConnection* connection, const char* catalog,
                                            const char* db_schema, const char* table,
                                            ArrowSchema* schema, AdbcError* error) {
  return guarded(error, [&] {
    if (!is_blank(catalog) || !is_blank(db_schema))
      throw Refusal(ADBC_STATUS_NOT_FOUND, "tables have no catalog and no database schema");
    export_result_schema(
        tables_of(connection).table(required(table, "table_name")).collect_schema(),
        required(schema, "schema"));
  });
}

AdbcStatusCode AdbcConnectionGetTableTypes(AdbcConnection* connection, ArrowArrayStream* out,
                                           AdbcError* error) {
  return guarded(error, [&] {
    tables_of(connection);
    export_table_types(required(out, "out"));
  });
}

AdbcStatusCode AdbcStatementNew(AdbcConnection* connection, AdbcStatement* statement,
                                AdbcError* error) {
  return guarded(error, [&] {
    required(statement, "statement");
    statement->private_data = new Statement(tables_of<ConnectionState>(connection));
  });
}

AdbcStatusCode AdbcStatementRelease(AdbcStatement* statement, AdbcError* error) {
  return release<Statement>(statement, error);
}

AdbcStatusCode AdbcStatementSetSqlQuery(AdbcStatement* statement, const char* query,
                                        AdbcError* error) {
  return on_statement(statement, error,
                      [&](Statement& own) { own.set_query(required(query, "query")); });
}

AdbcStatusCode AdbcStatementSetOption(AdbcStatement* statement, const char* key, const char* value,
                                      AdbcError* error) {
  return on_statement(statement, error, [&](Statement& own) {
    own.set_option(required(key, "key"), value != nullptr ? value : "");
  });
}

AdbcStatusCode AdbcStatementGetOption(AdbcStatement* statement, const char* key, char* value,
                                      size_t* length, AdbcError* error) {
  return on_statement(statement, error, [&](Statement& own) {
    give_option(key, own.option(required(key, "key")), value, length);
  });
}

AdbcStatusCode AdbcStatementPrepare(AdbcStatement* statement, AdbcError* error) {
  return on_statement(statement, error, [](Statement& own) { own.prepare(); });
}

AdbcStatusCode AdbcStatementGetParameterSchema(AdbcStatement* statement, ArrowSchema* schema,
                                               AdbcError* error) {
  return on_statement(statement, error, [&](Statement& own) {
    own.export_parameter_schema(required(schema, "schema"));
  });
}

AdbcStatusCode AdbcStatementBind(AdbcStatement* statement, ArrowArray* values, ArrowSchema* schema,
                                 AdbcError* error) {
  return on_statement(statement, error, [&](Statement& own) {
    own.bind(take_rows(required(schema, "schema"), required(values, "values")));
  });
}

AdbcStatusCode AdbcStatementBindStream(AdbcStatement* statement, ArrowArrayStream* stream,
                                       AdbcError* error) {
  return on_statement(statement, error,
                      [&](Statement& own) { own.bind(required(stream, "stream")); });
}

AdbcStatusCode AdbcStatementExecuteQuery(AdbcStatement* statement, ArrowArrayStream* out,
                                         int64_t* rows_affected, AdbcError* error) {
  return on_statement(statement, error, [&](Statement& own) {
    const int64_t changed = own.execute(out);
    if (rows_affected != nullptr) *rows_affected = changed;
  });
}

AdbcStatusCode AdbcStatementExecuteSchema(AdbcStatement* statement, ArrowSchema* schema,
                                          AdbcError* error) {
  return on_statement(statement, error, [&](Statement& own) {
    export_result_schema(own.result_schema(), required(schema, "schema"));
  });
}

AdbcStatusCode AdbcStatementCancel(AdbcStatement* statement, AdbcError* error) {
  return on_statement(statement, error, [](Statement& own) {
    if (!own.cancel()) throw Refusal(ADBC_STATUS_INVALID_STATE, "there is nothing to cancel");
  });
}

const AdbcError* AdbcErrorFromArrayStream(ArrowArrayStream* stream, AdbcStatusCode* status) {
  return error_of_stream(stream, status);
}

int AdbcErrorGetDetailCount(const AdbcError* /*error*/) { return 0; }

AdbcErrorDetail AdbcErrorGetDetail(const AdbcError* /*error*/, int /*index*/) { return {}; }

ADBC_EXPORT AdbcStatusCode AdbcDriverInit(int version, void* table, AdbcError* error) {
  return guarded(error, [&] {
    if (version != ADBC_VERSION_1_0_0 && version != ADBC_VERSION_1_1_0)
      throw Refusal(ADBC_STATUS_NOT_IMPLEMENTED, "the driver has ADBC 1.0.0 and 1.1.0");
    AdbcDriver driver = {};
    // clang-format off
#define FRAZIL_ENTRY(name) driver.name = Adbc##name;
    FRAZIL_ENTRY(DatabaseNew) FRAZIL_ENTRY(DatabaseSetOption) FRAZIL_ENTRY(DatabaseGetOption)
    FRAZIL_ENTRY(DatabaseInit) FRAZIL_ENTRY(DatabaseRelease)
    FRAZIL_ENTRY(ConnectionNew) FRAZIL_ENTRY(ConnectionSetOption) FRAZIL_ENTRY(ConnectionGetOption)
    FRAZIL_ENTRY(ConnectionInit) FRAZIL_ENTRY(ConnectionRelease) FRAZIL_ENTRY(ConnectionCommit)
    FRAZIL_ENTRY(ConnectionRollback) FRAZIL_ENTRY(ConnectionGetInfo)
    FRAZIL_ENTRY(ConnectionGetObjects) FRAZIL_ENTRY(ConnectionGetTableSchema)
    FRAZIL_ENTRY(ConnectionGetTableTypes)
    FRAZIL_ENTRY(StatementNew) FRAZIL_ENTRY(StatementRelease) FRAZIL_ENTRY(StatementSetSqlQuery)
    FRAZIL_ENTRY(StatementSetOption) FRAZIL_ENTRY(StatementGetOption) FRAZIL_ENTRY(StatementPrepare)
    FRAZIL_ENTRY(StatementGetParameterSchema) FRAZIL_ENTRY(StatementBind)
    FRAZIL_ENTRY(StatementBindStream) FRAZIL_ENTRY(StatementExecuteQuery)
    FRAZIL_ENTRY(StatementExecuteSchema) FRAZIL_ENTRY(StatementCancel)
    FRAZIL_ENTRY(ErrorFromArrayStream) FRAZIL_ENTRY(ErrorGetDetailCount) FRAZIL_ENTRY(ErrorGetDetail)
#undef FRAZIL_ENTRY
        // clang-format on
        driver.release = [](AdbcDriver*, AdbcError*) -> AdbcStatusCode { return ADBC_STATUS_OK; };
    // A connection's own results are complete when they are returned.
    refuse_all_with<ADBC_STATUS_INVALID_STATE>(driver.ConnectionCancel);
    refuse_all_with<ADBC_STATUS_NOT_FOUND>(
        driver.DatabaseGetOptionBytes, driver.DatabaseGetOptionDouble, driver.DatabaseGetOptionInt,
        driver.ConnectionGetOptionBytes, driver.ConnectionGetOptionDouble,
        driver.ConnectionGetOptionInt, driver.StatementGetOptionBytes,
        driver.StatementGetOptionDouble, driver.StatementGetOptionInt);
    refuse_all_with<ADBC_STATUS_NOT_IMPLEMENTED>(
        driver.DatabaseSetOptionBytes, driver.DatabaseSetOptionDouble, driver.DatabaseSetOptionInt,
        driver.ConnectionSetOptionBytes, driver.ConnectionSetOptionDouble,
        driver.ConnectionSetOptionInt, driver.StatementSetOptionBytes,
        driver.StatementSetOptionDouble, driver.StatementSetOptionInt,
        driver.ConnectionReadPartition, driver.StatementExecutePartitions,
        driver.StatementSetSubstraitPlan, driver.ConnectionGetStatistics,
        driver.ConnectionGetStatisticNames);
    std::memcpy(required(table, "driver"), &driver,
                version == ADBC_VERSION_1_0_0 ? ADBC_DRIVER_1_0_0_SIZE : ADBC_DRIVER_1_1_0_SIZE);
  });
}

// The name that a driver manager derives from the file's.
ADBC_EXPORT AdbcStatusCode AdbcDriverFrazilInit(int version, void* table, AdbcError* error) {
  return AdbcDriverInit(version, table, error);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

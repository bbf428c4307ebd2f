// SQL over frames and files. docs/sql.md describes the dialect.
#pragma once

#include <map>

#include "frazil/api/data_frame.h"

namespace frazil {

// The values of ? and $1, or of $name. Each is a literal, as from lit().
struct SqlParameters {
  std::vector<Expr> positional = {};
  std::map<std::string, Expr> named = {};
};

// Turn these off for SQL that comes from elsewhere.
struct SqlPermissions {
  bool allow_file_reads = true;
  bool allow_file_writes = true;  // Also governs SET, which changes the whole process.
};

// What a statement's text says, before it runs.
struct StatementFacts {
  // Whether it only gives rows, as SELECT, DESCRIBE and EXPLAIN do. The others change something.
  bool is_query = true;
  std::string changed_table = {};  // Of INSERT, UPDATE, DELETE or TRUNCATE.
  bool is_update = false;
  std::vector<std::string> tables = {};  // Those that it reads by name.
  // "1", "2" and so on for ? and $1, and else their names, in the order of their first use.
  std::vector<std::string> parameters = {};
};
FRAZIL_EXPORT StatementFacts inspect_statement(const std::string& statement);

// Removes the statements that a semicolon ends from the start of `script`, and returns them. With
// `is_whole`, the end of the script ends one too. Empty statements are left out.
FRAZIL_EXPORT std::vector<std::string> take_statements(std::string& script, bool is_whole);

// Named tables, and the statements that read and change them. Copies share the tables. Thread-safe.
class FRAZIL_EXPORT SQLContext {
 public:
  explicit SQLContext(SqlPermissions permissions = {});

  SQLContext& register_table(const std::string& name, const LazyFrame& rows);
  SQLContext& register_table(const std::string& name, const DataFrame& rows);
  SQLContext& unregister(const std::string& name);
  std::vector<std::string> tables() const;  // Sorted.
  bool is_view(const std::string& name) const;

  // A query runs when its result is collected. Any other statement runs now, with `options`.
  LazyFrame execute(std::string statement, const SqlParameters& parameters = {},
                    const QueryOptions& options = {});

  // The names of the tables that a statement reads or changes, as it spells them.
  static std::vector<std::string> tables_in(std::string statement,
                                            const SqlParameters& parameters = {});

 private:
  class State;
  std::shared_ptr<State> state_;
};

FRAZIL_EXPORT LazyFrame sql(std::string statement,
                            const std::map<std::string, LazyFrame>& tables = {},
                            const SqlParameters& parameters = {});
// One expression, which may end in AS name.
FRAZIL_EXPORT Expr sql_expr(const std::string& expression);

// What SQL can call: the columns `subject`, `names`, `parameters` and `summary`.
FRAZIL_EXPORT DataFrame sql_function_list();

}  // namespace frazil

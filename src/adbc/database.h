// A database is a set of tables in memory, which its connections share. Each statement takes effect
// at once: there are no transactions. Thread-safe.
#pragma once

#include <mutex>

#include "frazil/api/sql.h"

namespace frazil::adbc {

class Database {
 public:
  explicit Database(bool allows_files) : context_({allows_files, allows_files}) {}

  // A query, which runs when its rows are read.
  LazyFrame query(const std::string& text, const SqlParameters& values,
                  const QueryOptions& options);
  // Runs any other statement. Returns the rows that it has added or removed, or -1 if unknown.
  int64_t change(const std::string& text, const StatementFacts& facts, const SqlParameters& values,
                 const QueryOptions& options);
  // `mode` is one of ADBC's.
  void ingest(const std::string& name, const DataFrame& rows, std::string_view mode);

  std::vector<std::string> tables() const { return context_.tables(); }
  bool is_view(const std::string& name) const { return context_.is_view(name); }
  // Refuses a name that is not found.
  LazyFrame table(const std::string& name);

 private:
  // The table's own spelling, which may differ in case.
  std::optional<std::string> find(const std::string& name) const;

  SQLContext context_;
  std::mutex changing_;
};

}  // namespace frazil::adbc

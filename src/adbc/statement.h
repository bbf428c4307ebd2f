// A statement: SQL, or a table to ingest into, with the rows that are bound to it. Only cancel() is
// thread-safe.
#pragma once

#include "adbc/database.h"
#include "adbc/result_stream.h"
#include "frazil/arrow/arrow_abi.h"

namespace frazil::adbc {

class Statement {
 public:
  explicit Statement(std::shared_ptr<Database> database) : database_(std::move(database)) {}
  ~Statement() { cancel(); }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;

  void set_query(std::string text);
  void set_option(std::string_view key, const std::string& value);
  std::optional<std::string> option(std::string_view key) const;
  void bind(DataFrame rows);
  void bind(ArrowArrayStream* stream);  // It is read by the next execution.

  void prepare();
  void export_parameter_schema(ArrowSchema* out);
  Schema result_schema();
  // It runs once for each row of parameters. Returns the rows that it has changed, or -1 if
  // unknown.
  int64_t execute(ArrowArrayStream* out);
  // False if nothing is running.
  bool cancel();

 private:
  const StatementFacts& facts();
  std::shared_ptr<Execution> begin_execution();
  const std::optional<DataFrame>& bound_rows();
  std::vector<SqlParameters> parameter_sets();
  LazyFrame query(const QueryOptions& options);
  int64_t change(const QueryOptions& options);
  int64_t ingest();

  std::shared_ptr<Database> database_;
  std::optional<std::string> text_;
  std::optional<StatementFacts> facts_;
  std::optional<std::string> target_;
  std::string mode_ = ADBC_INGEST_OPTION_MODE_CREATE;
  std::optional<DataFrame> bound_;
  std::optional<Released<ArrowArrayStream>> unread_;
  std::mutex mutex_;
  std::weak_ptr<Execution> running_;
};

}  // namespace frazil::adbc

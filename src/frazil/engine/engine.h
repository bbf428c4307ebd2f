// Runs queries: resolves the steps into a plan, optimizes it, and turns it into pipelines.
// Any number of threads may call these at once.
#pragma once

#include <functional>
#include <optional>
#include <variant>

#include "frazil/base/export.h"
#include "frazil/column/table.h"
#include "frazil/frontend/frame/step.h"

namespace frazil {

class Sink;

struct QueryOptions {
  // Rewrites are applied only if Config::optimize() allows them too.
  bool optimize = true;
  // Called now and then on the calling thread; it stops the query by throwing.
  std::function<void()> check_interrupt = {};

  // For this query alone. The process's memory limit holds too.
  std::optional<size_t> memory_limit = {};
  std::optional<size_t> n_threads = {};
  std::optional<double> timeout = {};  // In seconds; then it throws QueryTimeoutError.

  // A bar that is always shown, or never, or a function that gets the fraction done, on the calling
  // thread. By default a bar appears in a terminal after two seconds.
  std::variant<std::monostate, bool, std::function<void(double)>> progress = {};
};

FRAZIL_EXPORT Table run_query(const StepPtr& query, const QueryOptions& options = {});
// Steps that the queries share run once. One that ends in a sink gives an empty table.
FRAZIL_EXPORT std::vector<Table> run_queries(std::vector<StepPtr> queries,
                                             const QueryOptions& options = {});
FRAZIL_EXPORT void run_query_into(const StepPtr& query, const Sink& sink,
                                  const QueryOptions& options = {});
// The result, and a row for each operator; see LazyFrame::profile.
FRAZIL_EXPORT std::pair<Table, Table> profile_query(const StepPtr& query,
                                                    const QueryOptions& options = {});
// Runs the query, drops its rows, and explains it with those figures.
FRAZIL_EXPORT std::string analyze_query(const StepPtr& query, const QueryOptions& options = {});
FRAZIL_EXPORT Schema query_schema(const StepPtr& query);
FRAZIL_EXPORT std::string explain_query(const StepPtr& query, const QueryOptions& options = {});

}  // namespace frazil

// Runs queries: resolves the steps into a plan, optimizes it, and turns it into pipelines.
// Any number of threads may call these at once.
#pragma once

#include <functional>

#include "frazil/column/table.h"
#include "frazil/plan/step.h"

namespace frazil {

class Sink;

struct QueryOptions {
  // Rewrites are applied only if Config::optimize() allows them too.
  bool optimize = true;
  // Called now and then on the calling thread; it stops the query by throwing.
  std::function<void()> check_interrupt;
};

Table run_query(const StepPtr& query, const QueryOptions& options = {});
// Steps that the queries share run once.
std::vector<Table> run_queries(std::vector<StepPtr> queries, const QueryOptions& options = {});
void run_query_into(const StepPtr& query, const Sink& sink, const QueryOptions& options = {});
Schema query_schema(const StepPtr& query);
std::string explain_query(const StepPtr& query, const QueryOptions& options = {});

}  // namespace frazil

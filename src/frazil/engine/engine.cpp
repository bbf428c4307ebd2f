#include "frazil/engine/engine.h"

#include "frazil/base/config.h"
#include "frazil/engine/schedule.h"
#include "frazil/memory/allocator.h"
#include "frazil/memory/query_context.h"
#include "frazil/operator/operators.h"
#include "frazil/optimizer/optimizer.h"
#include "frazil/plan/explain.h"
#include "frazil/plan/resolver.h"

namespace frazil {
namespace {

// A query's context and optimized plan.
class Query {
 public:
  Query(const StepPtr& steps, const QueryOptions& options)
      : context_(options.check_interrupt), scope_(context_) {
    resolve(steps, plan_);
    optimize(plan_, options.optimize && Config::optimize());
  }

  Plan& plan() { return plan_; }

 private:
  struct TrimAtEnd {
    ~TrimAtEnd() { trim_allocator(); }
  };

  TrimAtEnd trim_;
  QueryContext context_;
  QueryContext::Scope scope_;
  Plan plan_;
};

}  // namespace

Table run_query(const StepPtr& query, const QueryOptions& options) {
  Query running(query, options);
  Schema& schema = running.plan().result.schema;
  const auto result = std::make_shared<BatchStore>(schema.dtypes(), BatchStore::Spilling::Never);
  run_plan(running.plan(), {make_store_sink(result)}, "collect");
  return Table::from_batches(std::move(schema), result->take_all());
}

std::vector<Table> run_queries(std::vector<StepPtr> queries, const QueryOptions& options) {
  if (queries.empty()) return {};
  Query running(make_step("results", std::move(queries)), options);
  std::vector<Scope>& scopes = running.plan().root->as<Results>()->scopes;
  std::vector<StorePtr> results;
  std::vector<std::shared_ptr<Operator>> sinks;
  for (const Scope& scope : scopes) {
    results.push_back(
        std::make_shared<BatchStore>(scope.schema.dtypes(), BatchStore::Spilling::Never));
    sinks.push_back(make_store_sink(results.back()));
  }
  run_plan(running.plan(), std::move(sinks), "collect_all");
  std::vector<Table> tables;
  tables.reserve(scopes.size());
  for (size_t i = 0; i < scopes.size(); ++i)
    tables.push_back(Table::from_batches(std::move(scopes[i].schema), results[i]->take_all()));
  return tables;
}

void run_query_into(const StepPtr& query, const Sink& sink, const QueryOptions& options) {
  Query running(query, options);
  const std::unique_ptr<SinkWriter> writer = sink.open(running.plan().result.schema);
  run_plan(running.plan(), {make_writer_sink(*writer)}, "the sink");
  writer->finish();
}

Schema query_schema(const StepPtr& query) {
  Plan plan;
  resolve(query, plan);
  return std::move(plan.result.schema);
}

std::string explain_query(const StepPtr& query, const QueryOptions& options) {
  return explain(Query(query, options).plan());
}

}  // namespace frazil

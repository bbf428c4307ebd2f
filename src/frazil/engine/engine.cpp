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
  run_plan(running.plan(), make_store_sink(result), "collect");
  return Table::from_batches(std::move(schema), result->take_all());
}

void run_query_into(const StepPtr& query, const Sink& sink, const QueryOptions& options) {
  Query running(query, options);
  const std::unique_ptr<SinkWriter> writer = sink.open(running.plan().result.schema);
  run_plan(running.plan(), make_writer_sink(*writer), "the sink");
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

#include "frazil/engine/engine.h"

#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/column/gather.h"
#include "frazil/column/label_uses.h"
#include "frazil/context/planning_scope.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/engine/memory_remedy.h"
#include "frazil/engine/progress_bar.h"
#include "frazil/engine/schedule.h"
#include "frazil/frontend/frame/resolver.h"
#include "frazil/function/plugin/wrong_type.h"
#include "frazil/memory/mappings.h"
#include "frazil/operator/operators.h"
#include "frazil/optimizer/optimizer.h"
#include "frazil/parallel/thread_pool.h"
#include "frazil/plan/explain.h"
#include "frazil/plan/rewriting.h"

namespace frazil {
namespace {

using Sinks = std::vector<std::shared_ptr<Operator>>;
using Reporter = std::function<void(double)>;

// A result shares the strings of its tables if it has at least this part of their values.
constexpr size_t kSharedPart = 8;

// None unless all scans read tables in memory.
std::optional<size_t> rows_in_tables(const Plan& plan) {
  size_t most = 0;
  for (const Node* root : plan.roots()) {
    for (const Node* node : nodes_of(*root)) {
      const auto* scan = node->as<Scan>();
      if (scan == nullptr || !scan->dataset) continue;
      if (!scan->dataset->is_in_memory()) return std::nullopt;
      most = std::max(most, scan->dataset->estimated_rows());
    }
  }
  return most;
}

// The rows of a flat column, or the elements of its lists if they are more.
size_t value_count(const Column& column) {
  size_t most = column.size();
  if (column.elements()) {
    const size_t first = column.element_offset(0);
    most = std::max(most, value_count(column.elements().slice(
                              first, column.element_offset(column.size()) - first)));
  }
  return most;
}

size_t most_values(std::span<const Batch> batches) {
  size_t total = 0;
  for (const Batch& batch : batches) {
    size_t most = batch.rows;
    for (const Column& column : batch.columns) most = std::max(most, value_count(column));
    total += most;
  }
  return total;
}

void copy_out_strings(std::vector<Batch>& batches) {
  parallel_for(batches.size(), [&](size_t i) {
    for (Column& column : batches[i].columns) {
      if (column.type().storage() >= Storage::View)
        column = compact(take(column, Indices::range(0, column.size())));
    }
  });
}

// A query's context and optimized plan.
class Query {
 public:
  Query(const StepPtr& steps, const QueryOptions& options, bool is_profiled = false)
      : report_(reporter_for(options)),
        context_({options.check_interrupt, report_, options.memory_limit, options.n_threads,
                  options.timeout, is_profiled}),
        scope_(context_) {
    resolve(steps, plan_);
    optimize(plan_, options.optimize && settings().optimize);
    if (is_profiled) metrics_.emplace();
  }

  const Plan& plan() const { return plan_; }

  // `results` are the stores, if any, that the sinks collect into.
  void run(Sinks sinks, const char* sink_name, std::span<const StorePtr> results = {}) {
    try {
      run_plan(plan_, std::move(sinks), sink_name, metrics_ ? &*metrics_ : nullptr);
    } catch (const MemoryLimitError& error) {
      size_t result_bytes = 0;
      for (const StorePtr& result : results) result_bytes += result ? result->byte_size() : 0;
      throw with_remedy(error, result_bytes);
    }
  }
  void report_end() const {
    if (report_) report_(1);
  }

  Table collect() {
    const auto result =
        std::make_shared<BatchStore>(plan_.result.schema.dtypes(), BatchStore::Spilling::Never);
    const size_t table_rows = rows_in_tables(plan_).value_or(0);
    context_.reads_only_tables = table_rows > settings().batch_rows;
    run({make_store_sink(result)}, "collect", {&result, 1});
    std::vector<Batch> batches = result->take_all();
    if (std::exchange(context_.reads_only_tables, false) &&
        most_values(batches) < table_rows / kSharedPart)
      copy_out_strings(batches);
    report_end();
    return Table::from_result(std::move(plan_.result.schema), batches);
  }

  // Start and end, in microseconds since the query began; then rows, peak bytes and spilled bytes.
  std::array<uint64_t, 5> figures(const Node& node) {
    const OperatorMetrics& metrics = (*metrics_)[&node];
    const auto since_start = [&](OperatorMetrics::Clock::rep ticks) -> uint64_t {
      const OperatorMetrics::Clock::time_point time{OperatorMetrics::Clock::duration(ticks)};
      return ticks == 0 ? 0 : (time - context_.start_time()) / std::chrono::microseconds(1);
    };
    return {since_start(metrics.start), since_start(metrics.end), metrics.rows, metrics.peak_bytes,
            metrics.spilled_bytes};
  }

 private:
  // What the process tidies before a query begins, and after it ends.
  struct Housekeeping {
    Housekeeping() { drop_unused_labels(); }
    ~Housekeeping() {
      if (bar) bar->clear();
      trim_mappings_when_idle();
    }

    std::optional<ProgressBar> bar;
  };

  // A query within another, as in a user's function, gets no bar of its own unasked.
  Reporter reporter_for(const QueryOptions& options) {
    if (const auto* own = std::get_if<Reporter>(&options.progress)) return *own;
    const bool* is_wanted = std::get_if<bool>(&options.progress);
    if (is_wanted != nullptr ? !*is_wanted : QueryContext::current() != nullptr) return {};
    return [&bar = housekeeping_.bar.emplace(is_wanted != nullptr)](double fraction) {
      bar.show(fraction);
    };
  }

  Housekeeping housekeeping_;
  Reporter report_;
  QueryContext context_;
  QueryContext::Scope scope_;
  Plan plan_;
  std::optional<PlanMetrics> metrics_;
};

}  // namespace

Table run_query(const StepPtr& query, const QueryOptions& options) {
  return correcting_declared_types([&] { return Query(query, options).collect(); });
}

namespace {

std::vector<Table> run_together(std::vector<StepPtr> queries, const QueryOptions& options) {
  std::vector<std::shared_ptr<const Sink>> targets;
  for (StepPtr& query : queries) {
    const auto* rewriting = dynamic_cast<const RewritingSink*>(query->sink.get());
    targets.push_back(rewriting != nullptr ? rewriting->starting_now() : query->sink);
    if (query->sink) query = StepPtr(query->inputs[0]);
  }
  Query running(make_step("results", std::move(queries)), options);
  const std::vector<Scope>& scopes = running.plan().root->as<Results>()->scopes;
  std::vector<StorePtr> results(scopes.size());
  std::vector<std::unique_ptr<SinkWriter>> writers;
  Sinks sinks;
  for (size_t i = 0; i < scopes.size(); ++i) {
    if (targets[i]) {
      sinks.push_back(make_writer_sink(*writers.emplace_back(targets[i]->open(scopes[i].schema))));
      continue;
    }
    results[i] =
        std::make_shared<BatchStore>(scopes[i].schema.dtypes(), BatchStore::Spilling::Never);
    sinks.push_back(make_store_sink(results[i]));
  }
  running.run(std::move(sinks), "collect_all", results);
  for (const auto& writer : writers) writer->finish();
  running.report_end();
  std::vector<Table> tables(scopes.size());
  for (size_t i = 0; i < scopes.size(); ++i) {
    if (results[i]) tables[i] = Table::from_result(scopes[i].schema, results[i]->take_all());
  }
  return tables;
}

}  // namespace

std::vector<Table> run_queries(std::vector<StepPtr> queries, const QueryOptions& options) {
  if (queries.empty()) return {};
  if (std::ranges::any_of(queries, [](const StepPtr& query) { return query->sink != nullptr; })) {
    return run_together(std::move(queries), options);
  }
  return correcting_declared_types([&] { return run_together(queries, options); });
}

void run_query_into(const StepPtr& query, const Sink& sink, const QueryOptions& options) {
  Query running(query, options);
  const std::unique_ptr<SinkWriter> writer = sink.open(running.plan().result.schema);
  running.run({make_writer_sink(*writer)}, "the sink");
  writer->finish();
  running.report_end();
}

std::pair<Table, Table> profile_query(const StepPtr& query, const QueryOptions& options) {
  Query running(query, options, /*is_profiled=*/true);
  Table result = running.collect();
  Schema schema{{"node", String}};
  for (const char* name : {"start", "end", "rows", "peak_bytes", "spilled_bytes"})
    schema.add({name, UInt64});
  std::vector<ColumnBuilder> builders;
  for (const Field& field : schema) builders.emplace_back(field.type);
  const std::vector<const Node*> roots = running.plan().roots();
  for (size_t tree = roots.size(); tree-- > 0;) {
    const std::vector<const Node*> nodes = nodes_of(*roots[tree]);
    for (size_t i = nodes.size(); i-- > 0;) {
      builders[0].append_string(describe(running.plan(), *nodes[i]));
      size_t column = 0;
      for (const uint64_t figure : running.figures(*nodes[i]))
        builders[++column].append_value(figure);
    }
  }
  Batch rows{builders[0].size()};
  for (ColumnBuilder& builder : builders) rows.columns.push_back(builder.finish());
  return {std::move(result), Table::from_batches(std::move(schema), {&rows, 1})};
}

Schema query_schema(const StepPtr& query) {
  const PlanningScope planning;
  Plan plan;
  resolve(query, plan);
  return std::move(plan.result.schema);
}

std::string explain_query(const StepPtr& query, const QueryOptions& options) {
  return explain(Query(query, options).plan());
}

std::string analyze_query(const StepPtr& query, const QueryOptions& options) {
  Query running(query, options, /*is_profiled=*/true);
  running.run({make_discarding_sink()}, "explain");
  running.report_end();
  return explain(running.plan(), [&](const Node& node) {
    const auto [start, end, rows, peak, spilled] = running.figures(node);
    const auto scaled = [](uint64_t figure, double unit) {
      return static_cast<double>(figure) / unit;
    };
    return fmt::format("  ({:.1f} to {:.1f} ms, {} rows, peak {:.1f} MB, spilled {:.1f} MB)",
                       scaled(start, 1e3), scaled(end, 1e3), rows, scaled(peak, 1e6),
                       scaled(spilled, 1e6));
  });
}

}  // namespace frazil

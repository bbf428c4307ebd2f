// A query that has not run yet. Immutable, cheap to copy, and safe to share between threads.
#pragma once

#include "frazil/api/frame_methods.h"
#include "frazil/base/export.h"
#include "frazil/engine/engine.h"
#include "frazil/io/sink_options.h"

namespace frazil {

class BatchStream;
class DataFrame;

class [[nodiscard]] FRAZIL_EXPORT LazyFrame : public FrameMethods<LazyFrame> {
 public:
  static LazyFrame from_plan(StepPtr plan) { return LazyFrame(std::move(plan)); }
  const StepPtr& plan() const { return plan_; }

  // The query in a versioned format, with any rows that it starts from. It cannot hold functions,
  // and leaves out the secrets of `storage_options`: whoever loads it gives those.
  std::string serialize() const;
  static LazyFrame deserialize(std::string_view bytes,
                               const std::map<std::string, std::string>& storage_options = {});

  LazyFrame first() const { return head(1); }
  LazyFrame last() const { return tail(1); }
  // The same columns, with `count` rows of nulls.
  LazyFrame clear(size_t count = 0) const;
  // Computes this once, however often the rest of the query reads it.
  LazyFrame cache() const { return from_plan(make_step("cache", {plan_})); }

  // Whole rows, drawn in one pass and in bounded memory. Without replacement, a frame that has
  // fewer than `count` gives them all. Without a seed, one is drawn now, for every run of the
  // query.
  LazyFrame sample(size_t count, const SampleOptions& options = {}) const;
  LazyFrame sample_fraction(double fraction, const SampleOptions& options = {}) const;

  // The rows whose numbers are in the first column of `indices`.
  LazyFrame gather(const LazyFrame& indices, bool null_on_oob = false) const;
  // `on_columns` holds the values of `on` that become columns.
  LazyFrame pivot(const ExprList& on, const DataFrame& on_columns,
                  const PivotOptions& options) const;

  DataFrame collect(const QueryOptions& options = {}) const;
  BatchStream collect_batches(std::optional<size_t> chunk_size = {},
                              const QueryOptions& options = {}) const;
  DataFrame describe(DescribeOptions options = {}) const;
  Schema collect_schema() const { return query_schema(plan_); }
  std::string explain(const QueryOptions& options = {}) const;
  // Its schema and its plan, or else why it has none. It reads no rows.
  std::string to_string() const;
  // Runs the query, drops its rows, and explains it with the figures of profile().
  std::string analyze(const QueryOptions& options = {}) const;
  // The result, and a row for each operator: `node`; `start` and `end` in microseconds; the `rows`
  // that it passed on; the `peak_bytes` that the query held while it worked; its `spilled_bytes`.
  std::pair<DataFrame, DataFrame> profile(const QueryOptions& options = {}) const;
  // A file appears only once it is complete. See docs/files.md.
  void sink_parquet(const Target& target, const ParquetWriteOptions& options = {},
                    const QueryOptions& query = {}) const;
  void sink_csv(const Target& target, const CsvWriteOptions& options = {},
                const QueryOptions& query = {}) const;
  void sink_ipc(const Target& target, const IpcWriteOptions& options = {},
                const QueryOptions& query = {}) const;
  void sink_ipc_stream(const Target& target, const IpcWriteOptions& options = {},
                       const QueryOptions& query = {}) const;
  void sink_ndjson(const Target& target, const TextCompression& options = {},
                   const QueryOptions& query = {}) const;
  void sink_json(const Target& target, const QueryOptions& query = {}) const;

 private:
  explicit LazyFrame(StepPtr plan) : plan_(std::move(plan)) {}

  StepPtr plan_;
};

using LazyGroupBy = GroupBy<LazyFrame>;

FRAZIL_EXPORT std::ostream& operator<<(std::ostream& stream, const LazyFrame& query);

}  // namespace frazil

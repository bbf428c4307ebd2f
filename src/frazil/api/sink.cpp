#include "frazil/api/sink.h"

#include "frazil/api/data_frame.h"
#include "frazil/fs/attachments.h"
#include "frazil/io/sink/file_sink.h"
#include "frazil/io/sink/staged_folder.h"
#include "frazil/plan/effect_source.h"

namespace frazil {

// The sort is stable and spills, so the sink can finish one partition after another.
StepPtr in_writing_order(const LazyFrame& rows, const Target& target) {
  const auto* partitions = std::get_if<PartitionBy>(&target.place);
  if (partitions == nullptr || partitions->key.empty()) return rows.plan();
  std::vector<ExprPtr> keys;
  for (const std::string& name : partitions->key) keys.push_back(make_column(name));
  return rows.sort(keys).plan();
}

bool is_written(const Target& target) {
  const auto* partitions = std::get_if<PartitionBy>(&target.place);
  if (partitions == nullptr) return false;
  check_partitions(*partitions);
  return is_committed(*partitions, target.options.storage_options);
}

void write_rows(const LazyFrame& rows, const Target& target,
                std::shared_ptr<const OutputFormat> format, const QueryOptions& query) {
  if (is_written(target)) return;
  const TargetState expected =
      is_rewrite(rows.plan(), target) ? current_state(target) : std::nullopt;
  run_query_into(in_writing_order(rows, target), *file_sink(target, std::move(format), expected),
                 query);
}

LazyFrame lazy_sink(const LazyFrame& rows, const Target& target,
                    const std::shared_ptr<const OutputFormat>& format, const QueryOptions& query) {
  // The options only name their attachment, so it must be kept for as long as they are.
  const auto write = [=, kept = attachment_of(target.options.storage_options)] {
    write_rows(rows, target, format, query);
  };
  auto step = std::make_shared<Step>(*make_scan(effect_source("sink", write)));
  const auto* partitions = std::get_if<PartitionBy>(&target.place);
  if (partitions != nullptr) check_partitions(*partitions);
  // One that may turn out to be a repeat, or has limits of its own, runs apart.
  if ((partitions == nullptr || !partitions->commit_id) && !query.memory_limit &&
      !query.n_threads && !query.timeout) {
    step->inputs = {in_writing_order(rows, target)};
    step->sink = is_rewrite(rows.plan(), target) ? rewriting_file_sink(target, format)
                                                 : file_sink(target, format);
  }
  return LazyFrame::from_plan(std::move(step));
}

void LazyFrame::sink_parquet(const Target& target, const ParquetWriteOptions& options,
                             const QueryOptions& query) const {
  write_rows(*this, target, parquet_format(options), query);
}

void LazyFrame::sink_ipc(const Target& target, const IpcWriteOptions& options,
                         const QueryOptions& query) const {
  write_rows(*this, target, ipc_format(IpcLayout::File, options), query);
}

void LazyFrame::sink_csv(const Target& target, const CsvWriteOptions& options,
                         const QueryOptions& query) const {
  write_rows(*this, target, csv_format(options), query);
}

void LazyFrame::sink_ndjson(const Target& target, const TextCompression& options,
                            const QueryOptions& query) const {
  write_rows(*this, target, json_format(JsonLayout::Lines, options), query);
}

void LazyFrame::sink_ipc_stream(const Target& target, const IpcWriteOptions& options,
                                const QueryOptions& query) const {
  write_rows(*this, target, ipc_format(IpcLayout::Stream, options), query);
}

void LazyFrame::sink_json(const Target& target, const QueryOptions& query) const {
  write_rows(*this, target, json_format(JsonLayout::Array, {.check_extension = false}), query);
}

}  // namespace frazil

// The methods by which frames write files.
#include "frazil/api/data_frame.h"
#include "frazil/io/formats.h"
#include "frazil/io/sink/file_sink.h"
#include "frazil/io/sink/staged_folder.h"

namespace frazil {
namespace {

void write(LazyFrame rows, const Target& target, std::shared_ptr<const OutputFormat> format,
           const QueryOptions& query = {}) {
  if (const auto* partitions = std::get_if<PartitionBy>(&target.place)) {
    check_partitions(*partitions);
    if (is_committed(*partitions, target.options.storage_options)) return;
    // The sort is stable and spills, so the sink can finish one partition after another.
    std::vector<ExprPtr> keys;
    for (const std::string& name : partitions->key) keys.push_back(make_column(name));
    if (!keys.empty()) rows = rows.sort(keys);
  }
  run_query_into(rows.plan(), *file_sink(target, std::move(format)), query);
}

}  // namespace

void LazyFrame::sink_parquet(const Target& target, const ParquetWriteOptions& options,
                             const QueryOptions& query) const {
  write(*this, target, parquet_format(options), query);
}

void LazyFrame::sink_ipc(const Target& target, const IpcWriteOptions& options,
                         const QueryOptions& query) const {
  write(*this, target, ipc_format(IpcLayout::File, options), query);
}

void LazyFrame::sink_csv(const Target& target, const CsvWriteOptions& options,
                         const QueryOptions& query) const {
  write(*this, target, csv_format(options), query);
}

void LazyFrame::sink_ndjson(const Target& target, const TextCompression& options,
                            const QueryOptions& query) const {
  write(*this, target, json_format(JsonLayout::Lines, options), query);
}

void LazyFrame::sink_ipc_stream(const Target& target, const IpcWriteOptions& options,
                                const QueryOptions& query) const {
  write(*this, target, ipc_format(IpcLayout::Stream, options), query);
}

void LazyFrame::sink_json(const Target& target, const QueryOptions& query) const {
  write(*this, target, json_format(JsonLayout::Array, {.check_extension = false}), query);
}

}  // namespace frazil

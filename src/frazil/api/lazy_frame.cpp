#include "frazil/api/lazy_frame.h"

#include "frazil/api/data_frame.h"
#include "frazil/plan/sink.h"

namespace frazil {

DataFrame LazyFrame::collect(const QueryOptions& options) const {
  return DataFrame(run_query(plan_, options));
}

void LazyFrame::sink_parquet(const std::filesystem::path& path, const ParquetWriteOptions& options,
                             const QueryOptions& query_options) const {
  run_query_into(plan_, *parquet_sink(path, options), query_options);
}

}  // namespace frazil

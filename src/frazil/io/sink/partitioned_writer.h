// Writes a folder of files, a partition after another. Rows with equal keys must arrive together.
#pragma once

#include "frazil/io/sink/file_sink.h"

namespace frazil {

std::unique_ptr<SinkWriter> partitioned_writer(const PartitionBy& partitions,
                                               const TargetOptions& options,
                                               std::shared_ptr<const OutputFormat> format,
                                               const Schema& schema, const TargetState& expected);

}  // namespace frazil

// Writes a folder of files, a partition after another. Since rows with equal keys arrive together,
// only a few files are open at once, however many partitions there are.
#pragma once

#include "frazil/io/sink/file_sink.h"

namespace frazil {

std::unique_ptr<SinkWriter> partitioned_writer(const PartitionBy& partitions,
                                               const TargetOptions& options,
                                               std::shared_ptr<const OutputFormat> format,
                                               const Schema& schema, const TargetState& expected);

}  // namespace frazil

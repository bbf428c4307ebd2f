// A Parquet writer that also tells what it wrote, since the log of a Delta or Iceberg table repeats
// each file's statistics.
#pragma once

#include "frazil/io/parquet/chunk_encoder.h"
#include "frazil/io/parquet/written_schema.h"
#include "frazil/io/sink/file_sink.h"

namespace frazil::parquet_io {

// Called for each row group, in order and one at a time, with a chunk for each leaf.
using GroupObserver = std::function<void(std::span<const LeafFormat> leaves,
                                         std::span<const EncodedChunk> chunks, size_t rows)>;

// `options.arrow_schema` is not used. Defined in parquet_sink.cpp.
std::unique_ptr<SinkWriter> observed_writer(OutputFile& file, WrittenSchema schema,
                                            const ParquetWriteOptions& options,
                                            GroupObserver observer);

}  // namespace frazil::parquet_io

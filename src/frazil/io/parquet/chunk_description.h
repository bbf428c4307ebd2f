// What a Parquet file says about a chunk after its pages: its metadata and its page index.
#pragma once

#include "frazil/io/parquet/chunk_encoder.h"

namespace frazil::parquet_io {

// Each is a whole struct in Thrift's form.
struct ChunkDescription {
  Bytes metadata;
  Bytes column_index;  // Each page's bounds. Empty if some are unknown, or not wanted.
  Bytes offset_index;  // Where each page starts, in the file and among the rows.
};

// The pages start at `offset` in the file, and any Bloom filter at `filter_offset`.
ChunkDescription describe_chunk(const EncodedChunk& chunk, const LeafFormat& format, size_t offset,
                                size_t filter_offset);

}  // namespace frazil::parquet_io

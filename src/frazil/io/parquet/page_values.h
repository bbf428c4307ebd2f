// One reader's way through the stored values of a chunk's pages, whatever their encoding. Within a
// page, positions only ascend.
#pragma once

#include "frazil/io/parquet/chunk.h"
#include "frazil/io/parquet/run_reader.h"

namespace frazil::parquet_io {

class PageValues {
 public:
  explicit PageValues(Chunk& chunk) : chunk_(chunk) {}

  // The page must live until the next call. Null lets go of the last.
  void turn_to(const DataPage* page);
  // At the end of a morsel, for the reader of a later one.
  void hand_over();

  // Values from a dictionary stay indices into it.
  Column range(size_t first, size_t count);
  // The values at `positions[i] + shift`, modulo 2^32. There is at least one.
  Column pick(std::span<const uint32_t> positions, uint32_t shift);
  // Where the block that holds `position` ends; the page's end if it is not in blocks.
  size_t block_end(size_t position);

 private:
  void decode_block_at(size_t position);
  Column from_dictionary(Vector<uint32_t> indices);

  Chunk& chunk_;
  const DataPage* page_ = nullptr;
  Column dictionary_;
  RunReader runs_;
  BlockCursor cursor_;
};

// Spreads stored values over rows, of which `validity` marks those that have one.
Column spread(const Column& values, size_t rows, const Bitmap& validity);
// Concatenates at least one part. Indices into one dictionary stay indices.
Column join_parts(std::span<const Column> parts);

}  // namespace frazil::parquet_io

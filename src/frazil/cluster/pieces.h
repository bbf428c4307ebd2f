// Rows on their way from one task to another. Both run the same build, so this has no version.
//
// A piece is a list of chunks, each a morsel for its reader. A chunk is batches, each its number of
// rows and then its columns, as serial/bytes.h writes them.
#pragma once

#include "frazil/plan/source.h"
#include "frazil/store/batch_store.h"

namespace frazil {

using Chunks = std::vector<Buffer>;

Buffer encode_chunk(std::span<const Batch> batches);
// Empties a sealed store. Chunks that do not fit in memory are mapped from a spill file.
Chunks encode_piece(BatchStore& store);

// The batches share the chunks' bytes.
std::vector<Batch> decode_chunks(std::span<const Buffer> chunks, std::span<const DataType> types);
std::shared_ptr<const Dataset> chunks_dataset(Chunks chunks, const std::vector<DataType>& types);

}  // namespace frazil

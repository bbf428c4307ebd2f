// Reads some rows of a row group, in windows that are bounded in bytes.
#pragma once

#include "frazil/io/parquet/row_group.h"
#include "frazil/plan/file_dataset.h"

namespace frazil::parquet_io {

// `fields` are positions in the file's layout. With `may_widen`, an INT96 timestamp that is out of
// range throws NeedsWiderTypes.
std::unique_ptr<MorselReader> read_morsel(std::shared_ptr<OpenRowGroup> group, RowRange morsel,
                                          std::span<const size_t> fields,
                                          const ReadRequest& request, bool may_widen);

// About what a reader of one field holds between windows.
size_t held_by_field(const Footer& footer, const Vector<ChunkLocation>& chunks, size_t field);

}  // namespace frazil::parquet_io

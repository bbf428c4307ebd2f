// Which bytes of a row group a reader of some of its rows will need, as far as the footer tells.
#pragma once

#include "frazil/io/parquet/chunk.h"
#include "frazil/io/parquet/footer.h"
#include "frazil/plan/file_dataset.h"

namespace frazil::parquet_io {

// A page header's length is not known in advance, so its read may reach this far past its page.
inline constexpr size_t kBeyondPageBytes = 1024;

// For FileDataset::ranges_of. Chunks that fit are named whole, since all of their group's morsels
// share them. Otherwise, or if the request names rows, the page index tells where those lie if it
// is at hand, and else their place is estimated.
std::vector<ByteRange> chunk_ranges(const Footer& footer, size_t group, RowRange morsel,
                                    std::span<const size_t> fields, const ReadRequest& request);

}  // namespace frazil::parquet_io

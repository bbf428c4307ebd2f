// The ALP encoding of floats. Few writers have it yet, so libparquet's decoder does the work.
#pragma once

#include "frazil/io/parquet/plain_blocks.h"

namespace frazil::parquet_io {

// The column's physical type is Float or Double.
std::unique_ptr<PlainBlocks> alp_blocks(const EncodedValues& values);

}  // namespace frazil::parquet_io

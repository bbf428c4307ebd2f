// Random access to a compressed range of a file that is too large for memory.
#pragma once

#include "frazil/io/codec/range_stream.h"

namespace frazil {

// A file of what the range decompresses to. A compressed range is decompressed at once, into the
// query's spill file.
std::shared_ptr<const InputFile> seekable_range(const StoredRange& range);

}  // namespace frazil

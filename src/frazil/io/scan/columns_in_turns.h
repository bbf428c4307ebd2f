// Reads a morsel whose columns are too many for a page of each to be in memory at once.
//
// A few columns at a time are decoded to the morsel's end, and spilled in short pieces. A window is
// then put together from one piece of each turn. So every page is still decoded only once.
#pragma once

#include <functional>

#include "frazil/plan/file_dataset.h"

namespace frazil {

using OpenColumns = std::function<std::unique_ptr<MorselReader>(std::span<const size_t> columns)>;

// `held_bytes` has what a reader holds for each of `columns`. All the decoding is done in this
// call.
std::unique_ptr<MorselReader> read_columns_in_turns(std::span<const size_t> columns,
                                                    std::span<const size_t> held_bytes,
                                                    const ReadRequest& request,
                                                    const OpenColumns& open);

}  // namespace frazil

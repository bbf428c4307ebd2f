// Reads the deletion vectors of Delta, and those in Iceberg's Puffin files.
#pragma once

#include "frazil/fs/input_file.h"
#include "frazil/io/lake/lake_table.h"
#include "frazil/io/lake/row_mask.h"

namespace frazil::lake {

// A vector in a file stands between its length and its checksum.
inline constexpr size_t kVectorFrameBytes = 2 * sizeof(uint32_t);

// Removes its rows from a mask that has all. `file` is null if the log holds the vector. Throws
// ComputeError if it is damaged.
void apply_deletion_vector(const DeletionVector& vector, const InputFile* file, RowMask& mask);

}  // namespace frazil::lake

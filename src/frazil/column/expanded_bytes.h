// What rows take once they are copied out. A batch can be small and still expand to gigabytes, as
// when a join repeats one long string for each of its rows, or a slice shares a large buffer.
//
// All of this works on columns in any form, and allocates nothing that follows the values' size.
#pragma once

#include <functional>

#include "frazil/base/export.h"
#include "frazil/column/batch.h"

namespace frazil {

// The size of a compact copy. Columns of one width cost nothing to measure; others cost a pass over
// their views or offsets. With a `tolerance`, strings are sampled, as sparsely as keeps the likely
// error below that many bytes, however uneven their lengths are.
FRAZIL_EXPORT size_t expanded_bytes(const Column& column, size_t tolerance = 0);
FRAZIL_EXPORT size_t expanded_bytes(const Batch& batch, size_t tolerance = 0);

// Adds what each row of the column expands to, to `bytes[row]`.
FRAZIL_EXPORT void add_row_bytes(const Column& column, std::span<size_t> bytes);

// The most that one batch should expand to, given what the query's workers can afford just now.
FRAZIL_EXPORT size_t batch_byte_limit();

// Cuts rows of these sizes into runs of at most `max_bytes`, and returns where each ends. A larger
// row is a run of its own.
FRAZIL_EXPORT Indices run_ends(std::span<const size_t> row_bytes, size_t max_bytes);

// Likewise for a batch's rows. It is empty if the batch need not be cut.
FRAZIL_EXPORT Indices slice_ends(const Batch& batch, size_t max_bytes);

// Calls `visit` with each such slice in order, or once with the whole batch.
FRAZIL_EXPORT void for_each_slice(Batch batch, size_t max_bytes,
                                  const std::function<void(Batch)>& visit);

}  // namespace frazil

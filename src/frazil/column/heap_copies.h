// Decides when to stop copying long strings out of heaps that others use too.
//
// Rows that are kept copy their strings out of a heap that they use little of, so that it can be
// freed. Where a join repeats the same strings in batch after batch, that would copy them without
// end. So once the copies add up to the heaps' own size, later rows share the heaps instead.
#pragma once

#include "frazil/column/string_view.h"

namespace frazil {

// Beyond this many heaps, renumbering them for each piece costs more than copying its strings.
constexpr size_t kFewHeaps = 16;

// Whether copying would free nothing, since the query's strings stay in its tables anyway.
bool may_share_all_strings();

// Whether to copy this many more bytes out of the heaps; if so, they are noted. Thread-safe.
bool is_worth_copying(const std::shared_ptr<const Heaps>& heaps, size_t bytes);

}  // namespace frazil

// The keys of a runtime filter, of any type. Integers go into an IntegerSet as they are, and other
// values as their hashes, which makes the set a Bloom filter without bounds.
#pragma once

#include "frazil/column/column.h"

namespace frazil {

// The integers that stand for these keys. A null key may stand for anything.
Column as_filter_keys(const Column& keys);

}  // namespace frazil

#include "frazil/algorithm/filter_keys.h"

#include "frazil/algorithm/integer_set.h"
#include "frazil/algorithm/partition.h"

namespace frazil {

Column as_filter_keys(const Column& keys) {
  if (IntegerSet::supports(keys.type())) return keys;
  return Column::of_values(UInt64, hash_rows({&keys, 1}, keys.size(), /*seed=*/0).release());
}

}  // namespace frazil

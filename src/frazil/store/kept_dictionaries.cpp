#include "frazil/store/kept_dictionaries.h"

namespace frazil {

bool KeptDictionaries::keeps(size_t position, const Column& column) {
  if (!column.is_indexed() || column.type().storage() != Storage::View) return false;
  if (position >= latest_.size()) latest_.resize(position + 1);
  Use& use = latest_[position];
  if (!use.dictionary.is(column.base())) use = {column.base(), column.base().byte_size()};
  use.rows += column.size();
  return use.rows * (sizeof(View) - sizeof(uint32_t)) >= use.bytes;
}

}  // namespace frazil

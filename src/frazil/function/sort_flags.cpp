#include "frazil/function/sort_flags.h"

#include "frazil/base/check.h"

namespace frazil {

std::vector<bool> flags_for_keys(const DeclaredOptions& options, std::string_view name,
                                 size_t keys) {
  std::vector<bool> flags = options.list<bool>(name);
  if (flags.size() <= 1) flags.resize(keys, !flags.empty() && flags[0]);
  if (flags.size() != keys) {
    fail<ArgumentError>("`{}` has {} flags, but there are {} keys to sort by", name, flags.size(),
                        keys);
  }
  return flags;
}

std::vector<SortOrder> sort_orders(const DeclaredOptions& options, size_t keys) {
  const std::vector<bool> descending = flags_for_keys(options, "descending", keys);
  const std::vector<bool> nulls_last = flags_for_keys(options, "nulls_last", keys);
  std::vector<SortOrder> orders(keys);
  for (size_t i = 0; i < keys; ++i) orders[i] = {descending[i], nulls_last[i]};
  return orders;
}

}  // namespace frazil

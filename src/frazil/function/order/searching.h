// The binary search of `search_sorted`. It is the same whether the sorted values are in memory or
// come in ranges, so that even values that are not in order get the same places.
#pragma once

#include "frazil/column/column.h"
#include "frazil/syntax/declared_options.h"

namespace frazil {

// A flat column that orders as the flat `values` do: UInt64 for most numbers, and else Binary.
Column search_keys(const Column& values);

// As std::partition_point, for a few edges. It takes no branch on the values.
template <typename IsBefore>
size_t count_before(std::span<const double> edges, const IsBefore& is_before) {
  if (edges.empty()) return 0;
  size_t low = 0;
  for (size_t size = edges.size(); size > 1; size -= size / 2)
    low += -static_cast<size_t>(is_before(edges[low + size / 2 - 1])) & (size / 2);
  return low + static_cast<size_t>(is_before(edges[low]));
}

// Its columns come from search_keys().
struct SortedSearch {
  explicit SortedSearch(const DeclaredOptions& options)
      : after_equal(options.choice("side") == 2), descending(options.get<bool>("descending")) {}

  // The nulls of the sorted values are at either end.
  void find_nulls(bool first_is_valid, bool last_is_valid) {
    nulls_last = first_is_valid && (descending || !last_is_valid);
  }

  bool comes_before(const Column& sorted, size_t other, const Column& wanted, size_t row) const {
    if (!wanted.is_valid(row) || !sorted.is_valid(other)) {
      if (wanted.is_valid(row) == sorted.is_valid(other)) return after_equal;
      return sorted.is_valid(other) == nulls_last;
    }
    if (sorted.type().storage() != Storage::View)
      return number_comes_before(sorted.values<uint64_t>()[other], wanted.values<uint64_t>()[row]);
    const int order = sorted.string_at(other).compare(wanted.string_at(row));
    return order == 0 ? after_equal : (order < 0) != descending;
  }

  bool number_comes_before(uint64_t sorted, uint64_t wanted) const {
    return sorted == wanted ? after_equal : (sorted < wanted) != descending;
  }

  // Searches the sorted rows from `low` up to `high` for the wanted ones from `first` up to `end`.
  // The places count from `low`.
  void place_rows(const Column& sorted, size_t low, size_t high, const Column& wanted, size_t first,
                  size_t end, uint32_t* places) const;

  static size_t middle(size_t low, size_t high) { return low + (high - low) / 2; }

  bool after_equal;
  bool descending;
  bool nulls_last = false;
};

}  // namespace frazil

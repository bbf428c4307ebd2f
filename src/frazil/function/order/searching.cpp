#include "frazil/function/order/searching.h"

#include <array>

#include "frazil/column/row_bytes.h"
#include "frazil/function/segments.h"

namespace frazil {
namespace {

// Searches that take their steps in turn, so that none waits for memory or a branch.
constexpr size_t kSideBySide = 16;

size_t place_one(const SortedSearch& search, const Column& sorted, size_t low, size_t high,
                 const Column& wanted, size_t row) {
  while (low < high) {
    const size_t probe = SortedSearch::middle(low, high);
    search.comes_before(sorted, probe, wanted, row) ? low = probe + 1 : high = probe;
  }
  return low;
}

// It makes the same probes as place_one(). A search that has ended probes in vain.
template <typename ComesBefore>
void place_numbers(size_t low, size_t high, const uint64_t* numbers, uint32_t* places,
                   const ComesBefore& comes_before) {
  std::array<size_t, kSideBySide> lows;
  std::array<size_t, kSideBySide> sizes;
  // For as long as the least and the greatest go the same way, all do. Ordered numbers get far so.
  const auto [least, greatest] = std::ranges::minmax(std::span(numbers, kSideBySide));
  size_t first = low;
  size_t end = high;
  while (first < end) {
    const size_t probe = SortedSearch::middle(first, end);
    const bool goes_up = comes_before(probe, least);
    if (goes_up != comes_before(probe, greatest)) break;
    goes_up ? first = probe + 1 : end = probe;
  }
  lows.fill(first);
  sizes.fill(end - first);
  for (size_t longest = end - first; longest > 0; longest /= 2) {
    for (size_t i = 0; i < kSideBySide; ++i) {
      const size_t half = sizes[i] / 2;
      const size_t goes_up = -static_cast<size_t>(
          comes_before(std::min(lows[i] + half, high - 1), numbers[i]) & (sizes[i] > 0));
      lows[i] += goes_up & (half + 1);
      sizes[i] = half - (goes_up & ~sizes[i] & 1);
    }
  }
  for (size_t i = 0; i < kSideBySide; ++i) places[i] = static_cast<uint32_t>(lows[i] - low);
}

}  // namespace

Column search_keys(const Column& values) {
  const DataType& type = values.type();
  if (type == UInt64) return values;
  if (type.is_decimal() && type.precision() <= 18) {
    return map_values<int128_t, uint64_t>(
        values, UInt64, [](int128_t number) { return ordered_bits(static_cast<int64_t>(number)); });
  }
  if ((!type.is_numeric() && !type.is_temporal() && type != Boolean) || type.width() > 8)
    return order_keys(values);
  const auto bits = [](auto number) { return ordered_bits(number); };
  return type.is_float() ? map_values<double, uint64_t>(widen(values), UInt64, bits)
                         : map_values<int64_t, uint64_t>(widen(values), UInt64, bits);
}

void SortedSearch::place_rows(const Column& sorted, size_t low, size_t high, const Column& wanted,
                              size_t first, size_t end, uint32_t* places) const {
  size_t row = first;
  if (sorted.type() == UInt64) {
    const auto number_is_before = [numbers = sorted.values<uint64_t>(), ties = after_equal,
                                   flip = descending ? ~uint64_t{0} : 0](size_t probe,
                                                                         uint64_t number) {
      return ((numbers[probe] ^ flip) < (number ^ flip)) | (ties & (numbers[probe] == number));
    };
    const auto row_is_before = [&, valid = sorted.validity()](size_t probe, uint64_t number) {
      return valid[probe] ? number_is_before(probe, number) : !nulls_last;
    };
    for (; row + kSideBySide <= end; row += kSideBySide) {
      const uint64_t* numbers = wanted.values<uint64_t>() + row;
      sorted.validity() ? place_numbers(low, high, numbers, places + row - first, row_is_before)
                        : place_numbers(low, high, numbers, places + row - first, number_is_before);
    }
  }
  const size_t placed = row;
  std::optional<size_t> for_null;
  for (row = wanted.validity() ? first : placed; row < end; ++row) {
    if (!wanted.is_valid(row)) {
      if (!for_null) for_null = place_one(*this, sorted, low, high, wanted, row);
      places[row - first] = static_cast<uint32_t>(*for_null - low);
    } else if (row >= placed) {
      places[row - first] =
          static_cast<uint32_t>(place_one(*this, sorted, low, high, wanted, row) - low);
    }
  }
}

}  // namespace frazil

#include "frazil/algorithm/select.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "frazil/context/long_loop.h"

namespace frazil {
namespace {

constexpr size_t kSortedAtOnce = 12;

// Moves the values that pass to the front and counts them, without a branch on the outcome.
template <typename Test>
size_t partition(std::span<double> values, const Test& test) {
  size_t count = 0;
  long_loop(values.size(), [&, all = values.data()](size_t i) {
    const double value = all[i];
    all[i] = all[count];
    all[count] = value;
    count += test(value) ? 1 : 0;
  });
  return count;
}

}  // namespace

std::pair<double, double> select_pair(std::span<double> values, size_t place) {
  const bool is_last = place + 1 == values.size();
  if (std::ranges::count_if(values, [](double value) { return value != value; }) > 0) {
    values = values.first(partition(values, [](double value) { return value == value; }));
  }
  if (place >= values.size()) return {NAN, NAN};
  double above = NAN;  // The least value beyond the part that is left.
  // Poor pivots can be provoked, so after too many the library takes over.
  for (size_t rounds = 2 * std::bit_width(values.size());
       rounds > 0 && values.size() > kSortedAtOnce; --rounds) {
    const double a = values[values.size() / 4];
    const double b = values[values.size() / 2];
    const double pivot = std::clamp(values[values.size() / 4 * 3], std::min(a, b), std::max(a, b));
    size_t below = partition(values, [=](double value) { return value < pivot; });
    if (place < below) {
      values = values.first(below);
      above = pivot;
      continue;
    }
    if (below == 0) below = partition(values, [=](double value) { return value == pivot; });
    if (place + 1 < below) return {pivot, pivot};
    if (place < below) break;
    values = values.subspan(below);
    place -= below;
  }
  const auto wanted = values.begin() + static_cast<ptrdiff_t>(place);
  std::ranges::nth_element(values, wanted);
  if (is_last) return {*wanted, *wanted};
  return {*wanted,
          wanted + 1 == values.end() ? above : *std::min_element(wanted + 1, values.end())};
}

}  // namespace frazil

// How alike two strings are. All of these compare code points.
#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "frazil/base/check.h"
#include "frazil/function/text/strings.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

using Letters = std::span<const char32_t>;

// Long pairs take quadratic time, so they look at the stop flag after this many letters.
constexpr size_t kLettersBetweenStops = 256;

void check_stop_at(size_t letter) {
  if (letter % kLettersBetweenStops == kLettersBetweenStops - 1) check_stop();
}

void drop_common_ends(Letters& left, Letters& right) {
  const size_t start = std::ranges::mismatch(left, right).in1 - left.begin();
  left = left.subspan(start);
  right = right.subspan(start);
  while (!left.empty() && !right.empty() && left.back() == right.back()) {
    left = left.first(left.size() - 1);
    right = right.first(right.size() - 1);
  }
}

void fill_with_zeros(Vector<uint32_t>& values, size_t count) {
  values.clear();
  std::fill_n(values.extend(count), count, 0);
}

uint32_t levenshtein(Letters left, Letters right, Vector<uint32_t>& costs) {
  drop_common_ends(left, right);
  fill_with_zeros(costs, right.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (size_t i = 0; i < left.size(); ++i) {
    check_stop_at(i);
    uint32_t diagonal = costs[0]++;
    for (size_t j = 0; j < right.size(); ++j) {
      const uint32_t replaced = diagonal + (left[i] == right[j] ? 0 : 1);
      diagonal = costs[j + 1];
      costs[j + 1] = std::min({replaced, diagonal + 1, costs[j] + 1});
    }
  }
  return costs[right.size()];
}

// Swapping two neighbours is one edit too, and they may be edited further.
uint32_t damerau_levenshtein(Letters left, Letters right, Vector<uint32_t>& costs) {
  drop_common_ends(left, right);
  const size_t width = right.size() + 1;
  fill_with_zeros(costs, (left.size() + 1) * width);
  const auto cost = [&](size_t i, size_t j) -> uint32_t& { return costs[i * width + j]; };
  std::iota(costs.begin(), costs.begin() + width, 0);
  std::unordered_map<char32_t, size_t> last_in_left;
  for (size_t i = 1; i <= left.size(); ++i) {
    check_stop_at(i);
    cost(i, 0) = static_cast<uint32_t>(i);
    for (size_t j = 1, last_match = 0; j <= right.size(); ++j) {
      const bool is_same = left[i - 1] == right[j - 1];
      uint32_t best = std::min(
          {cost(i - 1, j - 1) + (is_same ? 0 : 1), cost(i - 1, j) + 1, cost(i, j - 1) + 1});
      if (const size_t row = last_in_left[right[j - 1]]; row > 0 && last_match > 0) {
        const auto between = static_cast<uint32_t>(i - row + j - last_match - 1);
        best = std::min(best, cost(row - 1, last_match - 1) + between);
      }
      cost(i, j) = best;
      if (is_same) last_match = j;
    }
    last_in_left[left[i - 1]] = i;
  }
  return cost(left.size(), right.size());
}

uint32_t hamming(Letters left, Letters right, Vector<uint32_t>& /*scratch*/) {
  if (left.size() != right.size()) {
    fail<ComputeError>("the Hamming distance needs texts of one length, not of {} and {}",
                       left.size(), right.size());
  }
  return std::inner_product(left.begin(), left.end(), right.begin(), uint32_t{0}, std::plus(),
                            std::not_equal_to());
}

double jaro(Letters left, Letters right, Vector<uint32_t>& is_matched) {
  fill_with_zeros(is_matched, right.size() + left.size());
  const size_t reach = std::max<size_t>(std::max(left.size(), right.size()) / 2, 1) - 1;
  size_t matches = 0;
  for (size_t i = 0; i < left.size(); ++i) {
    check_stop_at(i);
    for (size_t j = i - std::min(i, reach); j < std::min(i + reach + 1, right.size()); ++j) {
      if (is_matched[j] != 0 || left[i] != right[j]) continue;
      is_matched[j] = is_matched[right.size() + i] = 1;
      ++matches;
      break;
    }
  }
  if (matches == 0) return 0;
  size_t out_of_order = 0;
  for (size_t i = 0, j = 0; i < left.size(); ++i) {
    if (is_matched[right.size() + i] == 0) continue;
    while (is_matched[j] == 0) ++j;
    out_of_order += left[i] != right[j++] ? 1 : 0;
  }
  const auto share = [](size_t part, size_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  return (share(matches, left.size()) + share(matches, right.size()) +
          share(matches - out_of_order / 2, matches)) /
         3;
}

double jaro_winkler(Letters left, Letters right, Vector<uint32_t>& scratch) {
  // Winkler's own constants.
  constexpr double kLeastBoosted = 0.7;
  constexpr double kBoostPerLetter = 0.1;
  constexpr ptrdiff_t kLongestPrefix = 4;
  const double plain = jaro(left, right, scratch);
  const auto prefix = static_cast<double>(
      std::min(std::ranges::mismatch(left, right).in1 - left.begin(), kLongestPrefix));
  return plain > kLeastBoosted ? plain + prefix * kBoostPerLetter * (1 - plain) : plain;
}

Letters letters_of(std::string_view text, Vector<char32_t>& letters) {
  letters.clear();
  for (size_t at = 0; at < text.size();) letters.push_back(read_code_point(text, at));
  return {letters.data(), letters.size()};
}

template <typename T>
BindStep measuring(T (*measure)(Letters, Letters, Vector<uint32_t>&), bool is_fallible = false) {
  const auto kernel = [measure](Columns columns) {
    const TextRows lefts(columns[0]);
    const TextRows rights(columns[1]);
    const Bitmap valid = joint_validity(columns);
    Vector<char32_t> left;
    Vector<char32_t> right;
    Vector<uint32_t> scratch;
    return map_or_null<T>(columns, type_of<T>(), [&](size_t row, T& out) {
      check_stop_at(row);
      if (!valid || valid[row])
        out = measure(letters_of(lefts[row], left), letters_of(rights[row], right), scratch);
      return true;
    });
  };
  return [=](const Call& call) {
    return Binding{type_of<T>(), kernel, text_casts(call, {String}), is_fallible};
  };
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("str.levenshtein", 2, measuring(levenshtein), kPropagatesNulls);
  registry.add("str.jaro_winkler", 2, measuring(jaro_winkler), kPropagatesNulls);
  const Properties for_sql = kPropagatesNulls | kInternal;
  registry.add("str.damerau_levenshtein", 2, measuring(damerau_levenshtein), for_sql);
  registry.add("str.hamming", 2, measuring(hamming, /*is_fallible=*/true), for_sql);
  registry.add("str.jaro", 2, measuring(jaro), for_sql);
});

}  // namespace
}  // namespace frazil

// A segment is cut into blocks of a window's size. Each window is then a suffix of one block and a
// prefix of the next, so nothing is subtracted, and a sum's bits depend only on where blocks start.
#include "frazil/function/window/rolling_blocks.h"

#include <limits>

#include "frazil/context/query_context.h"
#include "frazil/function/long_loops.h"

namespace frazil {
namespace {

// `out[i]` gets the window that ends at `values[i + after]`, cut short at both ends.
template <typename T, typename Merge>
void roll_segment(const T* values, size_t rows, size_t size, size_t after, T neutral,
                  const Merge& merge, T* out, T* suffixes) {
  const size_t block = std::min(size, rows);
  T* next_suffixes = suffixes + block + 1;
  std::fill_n(suffixes, block + 1, neutral);
  next_suffixes[block] = neutral;
  T prefix = neutral;
  size_t start = 0;
  for (;; start += block) {
    const size_t count = std::min(block, rows - start);
    if (start / kRowsBetweenStops != (start + count) / kRowsBetweenStops) check_stop();
    prefix = neutral;
    size_t i = 0;
    for (; i < count && start + i < after; ++i) prefix = merge(prefix, values[start + i]);
    // Each of the two running values waits for its last step, so they share a loop where they can.
    T suffix = neutral;
    const bool is_last = start + count == rows;
    size_t back = is_last ? 0 : block;
    for (; i < count; ++i) {
      prefix = merge(prefix, values[start + i]);
      out[start + i - after] = merge(suffixes[i + 1], prefix);
      if (is_last) continue;
      --back;
      next_suffixes[back] = suffix = merge(values[start + back], suffix);
    }
    if (is_last) break;
    while (back-- > 0) next_suffixes[back] = suffix = merge(values[start + back], suffix);
    std::swap(suffixes, next_suffixes);
  }
  // The last rows' windows run past the end: those that start in the last block are its suffixes.
  const size_t before = size - 1 - after;
  T suffix = neutral;
  for (size_t row = rows, reached = rows; row-- > rows - std::min(after, rows);) {
    const size_t first = row - std::min(before, row);
    for (; reached > std::max(first, start); --reached) suffix = merge(values[reached - 1], suffix);
    out[row] = first >= start ? suffix : merge(suffixes[first + block - start], prefix);
  }
}

template <typename T, typename Merge>
Vector<T> roll(const Segmented& input, const T* values, const WindowPlan& plan, T neutral,
               const Merge& merge) {
  const size_t rows = input.values.size();
  Vector<T> filled;
  if (const Bitmap& valid = input.values.validity()) {
    filled.append({values, rows});
    for (const uint32_t row : Indices::of_set_bits(invert(valid, rows), rows))
      filled[row] = neutral;
    values = filled.data();
  }
  Vector<T> results(rows);
  StopPacer pacer;
  Vector<T> suffixes(2 * (std::min(plan.size(), rows) + 1));
  for (size_t segment = 0; segment < input.count(); ++segment) {
    if (input.length(segment) == 0) continue;
    pacer.count(input.length(segment));
    const size_t start = input.start(segment);
    roll_segment(values + start, input.length(segment), plan.size(),
                 plan.size() - 1 - plan.before(), neutral, merge, results.data() + start,
                 suffixes.data());
  }
  return results;
}

// The valid rows in each window.
Vector<uint32_t> count_valid(const Segmented& input, const WindowPlan& plan) {
  Vector<uint32_t> counts(input.values.size());
  Vector<uint32_t> valid_before;
  if (const Bitmap& valid = input.values.validity()) {
    valid_before.resize(counts.size() + 1);
    uint32_t held = valid_before[0] = 0;
    for (size_t first = 0; first < counts.size(); first += 64) {
      uint64_t word = valid.word(first / 64);
      for (size_t row = first, end = std::min(first + 64, counts.size()); row < end;
           ++row, word >>= 1)
        valid_before[row + 1] = held += word & 1;
    }
  }
  const size_t before = plan.before();
  const size_t after = plan.size() - 1 - before;
  for (size_t segment = 0; segment < input.count(); ++segment) {
    const auto rows = static_cast<uint32_t>(input.length(segment));
    const auto back = static_cast<uint32_t>(std::min<size_t>(before, rows));
    const auto ahead = static_cast<uint32_t>(std::min<size_t>(after, rows));
    uint32_t* out = counts.data() + input.start(segment);
    if (valid_before.empty()) {
      for (uint32_t row = 0; row < rows; ++row)
        out[row] = std::min(back, row) + 1 + std::min(ahead, rows - 1 - row);
      continue;
    }
    const uint32_t* sums = &valid_before[input.start(segment)];
    for (uint32_t row = 0; row < rows; ++row)
      out[row] = sums[row + 1 + std::min(ahead, rows - 1 - row)] - sums[row - std::min(back, row)];
  }
  return counts;
}

Bitmap at_least(const Vector<uint32_t>& counts, size_t least) {
  const Bitmap valid =
      vectorized([all = counts.data(), rows = counts.size(),
                  enough = static_cast<uint32_t>(std::min<size_t>(least, UINT32_MAX))] {
        return long_test(rows, [=](size_t row) { return all[row] >= enough; });
      });
  return valid.count_set(counts.size()) == counts.size() ? Bitmap() : valid;
}

// Without nulls, only the windows at the two ends of a segment can fall short.
Bitmap enough_rows(size_t rows, const WindowPlan& plan, size_t least) {
  const size_t after = plan.size() - 1 - plan.before();
  const size_t first = least > rows ? rows : least - 1 - std::min(least - 1, after);
  const size_t last = least > rows ? 0 : least - 1 - std::min(least - 1, plan.before());
  BitmapBuilder valid;
  valid.append_repeated(false, first);
  valid.append_repeated(true, rows - first - last);
  valid.append_repeated(false, last);
  return valid.finish();
}

template <typename T>
Vector<T> roll_values(const Segmented& input, const WindowPlan& plan, BlockStatistic statistic) {
  const T* values = input.values.values<T>();
  using Limits = std::numeric_limits<T>;
  if (statistic == BlockStatistic::Min) {
    return roll(input, values, plan, Limits::has_infinity ? Limits::infinity() : Limits::max(),
                [](T a, T b) { return b < a ? b : a; });
  }
  if (statistic == BlockStatistic::Max) {
    return roll(input, values, plan, Limits::has_infinity ? -Limits::infinity() : Limits::lowest(),
                [](T a, T b) { return b > a ? b : a; });
  }
  return roll(input, values, plan, T{0}, [](T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
      return a + b;
    } else {
      __builtin_add_overflow(a, b, &a);
      return a;
    }
  });
}

// An extreme is NaN wherever its window holds one.
void spread_nan(const Segmented& input, const WindowPlan& plan, Vector<double>& results) {
  const auto* values = input.values.values<double>();
  const uint64_t found = vectorized([=, rows = results.size()] {
    uint64_t count = 0;
    for (size_t row = 0; row < rows; ++row) count += values[row] != values[row] ? 1 : 0;
    return count;
  });
  if (found == 0) return;
  Vector<uint32_t> marks(results.size());
  for (size_t row = 0; row < results.size(); ++row) marks[row] = values[row] != values[row] ? 1 : 0;
  marks = roll(input, marks.data(), plan, 0U, std::plus<>());
  for (size_t row = 0; row < results.size(); ++row) {
    if (marks[row] > 0) results[row] = std::numeric_limits<double>::quiet_NaN();
  }
}

}  // namespace

Column roll_in_blocks(const Segmented& input, const WindowPlan& plan, BlockStatistic statistic) {
  const size_t least =
      std::max<size_t>(plan.min_samples(), statistic == BlockStatistic::Sum ? 0 : 1);
  Vector<uint32_t> counts;
  Bitmap validity;
  if (statistic == BlockStatistic::Mean || input.values.validity() || input.count() > 1) {
    counts = count_valid(input, plan);
    validity = at_least(counts, least);
  } else if (least > 1) {
    validity = enough_rows(input.values.size(), plan, least);
  }
  check_stop();
  return dispatch_wide(input.values, [&]<typename T>(T) {
    Vector<T> results = roll_values<T>(input, plan, statistic);
    if constexpr (std::is_floating_point_v<T>) {
      if (statistic == BlockStatistic::Mean) {
        vectorized([out = results.data(), rows = results.size(), by = counts.data()] {
          for (size_t row = 0; row < rows; ++row) out[row] /= by[row];
        });
      } else if (statistic != BlockStatistic::Sum) {
        spread_nan(input, plan, results);
      }
    }
    return Column::of_values(input.values.type(), results.release(), validity);
  });
}

}  // namespace frazil

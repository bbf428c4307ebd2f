#include "frazil/operator/join/range_index.h"

#include "frazil/algorithm/partition.h"
#include "frazil/column/string_table.h"
#include "frazil/context/long_loop.h"
#include "frazil/operator/ordered_values.h"
#include "frazil/parallel/ranges.h"

namespace frazil {
namespace {

constexpr size_t kFanOutBits = 3;
constexpr size_t kFanOut = size_t{1} << kFanOutBits;

template <typename T>
bool passes(const RangeTest& test, T build, T probe) {
  if (!test.build_is_less) std::swap(build, probe);
  return test.is_strict ? precedes(build, probe) : !precedes(probe, build);
}

Column best_of_runs(const Column& level, const RangeTest& test) {
  Vector<uint32_t> best(divide_up(level.size(), kFanOut));
  dispatch_ordered(level, [&]<typename T>(T) {
    const OrderedValues<T> values(level);
    long_loop(level.size(), [&](uint32_t i) {
      uint32_t& held = best[i / kFanOut];
      if (i % kFanOut == 0 || passes(test, values[i], values[held])) held = i;
    });
  });
  return gather(level, std::move(best));
}

// Walks the positions in order, stepping over each largest aligned run whose best value fails.
template <typename T>
void collect_passing(std::span<const OrderedValues<T>> levels, const RangeTest& test, T probe,
                     size_t position, size_t end, const uint32_t* rows, Vector<uint32_t>& found) {
  for (size_t level = levels.size() - 1; position < end;) {
    const size_t shift = level * kFanOutBits;
    const bool is_promising = passes(test, levels[level][position >> shift], probe);
    if (is_promising && level > 0) {
      --level;
      continue;
    }
    if (is_promising) found.push_back(rows[position]);
    position = ((position >> shift) + 1) << shift;
    level = std::min<size_t>(levels.size() - 1, __builtin_ctzll(position) / kFanOutBits);
  }
}

}  // namespace

RangeIndex::RangeIndex(std::span<const RangeTest> tests, const Batch& rows,
                       std::span<const uint32_t> keys, size_t key_count)
    : tests_(tests) {
  const Column first = to_ordered(rows.columns[tests[0].build]);
  const Column& second = rows.columns[tests.back().build];
  const Indices sorted =
      sort_rows({&first, 1}, {{SortOrder{.descending = !tests[0].build_is_less}}}, rows.rows);
  Vector<uint32_t> sorted_keys(rows.rows);
  Ranges(rows.rows).for_each_row([&](size_t i) {
    sorted_keys[i] =
        first.is_valid(sorted[i]) && second.is_valid(sorted[i]) ? keys[sorted[i]] : kNoId;
  });
  GroupedRows grouped = group_rows_in_parallel(sorted_keys, key_count);
  rows_ = sorted.take(grouped.rows);
  offsets_ = std::move(grouped.offsets);
  first_ = gather(first, rows_);
  if (tests.size() == 1) return;
  levels_.push_back(to_ordered(take(second, rows_)));
  while (levels_.back().size() > kFanOut) levels_.push_back(best_of_runs(levels_.back(), tests[1]));
}

// Zero for a row that has no partner.
Vector<uint32_t> RangeIndex::ends_of_first(const Batch& probes,
                                           std::span<const uint32_t> keys) const {
  const Column column = to_ordered(probes.columns[tests_[0].probe]);
  Vector<uint32_t> ends(probes.rows, 0);
  dispatch_ordered(column, [&]<typename T>(T) {
    const OrderedValues<T> values(first_);
    const OrderedValues<T> wanted(column);
    for (size_t row = 0; row < probes.rows; ++row) {
      if (keys[row] == kNoId || !column.is_valid(row)) continue;
      size_t low = offsets_[keys[row]];
      for (size_t count = offsets_[keys[row] + 1] - low; count > 0; count /= 2) {
        low += passes(tests_[0], values[low + (count - 1) / 2], wanted[row]) ? (count + 1) / 2 : 0;
      }
      ends[row] = low > offsets_[keys[row]] ? static_cast<uint32_t>(low) : 0;
    }
  });
  return ends;
}

void RangeIndex::search(const Batch& probes, std::span<const uint32_t> keys,
                        const Visit& visit) const {
  const Vector<uint32_t> ends = ends_of_first(probes, keys);
  const Column second = to_ordered(probes.columns[tests_.back().probe]);
  Vector<uint32_t> found;
  dispatch_ordered(second, [&]<typename T>(T) {
    const std::vector<OrderedValues<T>> levels(levels_.begin(), levels_.end());
    const OrderedValues<T> wanted(second);
    for (uint32_t row = 0; row < probes.rows; ++row) {
      if (ends[row] == 0 || !second.is_valid(row)) continue;
      const uint32_t first = offsets_[keys[row]];
      found.clear();
      if (levels.empty()) {
        found.append({rows_.data() + first, ends[row] - first});
      } else {
        collect_passing<T>(levels, tests_[1], wanted[row], first, ends[row], rows_.data(), found);
      }
      if (!found.empty() && !visit(row, found)) return;
    }
  });
}

}  // namespace frazil

#include "frazil/operator/aggregate/ascending_runs.h"

#include "frazil/algorithm/integer_set.h"
#include "frazil/algorithm/key_words.h"
#include "frazil/function/aggregate/accumulation.h"
#include "frazil/platform/cpu.h"

namespace frazil {

bool AscendingRuns::supports(std::span<const DataType> key_types) {
  return key_types.size() == 1 && IntegerSet::supports(key_types[0]);
}

AscendingRuns::AscendingRuns(DataType type) : type_(std::move(type)) {}

bool AscendingRuns::add(const Column& key, Vector<uint32_t>& ids, Vector<uint32_t>& starts) {
  if (key.null_count() > 0) return false;
  const size_t rows = key.size();
  const auto* values = reinterpret_cast<const int64_t*>(key_words(key, 0, scratch_));
  const auto [descents, changes] = vectorized([=] {
    uint64_t down = 0;
    uint64_t different = 0;
    for (size_t row = 1; row < rows; ++row) {
      down += values[row] < values[row - 1] ? 1 : 0;
      different += values[row] != values[row - 1] ? 1 : 0;
    }
    return std::pair(down, different);
  });
  if (descents > 0 || (!keys_.empty() && values[0] < range().second)) return false;
  if (keys_.empty() || values[0] != range().second) keys_.push_back(values[0]);
  auto id = static_cast<uint32_t>(keys_.size() - 1);
  keys_.extend(changes);
  uint64_t* keys = keys_.data();
  if (rows >= (changes + 1) * kLongRun) {
    for (const int64_t* first = values; first < values + rows;
         first = std::upper_bound(first, values + rows, *first)) {
      starts.push_back(static_cast<uint32_t>(first - values));
      keys[id++] = *first;
    }
    starts.push_back(static_cast<uint32_t>(rows));
    return true;
  }
  uint32_t* out = ids.extend(rows);
  int64_t previous = values[0];
  for (size_t row = 0; row < rows; ++row) {
    id += values[row] != previous ? 1 : 0;
    keys[id] = previous = values[row];
    out[row] = id;
  }
  return true;
}

Column AscendingRuns::finish() {
  const size_t count = keys_.size();
  if (type_.width() == sizeof(uint64_t)) return Column::of_values(type_, keys_.release());
  return column_from_key_words(type_, {&keys_, 1}, count, {});
}

}  // namespace frazil

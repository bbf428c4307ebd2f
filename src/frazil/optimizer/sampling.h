// What reading a little of a table tells the optimizer.
//
// Every process of a cluster must make the same plan, so nothing here depends on chance, on the
// number of threads, or on a Categorical's codes.
#pragma once

#include <cmath>

#include "frazil/algorithm/distinct_sketch.h"
#include "frazil/plan/plan.h"

namespace frazil {

// The least and the greatest value of an integer column, or of one that is stored as integers.
struct ValueRange {
  bool is_known() const { return high >= low; }
  double size() const { return high - low + 1; }
  void add(const Column& values);

  double low = INFINITY;
  double high = -INFINITY;
};

struct FilteredScan {
  double rows;
  // If all rows were tested: by position in the dataset, the ranges of the survivors' columns.
  std::unordered_map<size_t, ValueRange> ranges = {};
};

// Whether reading a few rows costs little.
bool can_sample(const Dataset& dataset);
// The filters of a scan that are safe to try on any rows, over the dataset's positions as ids.
std::vector<BoundPtr> sampled_filters(const Scan& scan);
// The rows that pass those. Up to `affordable_rows` are all tested, and of more only a sample.
FilteredScan try_filters(const Node& scan, size_t affordable_rows);

ValueRange range_of(const Dataset& dataset, size_t column);

struct DistinctValues {
  double count;
  std::shared_ptr<const DistinctSketch> sketch = {};  // If it is thought to have seen them all.
};
// From a sketch of up to `affordable_rows`, and of more from how often a sample's values repeat.
DistinctValues estimate_distinct(const Dataset& dataset, size_t column, size_t affordable_rows);

}  // namespace frazil

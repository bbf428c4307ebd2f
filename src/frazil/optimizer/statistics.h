// Estimates of the sizes of results, from files' bounds, sketches and samples. They only ever
// choose between plans that give the same answer.
//
// A column's *domain* is the values that it could hold. Filters and joins are taken to thin the
// rows without changing it, so an estimate does not depend on the order of the joins. The exception
// is a filter on a small table, which is run to see the range of the keys that it leaves: a year of
// a calendar table matches a fifth of five years' sales, however many years the calendar has.
#pragma once

#include "frazil/optimizer/sampling.h"

namespace frazil {

// The rows of a `select` whose columns come from an `int_range` of literals. None for other nodes.
std::optional<double> generated_rows(const Node& node);

// For one tree of a plan.
class Statistics {
 public:
  // `shared` has those of the shared plans that it may read, by number. This estimates `scans`.
  Statistics(const Node& root, std::span<Node* const> scans, const std::deque<Statistics>& shared,
             size_t rows_in_plan);

  // For a node other than a scan, from its inputs' `estimated_rows`.
  double estimate(const Node& node) const;
  // The share of all pairs of rows that agree on these keys.
  double match_rate(std::span<const ColumnId> left_keys,
                    std::span<const ColumnId> right_keys) const;
  double pass_rate(const Bound& predicate, int depth = 0) const;
  // False for a column that was added to the plan after this was made.
  bool knows(ColumnId id) const { return definers_.contains(id); }
  // The combinations of these keys among so many rows.
  double group_count(std::span<const ColumnId> keys, double rows) const;
  // The rows that the table which defines this column has, before any filter.
  double source_rows(ColumnId id) const;

 private:
  struct Domain {
    double distinct;
    ValueRange range = {};
    std::shared_ptr<const DistinctSketch> sketch = {};
  };

  void estimate_scans(std::span<Node* const> scans);
  const Domain& domain(ColumnId id, int depth = 0) const;
  Domain scanned_domain(const Node& node, ColumnId id, int depth) const;
  Domain computed_domain(const BoundPtr& value, int depth) const;
  Domain united_domain(const Union& stack, ColumnId id, int depth) const;
  const Node* source_of(ColumnId id) const;
  double comparison_rate(const Bound& predicate) const;
  double estimate_join(const Node& node) const;

  const std::deque<Statistics>& shared_;
  size_t affordable_rows_;  // A table of at most this many is read whole.
  std::unordered_map<ColumnId, const Node*> definers_;
  std::unordered_map<const Node*, std::shared_ptr<FilteredScan>> tried_;
  mutable std::unordered_map<ColumnId, Domain> domains_;
};

}  // namespace frazil

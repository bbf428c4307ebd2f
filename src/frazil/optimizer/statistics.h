// Guesses at the sizes of results, from files' bounds and from small samples. They only ever choose
// between plans that give the same answer.
#pragma once

#include "frazil/optimizer/origins.h"

namespace frazil {

class Statistics {
 public:
  explicit Statistics(const ColumnOrigins& origins) : origins_(origins) {}

  // The rows of a scan that pass its filters.
  static double sample_rows(const Scan& scan);

  // For a node other than a scan, from its inputs' `estimated_rows`.
  double estimate(const Node& node);
  // The share of all pairs of rows that agree on these keys.
  double match_rate(std::span<const ColumnId> left_keys, std::span<const ColumnId> right_keys);
  static double pass_rate(const Bound& predicate);

 private:
  // A column as its source holds it, before any filter.
  struct Domain {
    const Node* source;
    double rows;
    double span;  // Of its integer values; infinite if unknown.

    double distinct() const { return std::max(1.0, std::min(rows, span)); }
  };

  const Domain& domain(ColumnId id);
  double source_rows_if_one(std::span<const ColumnId> keys);
  double estimate_join(const Node& node);

  const ColumnOrigins& origins_;
  std::unordered_map<ColumnId, Domain> domains_;
};

}  // namespace frazil

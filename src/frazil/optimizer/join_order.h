// Reorders a cluster of inner joins, greedily joining the two parts whose result is smallest.
#pragma once

#include "frazil/optimizer/statistics.h"

namespace frazil {

// Relative costs of handling one row.
inline constexpr double kProbeCost = 1;
inline constexpr double kBuildCost = 4;
inline constexpr double kSortCost = 12;

class JoinCluster {
 public:
  static bool can_reorder(const Node& node);

  // Takes in the inner joins at and below `root`, and the filters between them.
  explicit JoinCluster(Node& root);

  // The joins and filters, parents first.
  const std::vector<Node*>& members() const { return members_; }

  // A tree that gives the same rows, in order if the root keeps it; null if that is no cheaper.
  // All members and their inputs must have estimates.
  Node* reordered(Plan& plan, const ColumnOrigins& origins, Statistics& statistics) const;

 private:
  struct Leaf {
    Node** place;
    bool decides_order;
  };

  double cost_as_written() const;

  std::vector<Node*> members_;
  std::vector<Leaf> leaves_;  // Left to right.
};

}  // namespace frazil

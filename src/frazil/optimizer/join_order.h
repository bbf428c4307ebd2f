// Reorders a cluster of inner joins, and moves the filters between them to suit.
#pragma once

#include "frazil/optimizer/join_search.h"
#include "frazil/optimizer/origins.h"
#include "frazil/optimizer/statistics.h"

namespace frazil {

class JoinCluster {
 public:
  static bool can_reorder(const Node& node);

  // Takes in the inner joins at and below `root`, and the filters between them.
  explicit JoinCluster(Node& root);

  // The joins and filters, parents first.
  const std::vector<Node*>& members() const { return members_; }

  // A tree that gives the same rows, in order if the root keeps it. Null if restoring that order
  // would cost more than it saves.
  // All members and their inputs must have estimates.
  Node* reordered(Plan& plan, const ColumnOrigins& origins, const Statistics& statistics) const;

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

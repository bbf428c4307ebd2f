// Where each column of a tree is defined.
//
// Nodes are numbered parents first, so those at and below a node have consecutive numbers, and
// asking which input of a join provides a column takes no search.
#pragma once

#include "frazil/plan/plan.h"

namespace frazil {

class ColumnOrigins {
 public:
  explicit ColumnOrigins(Plan& plan) : plan_(plan) {}

  // What follows holds for this tree, until its definitions move.
  void index(Node*& root);

  // For a column that the Compute which wrap() just made defines.
  void note_definition(ColumnId id, Node& node);

  Node* definer(ColumnId id) const { return origins_[id].node; }
  size_t number(ColumnId id) const { return origins_[id].number; }
  bool is_within(ColumnId id, const Node& node) const {
    return number(id) >= node.first_number && number(id) <= node.last_number;
  }
  bool are_within(std::span<const ColumnId> ids, const Node& node) const {
    return std::ranges::all_of(ids, [&](ColumnId id) { return is_within(id, node); });
  }

 private:
  struct Origin {
    Node* node = nullptr;
    size_t number = 0;
  };

  Plan& plan_;
  std::vector<Origin> origins_;
};

// Puts an operation above the node in `place`, leaving origins and estimates usable.
void wrap(Plan& plan, Node*& place, Node::Operation operation);
// Likewise for a RowOrder, whose column it returns.
ColumnId note_row_order(Plan& plan, Node*& place);

}  // namespace frazil

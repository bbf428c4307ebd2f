// Finds the cheapest order in which to join some tables. It works on numbers only.
//
// Dynamic programming over the connected subsets finds the best tree, bushy ones included. That
// takes 3^n steps, so with many tables the smallest results are first joined greedily.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace frazil {

// Relative costs of handling one row.
inline constexpr double kProbeCost = 1;
inline constexpr double kBuildCost = 4;
inline constexpr double kSortCost = 12;

using TableSet = uint32_t;  // A bit for each table.

struct JoinGraph {
  // For each table, the others that a key or a predicate links it to.
  std::vector<TableSet> neighbours;
  // The rows that come of joining these, after all predicates among them.
  std::function<double(TableSet)> rows;
  // The pairs that one join makes, before the predicates that it is the first to allow.
  std::function<double(TableSet, TableSet)> pairs;
};

struct JoinTree {
  TableSet tables;
  double rows;
  double cost = 0;
  std::shared_ptr<const JoinTree> left = {};  // Both are null for one table.
  std::shared_ptr<const JoinTree> right = {};
};

std::shared_ptr<const JoinTree> cheapest_join_tree(const JoinGraph& graph);

}  // namespace frazil

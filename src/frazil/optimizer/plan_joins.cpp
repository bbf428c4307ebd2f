// Estimates sizes from the scans up, and at each join makes the smaller side build.
#include <unordered_set>

#include "frazil/context/settings.h"
#include "frazil/optimizer/early_groups.h"
#include "frazil/optimizer/join_order.h"
#include "frazil/optimizer/optimizer.h"

namespace frazil {
namespace {

// The nodes at or below a join, parents first: the others' sizes decide nothing.
std::vector<Node**> places_to_estimate(Node*& root, bool all) {
  std::vector<Node**> places = top_down(root);
  size_t wanted_until = all ? SIZE_MAX : 0;
  std::erase_if(places, [&](Node** place) {
    if ((*place)->as<Join>() != nullptr)
      wanted_until = std::max(wanted_until, (*place)->last_number + 1);
    return (*place)->first_number >= wanted_until;
  });
  return places;
}

// The rows that a plan reads or generates, and whether it has a join without keys.
std::pair<size_t, bool> size_of(const Plan& plan) {
  size_t rows = 0;
  bool has_cross_join = false;
  for (const Node* root : plan.roots()) {
    for (const Node* node : nodes_of(*root)) {
      const auto* scan = node->as<Scan>();
      const auto* join = node->as<Join>();
      if (scan != nullptr && scan->dataset)
        rows += std::min<size_t>(scan->dataset->estimated_rows(), UINT32_MAX);
      rows += static_cast<size_t>(std::min<double>(generated_rows(*node).value_or(0), UINT32_MAX));
      has_cross_join = has_cross_join || (join != nullptr && join->kind == JoinKind::Inner &&
                                          join->left_keys.empty());
    }
  }
  return {rows, has_cross_join};
}

// For each row. Every column is copied, so a chain of joins must not build its ever wider left
// side.
double build_cost(const Node& side) {
  constexpr double kColumnsInBuildCost = 4;
  return kBuildCost * std::max(1.0, static_cast<double>(side.outputs.size()) / kColumnsInBuildCost);
}

void choose_side(Plan& plan, Node*& place) {
  Node& node = *place;
  Join& join = *node.as<Join>();
  if (join.is_side_forced || join.kind == JoinKind::Single) return;
  const double left = node.inputs[0]->estimated_rows;
  const double right = node.inputs[1]->estimated_rows;
  const bool must_sort = join.keeps_order && !join.tests_existence();
  // A semi join that builds its right side keeps only the keys.
  const double right_cost = build_cost(*node.inputs[1]) / (join.tests_existence() ? 2 : 1);
  join.builds_left = left * build_cost(*node.inputs[0]) + right * kProbeCost +
                         (must_sort ? node.estimated_rows * kSortCost : 0) <
                     right * right_cost + left * kProbeCost;
  if (!join.builds_left || !must_sort) return;
  join.keeps_order = false;
  Sort restore;
  for (Node*& input : node.inputs) {
    restore.keys.push_back(note_row_order(plan, input));
    restore.orders.push_back({.nulls_last = true});
  }
  wrap(plan, place, std::move(restore));
}

void plan_tree(Plan& plan, Node*& root, ColumnOrigins& origins, std::deque<Statistics>& known,
               size_t rows_in_plan) {
  origins.index(root);
  const std::vector<Node**> places = places_to_estimate(root, &root != &plan.root);
  std::vector<Node*> aggregates;
  for (Node** place : top_down(root)) {
    if ((*place)->as<Aggregate>() != nullptr) aggregates.push_back(*place);
  }
  std::vector<Node*> scans;
  std::unordered_map<const Node*, JoinCluster> clusters;
  std::unordered_set<const Node*> clustered;
  for (Node** place : places) {
    Node* node = *place;
    if (node->as<Scan>() != nullptr) scans.push_back(node);
    if (!JoinCluster::can_reorder(*node) || clustered.contains(node)) continue;
    const auto& members = clusters.emplace(node, *node).first->second.members();
    clustered.insert(members.begin(), members.end());
  }

  const Statistics& statistics = known.emplace_back(*root, scans, known, rows_in_plan);
  for (size_t i = places.size(); i-- > 0;) {
    Node* node = *places[i];
    if (node->as<Scan>() == nullptr) node->estimated_rows = statistics.estimate(*node);
    if (const auto cluster = clusters.find(node); cluster != clusters.end()) {
      if (Node* better = cluster->second.reordered(plan, origins, statistics)) *places[i] = better;
    } else if (node->as<Join>() != nullptr && !clustered.contains(node)) {
      choose_side(plan, *places[i]);
    }
  }
  for (Node* node : aggregates) group_before_joins(plan, *node, statistics);
}

}  // namespace

void plan_joins(Plan& plan) {
  // On so few rows planning would take longer than any order of joining, unless rows multiply.
  const auto [rows, has_cross_join] = size_of(plan);
  if (rows <= settings().batch_rows / 4 && !has_cross_join) return;
  std::deque<Statistics> known;
  ColumnOrigins origins(plan);
  const std::vector<Node**> roots = plan.trees();
  for (size_t i = roots.size(); i-- > 0;) plan_tree(plan, *roots[i], origins, known, rows);
}

}  // namespace frazil

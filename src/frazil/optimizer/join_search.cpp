#include "frazil/optimizer/join_search.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace frazil {
namespace {

// About 30,000 splits, which take a fraction of a millisecond.
constexpr size_t kMaxExhaustiveParts = 10;

using TreePtr = std::shared_ptr<const JoinTree>;

class JoinSearch {
 public:
  explicit JoinSearch(const JoinGraph& graph) : graph_(graph) {
    for (size_t table = 0; table < graph.neighbours.size(); ++table) {
      const TableSet own = TableSet{1} << table;
      parts_.push_back(std::make_shared<JoinTree>(JoinTree{own, graph.rows(own)}));
    }
  }

  TreePtr run() {
    while (parts_.size() > kMaxExhaustiveParts) join_smallest_pair();
    join_connected_parts();
    while (parts_.size() > 1) join_smallest_pair();
    return parts_[0];
  }

 private:
  TableSet neighbours_of(TableSet tables) const {
    TableSet all = 0;
    for (; tables != 0; tables &= tables - 1) all |= graph_.neighbours[std::countr_zero(tables)];
    return all;
  }

  static double cost_of_inputs(const JoinTree& left, const JoinTree& right) {
    return left.cost + right.cost + std::min(left.rows, right.rows) * kBuildCost +
           std::max(left.rows, right.rows) * kProbeCost;
  }

  TreePtr joined(const TreePtr& left, const TreePtr& right) const {
    const TableSet tables = left->tables | right->tables;
    const double cost = cost_of_inputs(*left, *right) + graph_.pairs(left->tables, right->tables);
    return std::make_shared<JoinTree>(JoinTree{tables, graph_.rows(tables), cost, left, right});
  }

  // Pairs that nothing links wait until no other is left.
  void join_smallest_pair() {
    std::pair<size_t, size_t> best;
    std::pair<bool, double> least{true, INFINITY};
    for (size_t i = 0; i < parts_.size(); ++i) {
      const TableSet linked = neighbours_of(parts_[i]->tables);
      for (size_t j = i + 1; j < parts_.size(); ++j) {
        const bool is_cross = (linked & parts_[j]->tables) == 0;
        if (is_cross && !least.first) continue;
        const std::pair score{is_cross, graph_.pairs(parts_[i]->tables, parts_[j]->tables) +
                                            std::min(parts_[i]->rows, parts_[j]->rows)};
        if (score >= least) continue;
        least = score;
        best = {i, j};
      }
    }
    parts_[best.first] = joined(parts_[best.first], parts_[best.second]);
    parts_.erase(parts_.begin() + static_cast<ptrdiff_t>(best.second));
  }

  // Leaves one part for each connected component. Subsets here are of parts, not of tables.
  void join_connected_parts() {
    std::vector<TreePtr> best(size_t{1} << parts_.size());
    std::vector<TableSet> linked(best.size());
    for (size_t subset = 1; subset < best.size(); ++subset) {
      if (std::has_single_bit(subset)) best[subset] = parts_[std::countr_zero(subset)];
      // The first part of the subset stays on the left, so that each split comes once.
      const size_t others = subset & (subset - 1);
      for (size_t right = others; right != 0; right = (right - 1) & others) {
        const size_t left = subset ^ right;
        if (!best[left] || !best[right] || (linked[left] & best[right]->tables) == 0) continue;
        if (best[subset] &&
            cost_of_inputs(*best[left], *best[right]) + best[subset]->rows >= best[subset]->cost)
          continue;
        TreePtr tree = joined(best[left], best[right]);
        if (!best[subset] || tree->cost < best[subset]->cost) best[subset] = std::move(tree);
      }
      if (best[subset]) linked[subset] = neighbours_of(best[subset]->tables);
    }
    parts_.clear();
    for (size_t subset = best.size(), taken = 0; subset-- > 1;) {
      if (!best[subset] || (subset & taken) != 0) continue;
      parts_.push_back(best[subset]);
      taken |= subset;
    }
  }

  const JoinGraph& graph_;
  std::vector<TreePtr> parts_;
};

}  // namespace

TreePtr cheapest_join_tree(const JoinGraph& graph) { return JoinSearch(graph).run(); }

}  // namespace frazil

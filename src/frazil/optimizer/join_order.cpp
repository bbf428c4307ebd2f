#include "frazil/optimizer/join_order.h"
#include "frazil/expr/overflow.h"

#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

namespace frazil {
namespace {

// Further joins form a cluster of their own. A TableSet has a bit for each leaf.
constexpr size_t kMaxLeaves = 24;

// Some leaves, joined.
struct Part {
  Node* node;
  double rows;
  std::map<size_t, ColumnId> keys;  // A column of each class of equal keys that it has.
  TableSet leaves;
};

// A predicate that is not a key.
struct Residual {
  BoundPtr predicate;
  TableSet leaves;
};

class KeyClasses {
 public:
  void unite(ColumnId left, ColumnId right) {
    const size_t kept = classes_.try_emplace(left, left).first->second;
    const size_t dropped = classes_.try_emplace(right, right).first->second;
    for (auto& [id, name] : classes_) name = name == dropped ? kept : name;
  }
  const std::map<ColumnId, size_t>& members() const { return classes_; }

 private:
  std::map<ColumnId, size_t> classes_;
};

Join join_of(const Part& left, const Part& right) {
  Join join;
  for (const auto& [name, id] : left.keys) {
    const auto other = right.keys.find(name);
    if (other == right.keys.end()) continue;
    join.left_keys.push_back(id);
    join.right_keys.push_back(other->second);
  }
  return join;
}

// Estimates the join of any of the leaves, the same whatever their order.
class SubsetEstimates {
 public:
  SubsetEstimates(const Statistics& statistics, std::span<const Part> leaves,
                  std::span<const Residual> residuals)
      : statistics_(statistics), leaves_(leaves), by_size_(leaves.size()) {
    for (const Residual& residual : residuals)
      rates_.emplace_back(residual.leaves, statistics.pass_rate(*residual.predicate));
    std::iota(by_size_.begin(), by_size_.end(), 0);
    std::ranges::stable_sort(by_size_, {}, [&](size_t leaf) {
      return leaves[leaf].keys.empty() ? 0
                                       : statistics.source_rows(leaves[leaf].keys.begin()->second);
    });
  }

  // The predicates count that lie within either set.
  double rows(TableSet first, TableSet second = 0) {
    double rows = rows_by_keys(first | second);
    for (const auto& [read, rate] : rates_) {
      if ((read & ~first) == 0 || (read & ~second) == 0) rows *= rate;
    }
    return std::clamp(rows, 1.0, 1e30);
  }

 private:
  // The smallest table joins the others last. Its keys are matched with those of the tables that
  // share the most of them, since a compound key must be estimated as a whole.
  double rows_by_keys(TableSet tables) {
    if (tables == 0) return 1;
    if (const auto known = known_.find(tables); known != known_.end()) return known->second;
    Part last = leaves_[*std::ranges::find_if(
        by_size_, [&](size_t leaf) { return (tables & leaves_[leaf].leaves) != 0; })];
    const TableSet others = tables ^ last.leaves;
    double rows = rows_by_keys(others) * last.rows;
    while (!last.keys.empty()) {
      Join widest;
      for (const size_t leaf : by_size_) {
        if ((others & leaves_[leaf].leaves) == 0) continue;
        Join join = join_of(last, leaves_[leaf]);
        if (join.left_keys.size() > widest.left_keys.size()) widest = std::move(join);
      }
      if (widest.left_keys.empty()) break;
      rows *= statistics_.match_rate(widest.left_keys, widest.right_keys);
      std::erase_if(last.keys, [&](const auto& key) {
        return std::ranges::count(widest.left_keys, key.second) > 0;
      });
    }
    return known_[tables] = std::min(rows, 1e100);
  }

  const Statistics& statistics_;
  std::span<const Part> leaves_;
  std::vector<size_t> by_size_;
  std::vector<std::pair<TableSet, double>> rates_;
  std::unordered_map<TableSet, double> known_;
};

std::shared_ptr<const JoinTree> best_order(SubsetEstimates& estimates, std::span<const Part> leaves,
                                           std::span<const Residual> residuals) {
  JoinGraph graph{{},
                  [&](TableSet tables) { return estimates.rows(tables); },
                  [&](TableSet left, TableSet right) { return estimates.rows(left, right); }};
  for (const Part& leaf : leaves) {
    TableSet& linked = graph.neighbours.emplace_back(0);
    for (const Part& other : leaves)
      linked |= join_of(leaf, other).left_keys.empty() ? 0 : other.leaves;
    for (const Residual& residual : residuals)
      linked |= (residual.leaves & leaf.leaves) != 0 ? residual.leaves : 0;
  }
  return cheapest_join_tree(graph);
}

// Makes the nodes of a tree. Each predicate goes right above the first join that has its columns.
Part build_joins(Plan& plan, const JoinTree& tree, std::span<const Part> leaves,
                 std::vector<Residual>& residuals, SubsetEstimates& estimates) {
  Part part = leaves[std::countr_zero(tree.tables)];
  if (tree.left) {
    const Part left = build_joins(plan, *tree.left, leaves, residuals, estimates);
    const Part right = build_joins(plan, *tree.right, leaves, residuals, estimates);
    Join join = join_of(left, right);
    join.builds_left = left.rows < right.rows;
    // Of two equal keys, the probing side's costs nothing to pass on.
    part = join.builds_left ? right : left;
    for (const auto& key : (join.builds_left ? left : right).keys) part.keys.insert(key);
    part.node = plan.add(std::move(join), {left.node, right.node});
    part.node->estimated_rows = estimates.rows(left.leaves, right.leaves);
  }
  part.leaves = tree.tables;
  part.rows = tree.rows;
  Filter filter;
  std::erase_if(residuals, [&](const Residual& residual) {
    const bool is_ready = (residual.leaves & ~part.leaves) == 0;
    if (is_ready) filter.predicates.push_back(residual.predicate);
    return is_ready;
  });
  if (filter.predicates.empty()) return part;
  wrap(plan, part.node, std::move(filter));
  part.node->estimated_rows = part.rows;
  return part;
}

bool is_movable_filter(const Node& node) {
  const auto* filter = node.as<Filter>();
  return filter != nullptr && std::ranges::none_of(filter->predicates, [](const BoundPtr& test) {
           return test->has_callback || !can_only_overflow(test);
         });
}

}  // namespace

bool JoinCluster::can_reorder(const Node& node) {
  const auto* join = node.as<Join>();
  return join != nullptr && join->kind == JoinKind::Inner && !join->is_side_forced &&
         (!join->nulls_equal || join->left_keys.empty());
}

JoinCluster::JoinCluster(Node& root) {
  const bool keeps_order = root.as<Join>()->keeps_order;
  size_t joins = 0;
  std::vector<Leaf> pending;
  const auto open = [&](Node& node) {
    members_.push_back(&node);
    if (const auto* join = node.as<Join>()) {
      ++joins;
      pending.push_back({&node.inputs[1], !is_unique_on(node.inputs[1], join->right_keys)});
    }
    pending.push_back({node.inputs.data(), true});
  };
  open(root);
  while (!pending.empty()) {
    const Leaf next = pending.back();
    pending.pop_back();
    Node& node = **next.place;
    const Node& join = is_movable_filter(node) ? *node.inputs[0] : node;
    if (joins + 1 < kMaxLeaves && can_reorder(join) &&
        join.as<Join>()->keeps_order == keeps_order) {
      open(node);
    } else {
      leaves_.push_back(next);
    }
  }
}

double JoinCluster::cost_as_written() const {
  double cost = 0;
  for (const Node* node : members_) {
    if (node->as<Join>() == nullptr) continue;
    cost += node->inputs[0]->estimated_rows * kProbeCost +
            node->inputs[1]->estimated_rows * kBuildCost + node->estimated_rows;
  }
  return cost;
}

Node* JoinCluster::reordered(Plan& plan, const ColumnOrigins& origins,
                             const Statistics& statistics) const {
  const bool keeps_order = members_[0]->as<Join>()->keeps_order;
  std::vector<Part> parts;
  Sort restore;
  for (const Leaf& leaf : leaves_) {
    Part& part = parts.emplace_back(
        Part{*leaf.place, (*leaf.place)->estimated_rows, {}, TableSet{1} << parts.size()});
    if (!keeps_order || !leaf.decides_order) continue;
    restore.keys.push_back(note_row_order(plan, part.node));
    restore.orders.emplace_back();
  }
  const auto part_of = [&](ColumnId id) -> Part& {
    return *std::ranges::find_if(
        parts, [&](const Part& part) { return origins.is_within(id, *part.node); });
  };

  KeyClasses classes;
  std::vector<Residual> residuals;
  for (const Node* node : members_) {
    if (const auto* join = node->as<Join>()) {
      for (size_t i = 0; i < join->left_keys.size(); ++i) {
        classes.unite(join->left_keys[i], join->right_keys[i]);
      }
      continue;
    }
    for (const BoundPtr& predicate : node->as<Filter>()->predicates) {
      Residual residual{letting_overflow_pass(predicate), 0};
      for (const ColumnId id : columns_of(predicate)) residual.leaves |= part_of(id).leaves;
      // A copy that reads one leaf has been pushed into it already.
      if (!predicate->fallible || !std::has_single_bit(residual.leaves))
        residuals.push_back(residual);
    }
  }
  for (const auto& [id, name] : classes.members()) {
    Part& part = part_of(id);
    const auto [held, is_first] = part.keys.emplace(name, id);
    if (is_first) continue;
    residuals.push_back(
        {bind_call("eq_missing", {plan.column(held->second), plan.column(id)}), part.leaves});
  }

  SubsetEstimates estimates(statistics, parts, residuals);
  const std::shared_ptr<const JoinTree> tree = best_order(estimates, parts, residuals);
  if (keeps_order && tree->cost + tree->rows * kSortCost >= cost_as_written()) return nullptr;
  Node* root = build_joins(plan, *tree, parts, residuals, estimates).node;
  // What may overflow waits until the end, where it sees no row that it did not as written.
  Filter last;
  for (const Node* node : std::views::reverse(members_)) {
    if (const auto* filter = node->as<Filter>())
      std::ranges::copy_if(filter->predicates, std::back_inserter(last.predicates),
                           &Bound::fallible);
  }
  if (!last.predicates.empty()) {
    wrap(plan, root, std::move(last));
    root->estimated_rows = root->inputs[0]->estimated_rows;
  }
  root->first_number = members_[0]->first_number;
  root->last_number = members_[0]->last_number;
  if (keeps_order) wrap(plan, root, std::move(restore));
  return root;
}

}  // namespace frazil

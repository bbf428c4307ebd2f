#include "frazil/optimizer/join_order.h"
#include "frazil/expr/overflow.h"

#include <bit>
#include <cmath>
#include <map>
#include <ranges>

namespace frazil {
namespace {

// The search takes the cube of this.
constexpr size_t kMaxLeaves = 24;

using Ids = std::vector<ColumnId>;

// Some leaves, joined.
struct Part {
  Node* node;
  double rows;
  std::map<size_t, ColumnId> keys;  // A column of each class of equal keys that it has.
  uint32_t leaves;
};

struct Residual {
  BoundPtr predicate;
  uint32_t leaves;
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

class GreedySearch {
 public:
  GreedySearch(Plan& plan, Statistics& statistics, std::vector<Part> parts,
               std::vector<Residual> residuals)
      : plan_(plan),
        statistics_(statistics),
        parts_(std::move(parts)),
        residuals_(std::move(residuals)) {}

  Node* run() {
    for (Part& part : parts_) apply_residuals(part);
    while (parts_.size() > 1) {
      const auto [first, second] = best_pair();
      parts_[first] = joined(parts_[first], parts_[second]);
      parts_.erase(parts_.begin() + static_cast<ptrdiff_t>(second));
    }
    return parts_[0].node;
  }

  double cost() const { return cost_; }

 private:
  static Join join_of(const Part& left, const Part& right) {
    Join join;
    for (const auto& [name, id] : left.keys) {
      const auto other = right.keys.find(name);
      if (other == right.keys.end()) continue;
      join.left_keys.push_back(id);
      join.right_keys.push_back(other->second);
    }
    return join;
  }

  double rows_of(const Part& left, const Part& right, const Join& join) const {
    const double rate = statistics_.match_rate(join.left_keys, join.right_keys);
    return std::clamp(left.rows * right.rows * rate, 1.0, 1e30);
  }

  // Pairs without a key in common wait until no other is left.
  std::pair<size_t, size_t> best_pair() const {
    std::pair<size_t, size_t> best;
    std::pair<bool, double> least{true, INFINITY};
    for (size_t i = 0; i < parts_.size(); ++i) {
      for (size_t j = i + 1; j < parts_.size(); ++j) {
        const Join join = join_of(parts_[i], parts_[j]);
        const double built = std::min(parts_[i].rows, parts_[j].rows);
        const std::pair score{join.left_keys.empty(), rows_of(parts_[i], parts_[j], join) + built};
        if (score >= least) continue;
        least = score;
        best = {i, j};
      }
    }
    return best;
  }

  Part joined(const Part& left, const Part& right) {
    Join join = join_of(left, right);
    join.builds_left = left.rows < right.rows;
    Part part{nullptr, rows_of(left, right, join), left.keys, left.leaves | right.leaves};
    part.keys.insert(right.keys.begin(), right.keys.end());
    // Of two equal keys, the probing side's costs nothing to pass on.
    for (const auto& [name, id] : (join.builds_left ? right : left).keys) part.keys[name] = id;
    part.node = plan_.add(std::move(join), {left.node, right.node});
    part.node->estimated_rows = part.rows;
    cost_ += std::min(left.rows, right.rows) * kBuildCost +
             std::max(left.rows, right.rows) * kProbeCost + part.rows;
    apply_residuals(part);
    return part;
  }

  void apply_residuals(Part& part) {
    Filter filter;
    std::erase_if(residuals_, [&](const Residual& residual) {
      if ((residual.leaves & ~part.leaves) != 0) return false;
      filter.predicates.push_back(residual.predicate);
      part.rows = std::max(1.0, part.rows * Statistics::pass_rate(*residual.predicate));
      return true;
    });
    if (filter.predicates.empty()) return;
    wrap(plan_, part.node, std::move(filter));
    part.node->estimated_rows = part.rows;
  }

  Plan& plan_;
  Statistics& statistics_;
  std::vector<Part> parts_;
  std::vector<Residual> residuals_;
  double cost_ = 0;
};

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
                             Statistics& statistics) const {
  const bool keeps_order = members_[0]->as<Join>()->keeps_order;
  std::vector<Part> parts;
  Sort restore;
  for (const Leaf& leaf : leaves_) {
    Part& part = parts.emplace_back(
        Part{*leaf.place, (*leaf.place)->estimated_rows, {}, uint32_t{1} << parts.size()});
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

  GreedySearch search(plan, statistics, std::move(parts), std::move(residuals));
  Node* root = search.run();
  const double sorting = keeps_order ? root->estimated_rows * kSortCost : 0;
  if (search.cost() + sorting >= cost_as_written()) return nullptr;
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

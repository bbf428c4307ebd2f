#include "frazil/frontend/sql/push_domain.h"

#include "frazil/base/check.h"
#include "frazil/context/query_context.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/frontend/sql/last_round.h"
#include "frazil/frontend/sql/trees.h"
#include "frazil/plan/join_on.h"

namespace frazil::sql_frontend {
namespace {

// Subqueries that read the columns of several levels multiply each other's size.
constexpr size_t kMaxPlanColumns = 4'000'000;

// For each outer column, in the order of DomainPusher::columns_, the column that stands for it.
using StandIns = std::vector<ColumnId>;

// `value`, computed within each combination of `keys` too.
BoundPtr partitioned_by(const BoundPtr& value, std::vector<BoundPtr> keys) {
  const bool is_window = value->kind == Bound::Kind::Window;
  keys.insert(keys.begin(), is_window ? value->arguments[0] : value);
  if (is_window) keys.insert(keys.end(), value->arguments.begin() + 1, value->arguments.end());
  return bind_call("over", keys, is_window ? value->options : Options());
}

class DomainPusher {
 public:
  DomainPusher(Plan& plan, Node*& outer, const Node& subquery, std::span<const ColumnId> columns)
      : plan_(plan),
        columns_(columns),
        correlated_(correlated_nodes(subquery, {columns.begin(), columns.end()})) {
    ColumnMap ids;
    domain_ = copy_of(plan, outer, ids);
    for (const ColumnId id : columns) domain_ids_.push_back(ids.at(id));
    aggregate(plan, domain_, domain_ids_, {});
  }

  StandIns push(Node*& place) {
    if (!correlated_.contains(place)) {
      auto [domain, ids] = new_domain();
      place = plan_.add(Join{.keeps_order = true}, {place, domain});
      return ids;
    }
    Node& node = *place;
    if (node.as<Join>() != nullptr) return push_into_join(place);
    if (auto* stack = node.as<Union>()) return push_into_all(node, *stack);
    if (auto* recursion = node.as<Recursion>()) return push_into_recursion(node, *recursion);
    if (auto* scan = node.as<Scan>()) {
      StandIns ids;
      for (const ColumnId id : columns_)
        ids.push_back(add_round_column(plan_, *scan, plan_.field(id)));
      return ids;
    }
    if (node.as<AsOfJoin>() != nullptr || node.as<Zip>() != nullptr)
      fail<NotImplementedError>(
          "an as-of or positional join cannot read the columns of an outer query");
    StandIns ids = push(node.inputs[0]);
    node.rename_columns(mapping_to(ids));
    if (auto* groups = node.as<Aggregate>()) {
      const bool had_keys = !groups->keys.empty();
      if (!had_keys) return add_empty_groups(place, ids);
      std::ranges::copy_if(ids, std::back_inserter(groups->keys),
                           [&](ColumnId id) { return std::ranges::count(groups->keys, id) == 0; });
    } else if (auto* window = node.as<Window>()) {
      window->keys.insert(window->keys.begin(), ids.begin(), ids.end());
      for (Definition& definition : window->definitions)
        definition.value = partitioned_by(definition.value, values_of(ids));
    } else if (const auto* slice = node.as<Slice>()) {
      place = node.inputs[0];
      slice_each(place, *slice, ids);
    }
    return ids;
  }

  ColumnMap mapping_to(const StandIns& ids) const {
    ColumnMap mapping;
    for (size_t i = 0; i < ids.size(); ++i) mapping[columns_[i]] = ids[i];
    return mapping;
  }

 private:
  std::vector<BoundPtr> values_of(const StandIns& ids) const {
    std::vector<BoundPtr> values;
    for (const ColumnId id : ids) values.push_back(plan_.column(id));
    return values;
  }

  std::pair<Node*, StandIns> new_domain() {
    check_stop();
    if (plan_.column_count() > kMaxPlanColumns) {
      fail<SQLInterfaceError>("these correlated subqueries need a plan of more than {} columns",
                              kMaxPlanColumns);
    }
    ColumnMap ids;
    std::pair<Node*, StandIns> copy{copy_of(plan_, domain_, ids), {}};
    for (const ColumnId id : domain_ids_) copy.second.push_back(ids.at(id));
    return copy;
  }

  StandIns push_into_join(Node*& place) {
    Node& node = *place;
    Join& join = *node.as<Join>();
    // A side whose unmatched rows are kept needs the domain, so that they come once for each row of
    // it. So does one whose key is an outer column, and that key must be its own stand-in.
    const auto needs_domain = [&](size_t side, const std::vector<ColumnId>& keys) {
      return correlated_.contains(node.inputs[side]) ||
             std::ranges::find_first_of(keys, columns_) != keys.end();
    };
    const bool into_right = needs_domain(1, join.right_keys) || join.keeps_unmatched_right();
    const bool into_left = needs_domain(0, join.left_keys) || !into_right ||
                           (join.kind != JoinKind::Inner && join.kind != JoinKind::Right);
    const StandIns left = into_left ? push(node.inputs[0]) : StandIns();
    const StandIns right = into_right ? push(node.inputs[1]) : StandIns();
    StandIns ids = into_left && join.kind != JoinKind::Right ? left : right;
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (into_left) std::ranges::replace(join.left_keys, columns_[i], left[i]);
      if (into_right) std::ranges::replace(join.right_keys, columns_[i], right[i]);
    }
    node.rename_columns(mapping_to(ids));
    for (size_t i = 0; into_left && into_right && i < ids.size(); ++i) {
      add_join_keys(plan_, node, left[i], right[i], /*nulls_equal=*/true);
      if (join.kind != JoinKind::Full) continue;
      ids[i] = define(plan_, place,
                      bind_call("coalesce", {plan_.column(left[i]), plan_.column(right[i])}));
    }
    return ids;
  }

  // For a Union or a Recursion.
  template <typename Stack>
  StandIns push_into_all(Node& node, Stack& stack) {
    for (size_t input = 0; input < node.inputs.size(); ++input) {
      for (const ColumnId id : push(node.inputs[input])) stack.sources[input].push_back(id);
    }
    StandIns ids;
    for (const ColumnId id : columns_) ids.push_back(plan_.add_column(plan_.field(id)));
    stack.ids.insert(stack.ids.end(), ids.begin(), ids.end());
    return ids;
  }

  // Each round then carries the domain's columns, so its scans bring them into the step.
  StandIns push_into_recursion(Node& node, Recursion& recursion) {
    const std::vector<const Node*> step = nodes_of(*node.inputs[1]);
    for (size_t i = step.size(); i-- > 0;) {
      const auto* scan = step[i]->as<Scan>();
      if ((scan != nullptr && scan->round_of == recursion.number) ||
          std::ranges::any_of(step[i]->inputs,
                              [&](const Node* input) { return correlated_.contains(input); }))
        correlated_.insert(step[i]);
    }
    return push_into_all(node, recursion);
  }

  // An aggregate without keys has a row even for no rows, so each row of the domain must get one.
  StandIns add_empty_groups(Node*& place, const StandIns& inner) {
    Aggregate& groups = *place->as<Aggregate>();
    const std::vector<BoundPtr> empty = values_for_no_rows(plan_, groups);
    groups.keys = inner;
    const ColumnId has_rows = define(plan_, place, bound_literal(true), "has rows");
    auto [domain, ids] = new_domain();
    place = plan_.add(Join{JoinKind::Left, ids, inner, /*nulls_equal=*/true}, {domain, place});
    for (size_t i = 0; i < empty.size(); ++i) {
      if (!empty[i]->values.is_valid(0)) continue;
      ColumnId& own = groups.definitions[i].id;
      const ColumnId result = std::exchange(own, plan_.add_column(plan_.field(own)));
      define_as(plan_, place, result,
                bind_call("when", {plan_.column(has_rows), plan_.column(own), empty[i]}));
    }
    return ids;
  }

  void slice_each(Node*& place, const Slice& slice, const StandIns& ids) {
    const ColumnId row = define(plan_, place, bound_literal(true), "row");
    BoundPtr number = partitioned_by(bind_call("cum_count", {plan_.column(row)}), values_of(ids));
    make_elementwise(plan_, place, {&number, 1});
    const auto first = static_cast<uint64_t>(slice.offset);
    add_filter(plan_, place,
               {bind_call("gt", {number, bound_literal(first)}),
                bind_call("le", {number, bound_literal(first + slice.length)})});
  }

  Plan& plan_;
  std::span<const ColumnId> columns_;
  std::unordered_set<const Node*> correlated_;
  Node* domain_;
  StandIns domain_ids_;
};

}  // namespace

std::unordered_set<const Node*> correlated_nodes(const Node& root, const ColumnSet& columns) {
  std::unordered_set<const Node*> correlated;
  const std::vector<const Node*> nodes = nodes_of(root);
  for (size_t i = nodes.size(); i-- > 0;) {
    bool reads = std::ranges::any_of(nodes[i]->inputs,
                                     [&](const Node* input) { return correlated.contains(input); });
    if (!reads)
      nodes[i]->for_each_read([&](ColumnId id) { reads = reads || columns.contains(id); });
    if (reads) correlated.insert(nodes[i]);
  }
  return correlated;
}

ColumnMap push_domain(Plan& plan, Node*& outer, Node*& subquery,
                      std::span<const ColumnId> columns) {
  DomainPusher pusher(plan, outer, *subquery, columns);
  return pusher.mapping_to(pusher.push(subquery));
}

std::vector<BoundPtr> values_for_no_rows(const Plan& plan, const Aggregate& aggregate) {
  const std::vector<BoundPtr> calls = frazil::values_of(aggregate.definitions);
  ColumnsById columns;
  for (const ColumnId id : columns_of(calls)) columns[id] = Column::empty(plan.field(id).type);
  std::vector<BoundPtr> values;
  for (const Segmented& result : evaluate_segments(calls, columns, single_segment(0)))
    values.push_back(bound_literal(Scalar::at(result.values, 0)));
  return values;
}

}  // namespace frazil::sql_frontend

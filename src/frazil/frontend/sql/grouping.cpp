// Grouping sets are a union of aggregates. The rows are read once, into the groups of all keys, and
// each set merges the states of the smallest set that contains it:
//
//   ROLLUP (a, b)   ->   rows -> states by (a, b) -> states by (a) -> states by ()
#include "frazil/frontend/sql/grouping.h"

#include <numeric>

#include "frazil/frontend/sql/trees.h"
#include "frazil/plan/reduction_state.h"

namespace frazil::sql_frontend {
namespace {

using KeySet = std::vector<size_t>;

// Rows at some level of grouping.
struct Level {
  Node* tree;
  KeySet set;
  std::vector<ColumnId> keys;    // By position among all keys; only those of `set` are there.
  std::vector<BoundPtr> values;  // For each reduction: its state, or the call on these rows.

  Level copy(Plan& plan) {
    ColumnMap ids;
    Level other{copy_of(plan, tree, ids), set, keys, {}};
    for (ColumnId& key : other.keys) key = ids.contains(key) ? ids.at(key) : key;
    for (const BoundPtr& value : values) other.values.push_back(rename_columns(value, ids));
    return other;
  }

  // Groups by `narrower`, and replaces each value with the column that `reduce` makes of it.
  void regroup(Plan& plan, const KeySet& narrower, const std::function<BoundPtr(size_t)>& reduce) {
    Aggregate groups;
    for (const size_t key : narrower) {
      if (std::ranges::count(groups.keys, keys[key]) == 0) groups.keys.push_back(keys[key]);
    }
    for (size_t i = 0; i < values.size(); ++i) {
      const BoundPtr call = reduce(i);
      groups.definitions.push_back({plan.add_column({call->name, call->type}), call});
      values[i] = plan.column(groups.definitions.back().id);
    }
    extend(plan, tree, std::move(groups));
    set = narrower;
  }
};

BoundPtr indicator_value(const Grouping::Indicator& indicator, const KeySet& set) {
  int64_t bits = 0;
  for (const size_t key : indicator.keys)
    bits = 2 * bits + (std::ranges::binary_search(set, key) ? 0 : 1);
  return bound_literal(bits);
}

// The results of `calls` for each set, in the order of the sets.
std::vector<Level> group_each_set(Plan& plan, Level rows, std::span<const KeySet> sets,
                                  bool can_merge) {
  const std::vector<BoundPtr> calls = rows.values;
  std::vector<Level> results(sets.size());
  if (!can_merge) {
    for (size_t i = 0; i < sets.size(); ++i) {
      Level& level = results[i] = rows.copy(plan);
      level.regroup(plan, sets[i], [&](size_t call) { return level.values[call]; });
    }
    return results;
  }
  rows.regroup(plan, rows.set, [&](size_t call) { return partial_state(*calls[call]); });
  std::deque<Level> states{std::move(rows)};
  std::vector<size_t> order(sets.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return sets[i].size(); });
  for (const size_t i : order) {
    Level* source = &*std::find_if(states.rbegin(), states.rend(), [&](const Level& level) {
      return std::ranges::includes(level.set, sets[i]);
    });
    if (source->set != sets[i]) {
      Level merged = source->copy(plan);
      merged.regroup(plan, sets[i],
                     [&](size_t call) { return merged_state(*calls[call], merged.values[call]); });
      source = &states.emplace_back(std::move(merged));
    }
    results[i] = source->copy(plan);
    for (size_t call = 0; call < calls.size(); ++call)
      results[i].values[call] = result_of_state(*calls[call], results[i].values[call]);
  }
  return results;
}

}  // namespace

void Grouping::apply(Plan& plan, Node*& tree) const {
  Level rows{nullptr, KeySet(keys.size())};
  std::iota(rows.set.begin(), rows.set.end(), 0);
  for (const Key& key : keys) {
    const bool is_column =
        key.value->is_column() && (sets.size() > 1 || key.result == key.value->column);
    rows.keys.push_back(is_column         ? key.value->column
                        : sets.size() > 1 ? plan.add_column(plan.field(key.result))
                                          : key.result);
    if (!is_column) define_as(plan, tree, rows.keys.back(), key.value);
  }
  std::vector<BoundPtr> values = values_of(aggregates);
  aggregate(plan, tree, rows.keys, values);

  if (sets.size() > 1) {
    const Aggregate& whole = *tree->as<Aggregate>();
    rows.tree = tree->inputs[0];
    rows.values = values_of(whole.definitions);
    const bool can_merge = whole.is_streaming() && !tree->reads_order();
    Union stack;
    for (const Key& key : keys) stack.ids.push_back(key.result);
    for (const Definition& definition : whole.definitions) stack.ids.push_back(definition.id);
    for (const Indicator& indicator : indicators) stack.ids.push_back(indicator.result);
    std::vector<Node*> inputs;
    for (Level& level : group_each_set(plan, rows, sets, can_merge)) {
      std::vector<BoundPtr> columns;
      for (size_t key = 0; key < keys.size(); ++key) {
        columns.push_back(std::ranges::binary_search(level.set, key)
                              ? plan.column(level.keys[key])
                              : bound_literal(Scalar::null(keys[key].value->type)));
      }
      columns.insert(columns.end(), level.values.begin(), level.values.end());
      for (const Indicator& indicator : indicators)
        columns.push_back(indicator_value(indicator, level.set));
      std::vector<ColumnId>& sources = stack.sources.emplace_back();
      for (const BoundPtr& column : columns) sources.push_back(define(plan, level.tree, column));
      inputs.push_back(level.tree);
    }
    tree = plan.add(std::move(stack), std::move(inputs));
  } else {
    for (const Indicator& indicator : indicators)
      define_as(plan, tree, indicator.result, bound_literal(int64_t{0}));
  }
  for (size_t i = 0; i < values.size(); ++i) define_as(plan, tree, aggregates[i].id, values[i]);
}

}  // namespace frazil::sql_frontend

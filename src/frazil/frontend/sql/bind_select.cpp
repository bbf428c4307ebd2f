// One SELECT. Its clauses are all bound first, and then become nodes in the order that SQL gives
// them: WHERE, GROUP BY, HAVING, windows, QUALIFY, DISTINCT, ORDER BY and LIMIT.
#include "frazil/frontend/sql/binder.h"
#include "frazil/frontend/sql/trees.h"

namespace frazil::sql_frontend {
namespace {

using Kind = Expression::Kind;

bool reads_columns(const Expression& expression) {
  return find_part(expression, [](const Expression& part) {
           return part.kind == Kind::Name || part.kind == Kind::Column || part.query;
         }) != nullptr;
}

// Keeps the first row for each combination of `keys`, with the `carried` columns under new ids.
void keep_first_rows(Plan& plan, Node*& tree, const std::vector<ColumnId>& keys,
                     std::span<ColumnId* const> carried) {
  std::vector<BoundPtr> firsts;
  std::vector<ColumnId*> places;
  for (ColumnId* id : carried) {
    if (std::ranges::count(keys, *id) > 0) continue;
    firsts.push_back(bind_call("first", {plan.column(*id)}));
    places.push_back(id);
  }
  aggregate(plan, tree, keys, firsts);
  for (size_t i = 0; i < places.size(); ++i) *places[i] = firsts[i]->column;
}

}  // namespace

void Binder::bind_group_by(const GroupBy& groups, Block& block) {
  Expressions keys = groups.keys;
  std::vector<std::vector<size_t>> sets = groups.sets;
  for (const SelectItem& item : block.items) {
    if (!groups.is_all || block.reads_other_rows(*item.value) || !reads_columns(*item.value))
      continue;
    sets[0].push_back(keys.size());
    keys.push_back(item.value);
  }
  Grouping& grouping = block.grouping;
  std::vector<size_t> positions;  // Of each written key, among the distinct ones.
  for (ExpressionPtr key : keys) {
    std::optional<size_t> item = groups.is_all ? std::nullopt : item_at_position(*key, block);
    if (!item) item = block.aliased_item(*key);
    if (item) key = block.items[*item].value;
    const auto same = std::ranges::find_if(grouping.keys, [&](const Grouping::Key& known) {
      return block.is_same(*known.syntax, *key);
    });
    positions.push_back(same - grouping.keys.begin());
    if (same != grouping.keys.end()) continue;
    const Named named = block.bind(*key, block.before_grouping);
    const BoundPtr& value = named.value;
    // A column of FROM keeps its id through a plain grouping.
    const bool keeps_id = sets.size() == 1 && value->is_column() &&
                          std::ranges::count(block.columns, value->column, &NamedColumn::id) > 0;
    grouping.keys.push_back(
        {key, named.name, value,
         keeps_id ? value->column : plan_.add_column({named.name, value->type})});
  }
  for (std::vector<size_t>& set : sets) {
    for (size_t& key : set) key = positions[key];
    std::ranges::sort(set);
    set.erase(std::unique(set.begin(), set.end()), set.end());
  }
  grouping.sets = std::move(sets);
}

BoundTable Binder::bind_select(const Query& query, BoundTable input, Block* outer) {
  if (query.sample) take_sample(*query.sample, input);
  Block block(*this, outer, std::move(input.columns));
  block.items = expand_stars(query.items, plan_, block.columns);
  BoundTable result{input.node, {}, input.is_unordered};
  Node*& tree = result.node;
  if (query.where) {
    Clause where{"WHERE"};
    where.filter(plan_, tree, block.bind_condition(*query.where, where, /*filters=*/true));
  }
  if (query.group_by) bind_group_by(*query.group_by, block);

  Clause select{"the select list", /*is_after_grouping=*/true, /*allows_windows=*/true};
  Clause having{"HAVING", /*is_after_grouping=*/true};
  std::vector<Named> outputs;
  for (size_t i = 0; i < block.items.size(); ++i) outputs.push_back(block.bind_item(i, select));
  std::vector<BoundPtr> group_tests;
  std::vector<BoundPtr> window_tests;
  if (query.having) group_tests = block.bind_condition(*query.having, having, /*filters=*/true);
  if (query.qualify) window_tests = block.bind_condition(*query.qualify, select, /*filters=*/false);
  std::vector<BoundPtr> distinct_keys;
  for (const ExpressionPtr& key : query.distinct_on)
    distinct_keys.push_back(bind_output_key(*key, block, select));
  const Ordering ordering = bind_ordering(query, block, select);

  if (block.settle_grouping(query.group_by || query.having)) {
    block.before_grouping.apply(plan_, tree);
    block.grouping.apply(plan_, tree);
    result.is_unordered = true;
  }
  having.filter(plan_, tree, group_tests);
  select.apply(plan_, tree);
  add_filter(plan_, tree, std::move(window_tests));

  // A column of an outer query is copied, so that the result has it as its own.
  const std::vector<ColumnId> own =
      outer != nullptr ? visible_columns(*tree) : std::vector<ColumnId>();
  std::unordered_map<const Bound*, ColumnId> ids;
  const auto column_for = [&](const BoundPtr& value, const std::string& name) {
    if (value->is_column() && (outer == nullptr || std::ranges::count(own, value->column) > 0))
      return value->column;
    const auto [known, is_new] = ids.try_emplace(value.get());
    if (is_new)
      define_as(plan_, tree, known->second = plan_.add_column({name, value->type}), value);
    return known->second;
  };
  for (size_t i = 0; i < outputs.size(); ++i)
    result.columns.push_back(
        {block.items[i].table, outputs[i].name, column_for(outputs[i].value, outputs[i].name)});
  Sort sort{{}, ordering.orders};
  for (const BoundPtr& key : ordering.keys) sort.keys.push_back(column_for(key, to_string(key)));

  if (query.is_distinct || !distinct_keys.empty()) {
    std::vector<ColumnId> keys;
    for (const BoundPtr& key : distinct_keys) keys.push_back(column_for(key, to_string(key)));
    std::vector<ColumnId*> carried;
    for (NamedColumn& column : result.columns) {
      if (query.is_distinct) keys.push_back(column.id);
      carried.push_back(&column.id);
    }
    // ORDER BY says which row of each group is the first.
    if (!sort.keys.empty()) extend(plan_, tree, sort);
    for (ColumnId& key : sort.keys) carried.push_back(&key);
    keep_first_rows(plan_, tree, keys, carried);
    result.is_unordered = true;
  }
  order_and_limit(query, result, std::move(sort), outer);
  return result;
}

}  // namespace frazil::sql_frontend

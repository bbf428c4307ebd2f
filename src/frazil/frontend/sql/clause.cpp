#include "frazil/frontend/sql/clause.h"

#include "frazil/base/check.h"
#include "frazil/frontend/sql/trees.h"

namespace frazil::sql_frontend {
namespace {

bool reads_any(std::span<const ColumnId> reads, const ColumnSet& awaited) {
  return std::ranges::any_of(reads, [&](ColumnId id) { return awaited.contains(id); });
}

// Moves out those that read none of `awaited`.
std::vector<Definition> take_ready(std::vector<Definition>& waiting, const ColumnSet& awaited) {
  std::vector<Definition> ready;
  std::erase_if(waiting, [&](const Definition& definition) {
    const bool is_ready = !reads_any(columns_of(definition.value), awaited);
    if (is_ready) ready.push_back(definition);
    return is_ready;
  });
  return ready;
}

}  // namespace

std::vector<ColumnId> outer_columns_of(const Subquery& subquery) {
  std::vector<ColumnId> ids = free_columns(*subquery.tree);
  std::ranges::copy(columns_of(subquery.operands), std::back_inserter(ids));
  return ids;
}

ColumnSet Clause::awaited_columns() const {
  ColumnSet awaited;
  for (const Subquery& subquery : subqueries) {
    if (subquery.use == Subquery::Use::Value) awaited.insert(subquery.result);
  }
  for (const Definition& window : windows) awaited.insert(window.id);
  for (const Definition& elements : unnests) awaited.insert(elements.id);
  return awaited;
}

void Clause::apply(Plan& plan, Node*& tree) {
  while (!subqueries.empty() || !windows.empty() || !unnests.empty()) {
    ColumnSet awaited = awaited_columns();
    const size_t waiting = subqueries.size();
    for (Subquery& subquery : std::exchange(subqueries, {})) {
      if (reads_any(outer_columns_of(subquery), awaited)) {
        subqueries.push_back(std::move(subquery));
        continue;
      }
      if (subquery.use == Subquery::Use::Value) awaited.erase(subquery.result);
      attach(plan, tree, std::move(subquery));
    }
    if (const std::vector<Definition> ready = take_ready(windows, awaited); !ready.empty()) {
      std::vector<BoundPtr> values = values_of(ready);
      if (!std::ranges::all_of(values, &Bound::elementwise)) make_elementwise(plan, tree, values);
      for (size_t i = 0; i < ready.size(); ++i) define_as(plan, tree, ready[i].id, values[i]);
    } else if (const auto lists = take_ready(unnests, awaited); !lists.empty()) {
      unnest(plan, tree, lists);
    } else {
      FRAZIL_CHECK(subqueries.size() < waiting);
    }
  }
}

void Clause::filter(Plan& plan, Node*& tree, std::span<const BoundPtr> predicates) {
  const ColumnSet awaited = awaited_columns();
  std::vector<BoundPtr> early;
  std::vector<BoundPtr> late;
  for (const BoundPtr& test : predicates)
    (reads_any(columns_of(test), awaited) ? late : early).push_back(test);
  add_filter(plan, tree, std::move(early));
  apply(plan, tree);
  add_filter(plan, tree, std::move(late));
}

void unnest(Plan& plan, Node*& tree, std::span<const Definition> lists,
            std::optional<ColumnId> position) {
  Explode explode{{}, {}, /*empty_as_null=*/false, /*keep_nulls=*/false};
  BoundPtr indices;
  if (lists.size() > 1 || position) {
    std::vector<BoundPtr> lengths{bound_literal(int64_t{0})};
    for (const Definition& list : lists)
      lengths.push_back(cast_to(bind_call("list.len", {list.value}), Int64));
    const BoundPtr longest = bind_call("max_horizontal", lengths);
    indices = plan.column(define(
        plan, tree, bind_call("int_ranges", {lengths[0], longest, bound_literal(int64_t{1})})));
  }
  if (lists.size() == 1) {
    explode.keys = {define(plan, tree, lists[0].value)};
    explode.ids = {lists[0].id};
  }
  if (!indices) return extend(plan, tree, std::move(explode));
  // Several lists are read by position, which gives null past the end of a short one.
  const ColumnId index = plan.add_column({"index", Int64});
  if (lists.size() == 1)
    add_filter(plan, tree, {bind_call("is_not_null", {plan.column(explode.keys[0])})});
  explode.keys.push_back(indices->column);
  explode.ids.push_back(index);
  std::vector<ColumnId> whole;
  for (const Definition& list : lists.first(lists.size() > 1 ? lists.size() : 0))
    whole.push_back(define(plan, tree, list.value));
  extend(plan, tree, std::move(explode));
  for (size_t i = 0; i < whole.size(); ++i) {
    define_as(plan, tree, lists[i].id,
              bind_call("list.get", {plan.column(whole[i]), plan.column(index)},
                        {{"null_on_oob", true}}));
  }
  if (position)
    define_as(plan, tree, *position,
              bind_call("add", {plan.column(index), bound_literal(int64_t{1})}));
}

}  // namespace frazil::sql_frontend

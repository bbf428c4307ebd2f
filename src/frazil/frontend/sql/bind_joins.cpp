// One join of a FROM clause.
#include "frazil/frontend/sql/binder.h"
#include "frazil/frontend/sql/decorrelate.h"
#include "frazil/frontend/sql/trees.h"
#include "frazil/plan/join_on.h"
#include "frazil/plan/predicates.h"

namespace frazil::sql_frontend {
namespace {

using Written = JoinClause::Kind;

// The positions of a USING key in the two tables.
struct SharedKey {
  size_t left;
  size_t right;
};

std::vector<SharedKey> shared_keys(const JoinClause& join, const BoundTable& left,
                                   const BoundTable& right) {
  std::vector<SharedKey> keys;
  for (const Identifier& name : join.using_columns)
    keys.push_back(
        {require_column(left.columns, "", name), require_column(right.columns, "", name)});
  for (size_t i = 0; join.is_natural && i < right.columns.size(); ++i) {
    if (right.columns[i].needs_qualifier) continue;
    if (const auto position = find_column(left.columns, "", {right.columns[i].name, join.span}))
      keys.push_back({*position, i});
  }
  return keys;
}

BoundPtr compared(const Plan& plan, const char* symbol, ColumnId left, ColumnId right) {
  const std::array sides{Named{plan.column(left), ""}, Named{plan.column(right), ""}};
  return bind_over(sql_call(symbol, {make_argument(0), make_argument(1)}), sides).value;
}

// Each USING key appears once, where the left table has it.
std::vector<NamedColumn> joined_columns(Plan& plan, Node*& tree, Written kind,
                                        std::vector<NamedColumn> left,
                                        std::vector<NamedColumn> right,
                                        std::span<const SharedKey> keys) {
  if (kind == Written::Semi || kind == Written::Anti) return left;
  if (kind == Written::RightSemi || kind == Written::RightAnti) return right;
  std::vector<NamedColumn> columns;
  for (size_t i = 0; i < left.size(); ++i) {
    const auto key = std::ranges::find(keys, i, &SharedKey::left);
    if (key != keys.end()) right[key->right].needs_qualifier = true;
    if (key != keys.end() && (kind == Written::Right || kind == Written::Full)) {
      BoundPtr value = plan.column(right[key->right].id);
      if (kind == Written::Full) value = bind_call("coalesce", {plan.column(left[i].id), value});
      columns.push_back({"", left[i].name, define(plan, tree, value, left[i].name)});
      left[i].needs_qualifier = true;
    }
    columns.push_back(left[i]);
  }
  columns.insert(columns.end(), right.begin(), right.end());
  return columns;
}

bool reads_any_of(std::span<const ColumnId> reads, const Node& tree) {
  if (reads.empty()) return false;
  const std::vector<ColumnId> own = visible_columns(tree);
  return std::ranges::find_first_of(reads, own) != reads.end();
}

// Attaches each subquery of an ON clause to the one side that it reads, where there is one.
void attach_to_sides(Plan& plan, Clause& on, Node*& left, Node*& right) {
  for (Subquery& subquery : std::exchange(on.subqueries, {})) {
    const std::vector<ColumnId> reads = outer_columns_of(subquery);
    const ColumnSet awaited = on.awaited_columns();
    const bool reads_left = reads_any_of(reads, *left);
    if ((reads_left && reads_any_of(reads, *right)) ||
        std::ranges::any_of(reads, [&](ColumnId id) { return awaited.contains(id); })) {
      on.subqueries.push_back(std::move(subquery));
    } else {
      attach(plan, reads_left ? left : right, std::move(subquery));
    }
  }
}

// The engine's as-of join needs both sides sorted, and keeps every left row.
Node* join_as_of(Plan& plan, const JoinClause& clause, Node* left, Node* right,
                 std::span<const BoundPtr> predicates) {
  if (clause.kind != Written::Inner && clause.kind != Written::Left)
    fail_at<NotImplementedError>(clause.span, "an as-of join must be an inner or a left join");
  std::array sides{left, right};
  std::array<std::vector<ColumnId>, 2> keys;
  std::optional<Comparator> order;
  for (const BoundPtr& test : predicates) {
    const std::optional<Comparator> comparator = test->comparator();
    const auto reads = [&](size_t argument, size_t side) {
      return reads_any_of(columns_of(test->arguments[argument]), *sides[side]);
    };
    const size_t first = comparator && reads(0, 1) ? 1 : 0;
    if (!comparator || !reads(first, 0) || reads(first, 1) || !reads(1 - first, 1) ||
        reads(1 - first, 0) || test->arguments[0]->type != test->arguments[1]->type ||
        (comparator->is_ordering() ? order.has_value() : !comparator->is_equality()))
      fail_at(clause.span, "an as-of join takes equalities between its sides, and one inequality");
    if (comparator->is_ordering()) order = first == 0 ? *comparator : comparator->mirrored();
    for (size_t side = 0; side < 2; ++side) {
      const ColumnId key =
          define(plan, sides[side], test->arguments[side == 0 ? first : 1 - first]);
      keys[side].insert(comparator->is_ordering() ? keys[side].end() : keys[side].begin(), key);
    }
  }
  if (!order) fail_at(clause.span, "an as-of join needs an inequality between its sides");
  const ColumnId position = plan.add_column({"row order", UInt64});
  extend(plan, sides[0], RowOrder{position});
  const ColumnId is_matched = define(plan, sides[1], bound_literal(true), "is matched");
  for (size_t side = 0; side < 2; ++side)
    extend(plan, sides[side], Sort{{keys[side].back()}, {SortOrder{}}});
  Node* tree =
      plan.add(AsOfJoin{keys[0], keys[1],
                        order->greater ? AsOfJoin::Strategy::Backward : AsOfJoin::Strategy::Forward,
                        order->equal},
               {sides[0], sides[1]});
  // With MATCH_CONDITION it is a left join, as in Polars.
  if (clause.kind == Written::Inner && !clause.match_condition)
    add_filter(plan, tree, {bind_call("is_not_null", {plan.column(is_matched)})});
  extend(plan, tree, Sort{{position}, {SortOrder{}}});
  return tree;
}

Node* join_with_condition(Plan& plan, const JoinClause& clause, Node* left, Node* right, Clause& on,
                          std::vector<BoundPtr> predicates) {
  const bool is_lateral = reads_any_of(free_columns(*right), *left);
  if (clause.kind == Written::Inner) {
    if (is_lateral && graft(left, right, /*must_keep_rows=*/false)) {
      on.filter(plan, left, predicates);
      return left;
    }
    Decorrelated inner = decorrelate(plan, left, right);
    const ColumnSet awaited = on.awaited_columns();
    std::erase_if(predicates, [&](const BoundPtr& test) {
      const bool is_ready =
          std::ranges::none_of(columns_of(test), [&](ColumnId id) { return awaited.contains(id); });
      if (is_ready) inner.predicates.push_back(test);
      return is_ready;
    });
    Node* tree = join_on(plan, {.keeps_order = is_lateral}, left, inner.tree, inner.predicates);
    on.filter(plan, tree, predicates);
    return tree;
  }
  const bool is_mirrored = clause.kind == Written::Right || clause.kind >= Written::RightSemi;
  if (is_lateral && (is_mirrored || clause.kind == Written::Full))
    fail_at(clause.span, "the right side of this join cannot read the columns of the left");
  if (is_mirrored) std::swap(left, right);
  attach_to_sides(plan, on, left, right);
  // What reads both sides is a filter of the right side that is correlated with the left.
  if (!on.awaited_columns().empty()) {
    if (clause.kind == Written::Full)
      fail_at<NotImplementedError>(clause.span, "a subquery in a full join cannot read both sides");
    on.filter(plan, right, std::exchange(predicates, {}));
  }
  Decorrelated inner = decorrelate(plan, left, right);
  inner.predicates.insert(inner.predicates.end(), predicates.begin(), predicates.end());
  const JoinKind kind =
      clause.kind == Written::Full                                        ? JoinKind::Full
      : clause.kind == Written::Left || clause.kind == Written::Right     ? JoinKind::Left
      : clause.kind == Written::Semi || clause.kind == Written::RightSemi ? JoinKind::Semi
                                                                          : JoinKind::Anti;
  return join_on(plan, {.kind = kind, .keeps_order = kind != JoinKind::Full}, left, inner.tree,
                 inner.predicates);
}

}  // namespace

BoundTable Binder::bind_join(BoundTable left, const JoinClause& join, Block* outer) {
  Block lateral(*this, outer, left.columns);
  BoundTable right = bind_table(*join.table, &lateral);
  if (join.is_positional) {
    if (reads_any_of(free_columns(*right.node), *left.node))
      fail_at(join.span, "the right side of this join cannot read the columns of the left");
    left.columns.insert(left.columns.end(), right.columns.begin(), right.columns.end());
    return {plan_.add(Zip{/*pads=*/true}, {left.node, right.node}), left.columns};
  }
  const std::vector<SharedKey> keys = shared_keys(join, left, right);
  std::vector<BoundPtr> predicates;
  for (const SharedKey& key : keys) {
    const bool orders = join.is_as_of && !join.match_condition && &key == &keys.back();
    predicates.push_back(compared(plan_, orders ? ">=" : "=", left.columns[key.left].id,
                                  right.columns[key.right].id));
  }
  Clause on{"ON"};
  for (const ExpressionPtr& condition : {join.on, join.match_condition}) {
    if (!condition) continue;
    std::vector<NamedColumn> both = left.columns;
    both.insert(both.end(), right.columns.begin(), right.columns.end());
    const bool filters = join.kind == Written::Inner && !join.is_as_of;
    std::ranges::move(Block(*this, outer, std::move(both)).bind_condition(*condition, on, filters),
                      std::back_inserter(predicates));
  }
  BoundTable result;
  result.node = join.is_as_of ? join_as_of(plan_, join, left.node, right.node, predicates)
                              : join_with_condition(plan_, join, left.node, right.node, on,
                                                    std::move(predicates));
  result.is_unordered = left.is_unordered || right.is_unordered || join.kind == Written::Inner ||
                        join.kind == Written::Full;
  result.columns = joined_columns(plan_, result.node, join.kind, std::move(left.columns),
                                  std::move(right.columns), keys);
  return result;
}

}  // namespace frazil::sql_frontend

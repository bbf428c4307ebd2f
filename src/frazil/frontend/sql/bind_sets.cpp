// UNION, INTERSECT and EXCEPT, and recursive unions.
#include "frazil/frontend/sql/binder.h"
#include "frazil/frontend/sql/last_round.h"
#include "frazil/frontend/sql/trees.h"
#include "frazil/frontend/sql/type_names.h"

namespace frazil::sql_frontend {
namespace {

// The types of a recursion's columns may widen this many times to hold what its step gives.
constexpr int kMaxWidenings = 3;

std::vector<ColumnId> ids_of(const BoundTable& table) {
  std::vector<ColumnId> ids;
  for (const NamedColumn& column : table.columns) ids.push_back(column.id);
  return ids;
}

std::vector<DataType> common_types(const Plan& plan, std::span<const BoundTable> tables) {
  std::vector<DataType> types(tables[0].columns.size());
  for (const BoundTable& table : tables) {
    if (table.columns.size() != types.size()) {
      fail<SQLInterfaceError>(
          "the queries of a set operation must have equally many columns, not {} and {}",
          types.size(), table.columns.size());
    }
    for (size_t i = 0; i < types.size(); ++i)
      types[i] = column_type_for(types[i], plan.field(table.columns[i].id).type);
  }
  return types;
}

void widen_columns(Plan& plan, BoundTable& table, std::span<const DataType> types) {
  for (size_t i = 0; i < types.size(); ++i) {
    NamedColumn& column = table.columns[i];
    column.id = define(plan, table.node, widened(plan.column(column.id), types[i]), column.name);
  }
}

// Gives all tables the columns that any has, with nulls for those that one lacks.
void align_by_name(Plan& plan, std::span<BoundTable> tables, const Span& span) {
  std::vector<NamedColumn> all;
  for (const BoundTable& table : tables) {
    for (const NamedColumn& column : table.columns) {
      if (&table == tables.data() || !find_column(all, "", {column.name, span}))
        all.push_back(column);
    }
  }
  for (BoundTable& table : tables) {
    std::vector<NamedColumn> aligned = all;
    std::vector<bool> is_there(all.size());
    for (const NamedColumn& column : table.columns) {
      const size_t position = require_column(all, "", {column.name, span});
      if (is_there[position])
        fail_at(span, "two columns both match the name '{}'", all[position].name);
      aligned[position].id = column.id;
      is_there[position] = true;
    }
    for (size_t i = 0; i < all.size(); ++i) {
      if (!is_there[i])
        aligned[i].id = define(plan, table.node, bound_literal(Scalar()), all[i].name);
    }
    table.columns = std::move(aligned);
  }
}

// With ALL, each distinct row comes as often as its counts on the two sides say.
BoundTable combine_counts(Plan& plan, std::span<BoundTable> sides, bool intersects) {
  for (BoundTable& side : sides)
    side.columns.push_back(
        {"", "", define(plan, side.node, bound_literal(&side == sides.data()), "is left")});
  BoundTable result = stack_tables(plan, sides);
  const BoundPtr is_left = plan.column(result.columns.back().id);
  result.columns.pop_back();
  const BoundPtr left = cast_to(bind_call("sum", {is_left}), Int64);
  const BoundPtr right = cast_to(bind_call("sum", {bind_call("not", {is_left})}), Int64);
  BoundPtr count = bind_call(intersects ? "min_horizontal" : "sub", {left, right});
  aggregate(plan, result.node, ids_of(result), {&count, 1});
  const BoundPtr repeats =
      bind_call("int_ranges", {bound_literal(int64_t{0}), count, bound_literal(int64_t{1})});
  const Definition elements{plan.add_column({"repeat", Int64}), repeats};
  unnest(plan, result.node, {&elements, 1});
  return result;
}

}  // namespace

BoundTable stack_tables(Plan& plan, std::span<BoundTable> tables) {
  if (tables.size() == 1) return tables[0];
  const std::vector<DataType> types = common_types(plan, tables);
  BoundTable result{nullptr, tables[0].columns};
  Union stack;
  std::vector<Node*> inputs;
  for (size_t i = 0; i < types.size(); ++i)
    stack.ids.push_back(result.columns[i].id = plan.add_column({result.columns[i].name, types[i]}));
  for (BoundTable& table : tables) {
    widen_columns(plan, table, types);
    stack.sources.push_back(ids_of(table));
    inputs.push_back(table.node);
    result.is_unordered = result.is_unordered || table.is_unordered;
  }
  result.node = plan.add(std::move(stack), std::move(inputs));
  return result;
}

BoundTable Binder::bind_set_operation(const Query& query, Block* outer) {
  std::vector<BoundTable> inputs;
  for (const QueryPtr& input : query.inputs) inputs.push_back(bind_query(*input, outer));
  if (query.is_by_name) align_by_name(plan_, inputs, query.span);
  const bool intersects = query.kind == Query::Kind::Intersect;
  BoundTable result;
  if (query.kind == Query::Kind::Union) {
    result = stack_tables(plan_, inputs);
    if (!query.is_distinct) return result;
    aggregate(plan_, result.node, ids_of(result), {});
  } else if (query.is_distinct) {
    const std::vector<DataType> types = common_types(plan_, inputs);
    for (BoundTable& input : inputs) widen_columns(plan_, input, types);
    result = inputs[0];
    aggregate(plan_, result.node, ids_of(result), {});
    result.node = plan_.add(Join{intersects ? JoinKind::Semi : JoinKind::Anti, ids_of(result),
                                 ids_of(inputs[1]), /*nulls_equal=*/true},
                            {result.node, inputs[1].node});
  } else {
    result = combine_counts(plan_, inputs, intersects);
  }
  result.is_unordered = true;
  return result;
}

// The last query of the union is the step, and those before it give the first round.
BoundTable Binder::bind_recursion(const CommonTable& table, Block* outer) {
  const Query& query = *table.query;
  if (!query.order_by.empty() || query.limit || query.offset || query.is_by_name) {
    fail_at<NotImplementedError>(
        query.span, "a recursive union cannot have its own ORDER BY, LIMIT or BY NAME");
  }
  const size_t known = tables_.size();
  add_common_tables(query, outer);
  std::vector<BoundTable> starts;
  for (const QueryPtr& input : std::span(query.inputs).first(query.inputs.size() - 1))
    starts.push_back(bind_query(*input, outer));
  std::array<BoundTable, 2> parts{stack_tables(plan_, starts)};
  apply_column_aliases(parts[0], table.column_aliases);
  const auto number = static_cast<uint32_t>(plan_.column_count());
  std::vector<DataType> types = plan_.types(ids_of(parts[0]));
  for (int widenings = 0;; ++widenings) {
    BoundTable last_round{plan_.add(Scan{.round_of = number}), parts[0].columns};
    for (size_t i = 0; i < types.size(); ++i) {
      NamedColumn& column = last_round.columns[i];
      column.id = add_round_column(plan_, *last_round.node->as<Scan>(), {column.name, types[i]});
    }
    tables_.push_back({table.name.name, std::move(last_round)});
    parts[1] = bind_query(*query.inputs.back(), outer);
    tables_.pop_back();
    std::vector<DataType> wider =
        pointing_errors_to(query.span, [&] { return common_types(plan_, parts); });
    // A decimal product gains digits in every round, so at some point it has to be rounded.
    if (wider == types || widenings == kMaxWidenings) break;
    types = std::move(wider);
  }
  tables_.resize(known);
  BoundTable result{nullptr, parts[0].columns, parts[0].is_unordered || parts[1].is_unordered};
  Recursion recursion{{}, {}, query.is_distinct, number};
  for (size_t i = 0; i < types.size(); ++i)
    recursion.ids.push_back(result.columns[i].id =
                                plan_.add_column({result.columns[i].name, types[i]}));
  for (BoundTable& part : parts) {
    std::vector<ColumnId>& sources = recursion.sources.emplace_back();
    for (size_t i = 0; i < types.size(); ++i)
      sources.push_back(
          define(plan_, part.node, cast_to(plan_.column(part.columns[i].id), types[i])));
  }
  result.node = plan_.add(std::move(recursion), {parts[0].node, parts[1].node});
  return result;
}

}  // namespace frazil::sql_frontend

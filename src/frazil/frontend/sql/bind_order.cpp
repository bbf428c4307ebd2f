// ORDER BY, LIMIT and FETCH.
#include "frazil/frontend/sql/binder.h"
#include "frazil/frontend/sql/functions/expansions.h"
#include "frazil/frontend/sql/trees.h"

namespace frazil::sql_frontend {

// As in ORDER BY 2.
std::optional<size_t> Binder::item_at_position(const Expression& key, const Block& block) {
  if (key.kind != Expression::Kind::Literal) return std::nullopt;
  const Scalar number = Scalar::at(key.value->options.get<Column>("value"), 0);
  if (!number.type().is_integer()) return std::nullopt;
  if (number.as_double() < 1 || number.as_double() > static_cast<double>(block.items.size()))
    fail_at(key.span, "this position is not among the {} items of the select list",
            block.items.size());
  return number.as_int() - 1;
}

// Here, unlike elsewhere, a bare name means an item of the select list before it means a column.
BoundPtr Binder::bind_output_key(const Expression& key, Block& block, Clause& clause) {
  std::optional<size_t> item = item_at_position(key, block);
  if (key.kind == Expression::Kind::Name && key.path.size() == 1) {
    std::vector<std::string> names;
    std::vector<size_t> positions;
    for (size_t i = 0; i < block.items.size(); ++i) {
      const Expression::Kind kind = block.items[i].value->kind;
      if (!block.items[i].alias && kind != Expression::Kind::Name &&
          kind != Expression::Kind::Column)
        continue;
      names.push_back(block.bind_item(i, clause).name);
      positions.push_back(i);
    }
    if (const auto found = find_name(names, {key.path[0], key.span})) item = positions[*found];
    // The name that an expression gets by default, such as `len`, serves if no column does.
    for (size_t i = 0; !item && i < block.items.size(); ++i) {
      if (block.bind_item(i, clause).name == key.path[0] && !block.can_read(key)) item = i;
    }
  }
  for (size_t i = 0; !item && i < block.items.size(); ++i) {
    if (block.is_same(*block.items[i].value, key)) item = i;
  }
  return (item ? block.bind_item(*item, clause) : block.bind(key, clause)).value;
}

Binder::Ordering Binder::bind_ordering(const Query& query, Block& block, Clause& clause) {
  Ordering ordering;
  for (const OrderItem& item : query.order_by) {
    if (item.key) ordering.keys.push_back(bind_output_key(*item.key, block, clause));
    for (size_t i = 0; !item.key && i < block.items.size(); ++i)
      ordering.keys.push_back(block.bind_item(i, clause).value);
    ordering.orders.resize(ordering.keys.size(), item.order);
  }
  return ordering;
}

// WITH TIES keeps the rows whose rank is within the limit.
void Binder::keep_ties(const Query& query, Node*& tree, const Sort& sort, int64_t rows) {
  if (sort.keys.empty()) fail_at(query.limit->span, "WITH TIES needs ORDER BY");
  const auto window = std::make_shared<WindowSpec>();
  std::vector<NamedColumn> keys;
  for (size_t i = 0; i < sort.keys.size(); ++i) {
    keys.push_back({"", "", sort.keys[i]});
    window->order_by.push_back({column_at(i, query.span), sort.orders[i]});
  }
  Clause clause{"FETCH", /*is_after_grouping=*/false, /*allows_windows=*/true};
  const Expression rank{
      .kind = Expression::Kind::Call, .span = query.span, .name = "rank", .window = window};
  const BoundPtr test =
      bind_call("le", {Block(*this, nullptr, keys).bind(rank, clause).value, bound_literal(rows)});
  clause.filter(plan_, tree, {&test, 1});
}

// A LIMIT or OFFSET that is not a constant becomes a filter on the rows' numbers.
void Binder::limit_by_values(const Query& query, Node*& tree, Block* outer) {
  if (query.with_ties)
    fail_at<NotImplementedError>(query.limit->span, "WITH TIES takes a constant");
  Block block(*this, outer, {});
  Clause clause{"LIMIT"};
  const auto count_of = [&](const ExpressionPtr& count, int64_t fallback) {
    if (!count) return bound_literal(fallback);
    const Named given{cast_to(block.bind(*count, clause).value, Int64), ""};
    const ExprPtr checked = formula(
        "CASE WHEN a < 0 THEN error(c) ELSE coalesce(a, b) END",
        {make_argument(0), fallback, "LIMIT and OFFSET take integers that are not negative"});
    return bind_over(checked, {&given, 1}).value;
  };
  BoundPtr number =
      bind_call("cum_count", {plan_.column(define(plan_, tree, bound_literal(true), "row"))});
  make_elementwise(plan_, tree, {&number, 1});
  number = bind_call("sub", {cast_to(number, Int64), count_of(query.offset, 0)});
  const std::array tests{bind_call("gt", {number, bound_literal(int64_t{0})}),
                         bind_call("le", {number, count_of(query.limit, INT64_MAX)})};
  clause.filter(plan_, tree, tests);
}

void Binder::order_and_limit(const Query& query, BoundTable& result, Sort sort, Block* outer) {
  const auto varies = [](const ExpressionPtr& count) {
    return count && find_part(*count, [](const Expression& part) {
                      return part.query || part.kind == Expression::Kind::Name;
                    }) != nullptr;
  };
  const bool has_constants = !varies(query.limit) && !varies(query.offset);
  const int64_t offset = has_constants ? row_count(query.offset, "OFFSET").value_or(0) : 0;
  int64_t limit = has_constants ? row_count(query.limit, "LIMIT").value_or(INT64_MAX) : INT64_MAX;
  if (limit > 0 && limit < INT64_MAX && query.with_ties) {
    keep_ties(query, result.node, sort, std::min(offset, INT64_MAX - limit) + limit);
    limit = INT64_MAX;
  }
  const bool is_sliced = limit < INT64_MAX || offset > 0;
  if (!sort.keys.empty()) {
    // Which of the tied rows a limit keeps must not vary. Where the order of the input is open, it
    // is far cheaper to break ties by the other columns than to make every join and group fix an
    // order.
    sort.breaks_all_ties = result.is_unordered && is_sliced;
    for (const NamedColumn& column : result.columns) {
      if (!sort.breaks_all_ties || std::ranges::count(sort.keys, column.id) > 0) continue;
      sort.keys.push_back(column.id);
      sort.orders.push_back({.nulls_last = true});
    }
    result.is_unordered = result.is_unordered && !sort.breaks_all_ties;
    extend(plan_, result.node, std::move(sort));
  }
  if (!has_constants) limit_by_values(query, result.node, outer);
  if (is_sliced) extend(plan_, result.node, Slice{offset, static_cast<size_t>(limit)});
}

}  // namespace frazil::sql_frontend

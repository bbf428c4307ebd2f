// Expands * and COLUMNS(...) in a select list.
#include "frazil/frontend/sql/binder.h"
#include "frazil/text/regex.h"

namespace frazil::sql_frontend {
namespace {

using Kind = Expression::Kind;

// What a star stands for, and under which names.
struct Candidates {
  std::vector<NamedColumn> columns;
  std::vector<SelectItem> items;

  void add(NamedColumn column, ExpressionPtr value) {
    column.needs_qualifier = false;
    items.push_back({std::move(value), {}, column.table});
    columns.push_back(std::move(column));
  }

  // Where joined tables share a name, a bare one means the first.
  size_t position_of(const Expression& name) const {
    if (name.kind != Kind::Name) fail_at(name.span, "a column's name is needed here");
    if (name.path.size() > 1)
      return require_column(columns, name.path[0], {name.path[1], name.span});
    return position_of({name.path[0], name.span});
  }
  size_t position_of(const Identifier& name) const {
    const auto exact = std::ranges::find(columns, name.name, &NamedColumn::name);
    return exact != columns.end() ? exact - columns.begin() : require_column(columns, "", name);
  }
};

ExpressionPtr field_of(const ExpressionPtr& value, const std::string& name) {
  return call_at(value->span, ".", {value}, {{"names", name}});
}

// t.* is the columns of a table, or else the fields of a struct.
Candidates candidates_of(const Expression& star, const Plan& plan,
                         std::span<const NamedColumn> columns) {
  Candidates found;
  for (const bool is_exact : {true, false}) {
    for (size_t i = 0; star.path.size() <= 1 && i < columns.size(); ++i) {
      const NamedColumn& column = columns[i];
      if (star.path.empty() ? !column.needs_qualifier
          : is_exact        ? column.table == star.path[0]
                            : equal_but_for_case(column.table, star.path[0]))
        found.add(column, column_at(i, star.span));
    }
    if (star.path.empty() || !found.items.empty()) return found;
  }
  std::span<const std::string> path = star.path;
  std::optional<size_t> position =
      path.size() > 1 ? find_column(columns, path[0], {path[1], star.span}) : std::nullopt;
  path = path.subspan(position ? 2 : 1);
  if (!position) position = find_column(columns, "", {star.path[0], star.span});
  if (!position)
    fail_at<SQLInterfaceError>(star.span, "no table or struct column named '{}' found",
                               star.path[0]);
  ExpressionPtr value = column_at(*position, star.span);
  DataType type = plan.field(columns[*position].id).type;
  const auto fields_of = [&](const DataType& whole) {
    if (whole.id() != TypeId::Struct)
      fail_at<SQLInterfaceError>(star.span, "only a struct has fields for .*");
    return Schema({whole.fields().begin(), whole.fields().end()});
  };
  for (const std::string& name : path) {
    const Schema fields = fields_of(type);
    type = fields[fields.index_of(name)].type;
    value = field_of(value, name);
  }
  for (const Field& field : fields_of(type))
    found.add({"", field.name, 0}, field_of(value, field.name));
  return found;
}

std::vector<SelectItem> expand_star(const Expression& star, const Plan& plan,
                                    std::span<const NamedColumn> columns) {
  Candidates all = candidates_of(star, plan, columns);
  const StarFilter& filter = *star.star;
  std::vector<bool> is_kept(all.items.size(), filter.listed.empty());
  for (const Identifier& name : filter.listed) is_kept[all.position_of(name)] = true;
  if (filter.pattern) {
    const Regex pattern(*filter.pattern);
    for (size_t i = 0; i < is_kept.size(); ++i) is_kept[i] = pattern.contains(all.columns[i].name);
  }
  for (const ExpressionPtr& name : filter.excluded) is_kept[all.position_of(*name)] = false;
  std::vector<bool> is_replaced(is_kept.size());
  for (const Aliased& change : filter.replaced) {
    const size_t position = all.position_of(*change.alias);
    if (is_replaced[position]) fail_at(change.alias->span, "this column is replaced twice");
    is_replaced[position] = true;
    all.items[position] = {change.value, all.columns[position].name};
  }
  for (const Aliased& change : filter.renamed)
    all.items[all.position_of(*change.value)].alias = change.alias->name;
  std::vector<SelectItem> items;
  for (size_t i = 0; i < is_kept.size(); ++i) {
    if (is_kept[i]) items.push_back(std::move(all.items[i]));
  }
  return items;
}

// unnest(s) of a struct column is s.*.
std::optional<Expression> fields_unnested_by(const Expression& call, const Plan& plan,
                                             std::span<const NamedColumn> columns) {
  if (call.kind != Kind::Call || call.name != "unnest" || call.arguments.size() != 1)
    return std::nullopt;
  const Expression& name = *call.arguments[0];
  if (name.kind != Kind::Name || name.path.size() > 2) return std::nullopt;
  const auto position = find_column(columns, name.path.size() == 2 ? name.path[0] : "",
                                    {name.path.back(), name.span});
  if (!position || plan.field(columns[*position].id).type.id() != TypeId::Struct)
    return std::nullopt;
  return Expression{.kind = Kind::Star,
                    .span = name.span,
                    .path = name.path,
                    .star = std::make_shared<StarFilter>()};
}

bool is_columns_call(const Expression& expression) {
  return expression.kind == Kind::Star && expression.name == "columns";
}

// A copy in which `column` takes the place of each COLUMNS(...) that is written as `star` is.
ExpressionPtr with_column(const ExpressionPtr& expression, const Expression& star,
                          const ExpressionPtr& column) {
  if (is_columns_call(*expression)) {
    if (expression->span.view() != star.span.view())
      fail_at(expression->span, "all uses of COLUMNS in one expression must be the same");
    return column;
  }
  const auto copy = std::make_shared<Expression>(*expression);
  const auto replace = [&](ExpressionPtr& part) {
    if (part) part = with_column(part, star, column);
  };
  for (ExpressionPtr& argument : copy->arguments) replace(argument);
  replace(copy->filter);
  for (OrderItem& item : copy->order_by) replace(item.key);
  replace(copy->limit);
  if (copy->window) {
    const auto window = std::make_shared<WindowSpec>(*copy->window);
    for (ExpressionPtr& key : window->partition_by) replace(key);
    for (OrderItem& item : window->order_by) replace(item.key);
    if (window->frame) {
      replace(window->frame->start.offset);
      replace(window->frame->end.offset);
    }
    copy->window = window;
  }
  return copy;
}

}  // namespace

ExpressionPtr column_at(size_t position, const Span& span) {
  return std::make_shared<Expression>(
      Expression{.kind = Kind::Column, .span = span, .position = position});
}

std::vector<SelectItem> expand_stars(std::span<const Aliased> items, const Plan& plan,
                                     std::span<const NamedColumn> columns) {
  std::vector<SelectItem> expanded;
  for (const auto& [value, alias] : items) {
    const std::optional<std::string> name = alias ? std::optional(alias->name) : std::nullopt;
    if (const std::optional<Expression> fields = fields_unnested_by(*value, plan, columns)) {
      std::ranges::move(expand_star(*fields, plan, columns), std::back_inserter(expanded));
      continue;
    }
    const Expression* star =
        value->kind == Kind::Star ? value.get() : find_part(*value, is_columns_call);
    if (star == nullptr) {
      expanded.push_back({value, name});
      continue;
    }
    for (SelectItem& item :
         pointing_errors_to(star->span, [&] { return expand_star(*star, plan, columns); })) {
      if (star != value.get()) item.value = with_column(value, *star, item.value);
      // Each result is named after its column, wherever that stands in the expression.
      if (const Expression* column =
              find_part(*item.value, [](const auto& part) { return part.kind == Kind::Column; });
          star != value.get() && !item.alias && column != nullptr &&
          column->position < columns.size())
        item.alias = columns[column->position].name;
      if (name) item.alias = name;
      expanded.push_back(std::move(item));
    }
  }
  return expanded;
}

}  // namespace frazil::sql_frontend

// How a block resolves names.
#include "frazil/frontend/sql/binder.h"
#include "frazil/frontend/sql/block.h"

namespace frazil::sql_frontend {
namespace {

using Kind = Expression::Kind;

bool is_reference(const Expression& expression) {
  return expression.kind == Kind::Name || expression.kind == Kind::Column;
}

bool has_same_order(const OrderItem& left, const OrderItem& right) {
  return left.order.descending == right.order.descending &&
         left.order.nulls_last == right.order.nulls_last;
}

}  // namespace

// `a.b` is column b of table a if there is one, and else field b of column a.
std::optional<Block::Reference> Block::find_own_column(const Expression& name) {
  const std::span<const std::string> path = name.path;
  for (size_t qualifiers = std::min<size_t>(path.size() - 1, 1);; --qualifiers) {
    const std::string& table = qualifiers == 1 ? path[0] : std::string();
    if (const auto position = find_column(columns, table, {path[qualifiers], name.span}))
      return Reference{this, &columns[*position], 0, path.subspan(qualifiers + 1)};
    if (qualifiers == 0) return std::nullopt;
  }
}

std::optional<size_t> Block::find_alias(const Identifier& name) const {
  for (const bool is_exact : {true, false}) {
    for (size_t i = 0; i < items.size(); ++i) {
      const std::optional<std::string>& alias = items[i].alias;
      if (alias && (is_exact ? *alias == name.name : equal_but_for_case(*alias, name.name)) &&
          std::ranges::count(items_underway_, i) == 0)
        return i;
    }
  }
  return std::nullopt;
}

std::optional<Block::Reference> Block::find(const Expression& name) {
  if (name.kind == Kind::Column && name.position >= columns.size())
    fail_at(name.span, "the tables of FROM have only {} columns", columns.size());
  if (name.kind == Kind::Column) return Reference{this, &columns[name.position], 0, {}};
  for (Block* block = this; block != nullptr; block = block->outer_) {
    if (auto found = block->find_own_column(name)) return found;
  }
  for (Block* block = this; block != nullptr; block = block->outer_) {
    if (const auto item = block->find_alias({name.path[0], name.span}))
      return Reference{block, nullptr, *item, std::span(name.path).subspan(1)};
  }
  return std::nullopt;
}

void Block::fail_not_found(const Expression& name) const {
  std::vector<NamedColumn> visible;
  for (const Block* block = this; block != nullptr; block = block->outer_)
    visible.insert(visible.end(), block->columns.begin(), block->columns.end());
  if (name.path.size() == 1) fail_no_column(visible, {name.path[0], name.span});
  std::vector<std::string> tables;
  std::vector<std::string> own;
  for (const NamedColumn& column : visible) {
    if (std::ranges::count(tables, column.table) == 0) tables.push_back(column.table);
    if (equal_but_for_case(column.table, name.path[0])) own.push_back(column.name);
  }
  if (own.empty()) {
    fail_unknown<SQLInterfaceError>(
        name.span, fmt::format("no table or struct column named '{}' found", name.path[0]),
        name.path[0], tables);
  }
  fail_unknown<SQLInterfaceError>(
      name.span,
      fmt::format("no column named '{}' found in table '{}'", name.path[1], name.path[0]),
      name.path[1], own);
}

std::optional<size_t> Block::aliased_item(const Expression& expression) {
  if (expression.kind != Kind::Name || expression.path.size() != 1) return std::nullopt;
  const std::optional<Reference> found = find(expression);
  return found && found->block == this && found->column == nullptr ? std::optional(found->item)
                                                                   : std::nullopt;
}

const Grouping::Key* Block::key_for(const NamedColumn& column) const {
  const auto key = std::ranges::find_if(grouping.keys, [&](const Grouping::Key& one) {
    return one.value->is_column() && one.value->column == column.id;
  });
  return key != grouping.keys.end() ? &*key : nullptr;
}

bool Block::has_groups() const { return !grouping.keys.empty() || !grouping.aggregates.empty(); }

bool Block::can_read(const Expression& name) {
  const std::optional<Reference> found = find(name);
  return found && (found->block != this || found->column == nullptr || !has_groups() ||
                   key_for(*found->column) != nullptr);
}

Named Block::read_column(const NamedColumn& column, const Expression& name) {
  ColumnId id = column.id;
  // The block that a lateral subquery reads is in no clause.
  if (clause_ != nullptr && clause_->is_after_grouping) {
    const bool is_bare = name.kind == Kind::Name && name.path.size() == 1;
    if (const Grouping::Key* key = key_for(column)) {
      id = key->result;
    } else if (const auto item =
                   is_bare && has_groups() ? find_alias({column.name, name.span}) : std::nullopt) {
      // In `sum(x) AS x ... HAVING x > 1` the column is out of reach, so the alias is meant.
      return bind_item(*item, *clause_);
    } else if (!ungrouped_) {
      ungrouped_ = {column.name, name.span};
    }
  }
  return {bound_column(id, {column.name, plan_.field(id).type}), column.name, column.name};
}

// A table's name is its row as a struct; or its one value, if it is a function such as `range`.
std::optional<Named> Block::bind_whole_row(const Expression& name) {
  for (Block* block = this; block != nullptr && name.path.size() == 1; block = block->outer_) {
    std::vector<Named> values;
    std::vector<ExprPtr> fields;
    std::vector<std::string> names;
    for (const NamedColumn& column : block->columns) {
      if (!equal_but_for_case(column.table, name.path[0])) continue;
      fields.push_back(make_argument(values.size()));
      values.push_back(block->read_column(column, name));
      names.push_back(column.name);
    }
    if (values.empty()) continue;
    const bool is_function = names.size() == 1 && (names[0] == "unnest" || names[0] == "range" ||
                                                   names[0] == "generate_series");
    Named row = is_function
                    ? values[0]
                    : bind_over(sql_call("struct_pack", fields, {{"names", names}}), values);
    row.name = name.path[0];
    return row;
  }
  return std::nullopt;
}

Named Block::bind_name(const Expression& name) {
  const std::optional<Reference> found = find(name);
  if (!found) {
    if (std::optional<Named> row = bind_whole_row(name)) return *std::move(row);
    fail_not_found(name);
  }
  Block& block = *found->block;
  Named value = found->column != nullptr ? block.read_column(*found->column, name)
                                         : block.bind_item(found->item, *block.clause_);
  for (const std::string& field : found->fields) {
    value = bind_over(sql_call(".", {make_argument(0)}, {{"names", field}, {"output_name", field}}),
                      {&value, 1});
  }
  return value;
}

// An aggregate belongs to the innermost block whose columns it reads.
Block& Block::owner_of(const Expression& aggregate) {
  std::vector<const Block*> read;
  find_part(aggregate, [&](const Expression& part) {
    const std::optional<Reference> found = is_reference(part) ? find(part) : std::nullopt;
    if (found || part.query) read.push_back(found ? found->block : this);
    return false;
  });
  for (Block* block = this; block != nullptr; block = block->outer_) {
    if (std::ranges::count(read, block) > 0) return *block;
  }
  return *this;
}

bool Block::reads_other_rows(const Expression& expression) {
  const Binder::Descent descent(binder_, expression.span);
  return find_part(expression, [&](const Expression& part) {
           if (part.window || is_aggregate(part) ||
               (part.kind == Kind::Call && part.name == "grouping"))
             return true;
           const std::optional<size_t> item = aliased_item(part);
           if (!item) return false;
           if (!items_reading_other_rows_.contains(*item)) {
             items_underway_.push_back(*item);
             const bool reads = reads_other_rows(*items[*item].value);
             items_underway_.pop_back();
             items_reading_other_rows_[*item] = reads;
           }
           return items_reading_other_rows_[*item];
         }) != nullptr;
}

bool Block::is_same(const Expression& left, const Expression& right) {
  if (&left == &right) return true;
  if (is_reference(left) && is_reference(right)) {
    const std::optional<Reference> first = find(left);
    const std::optional<Reference> second = find(right);
    // Names that are no columns may be a lambda's parameters.
    if (!first && !second) return left.path == right.path;
    if (!first || !second || first->block != second->block ||
        !std::ranges::equal(first->fields, second->fields, equal_but_for_case))
      return false;
    return first->column != nullptr && second->column != nullptr
               ? first->column->id == second->column->id
               : first->column == second->column && first->item == second->item;
  }
  if (left.kind != right.kind || left.name != right.name) return false;
  if (left.query || left.window || right.window) return left.span.view() == right.span.view();
  if (left.value) return same_expression(left.value, right.value);
  return left.options == right.options && left.path == right.path &&
         left.is_distinct == right.is_distinct && left.ignores_nulls == right.ignores_nulls &&
         left.arguments.size() == right.arguments.size() && !left.filter == !right.filter &&
         std::ranges::equal(left.order_by, right.order_by, has_same_order) &&
         std::ranges::equal(
             parts_of(left), parts_of(right),
             [&](const auto& one, const auto& other) { return is_same(*one, *other); });
}

}  // namespace frazil::sql_frontend

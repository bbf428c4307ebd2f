// Steps that choose, make or rename columns.
#include <unordered_set>

#include "frazil/base/check.h"
#include "frazil/frontend/frame/lowering.h"
#include "frazil/frontend/frame/resolver.h"
#include "frazil/syntax/selector.h"

namespace frazil {
namespace {

bool any_has_length(std::span<const BoundPtr> values, ResultLength length) {
  return std::ranges::any_of(values,
                             [&](const BoundPtr& value) { return value->length == length; });
}

// As in Polars, a lazy query repeats a Series of one value, and an eager one takes it for a column.
void repeat_single_values(std::span<BoundPtr> values, const DeclaredOptions& options) {
  for (BoundPtr& value : values) {
    const BoundPtr repeated = with_single_values_as_literals(value);
    if (repeated->length != ResultLength::One || !options.has("eager")) value = repeated;
  }
}

Relation resolve_select(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  Relation& relation = inputs[0];
  const std::vector<Named> named = bind_expressions(options.list<ExprPtr>("exprs"), relation.scope);
  if (named.empty()) return scan_relation(plan, Table());
  std::vector<BoundPtr> values = values_of(named);
  repeat_single_values(values, options);
  if (values.size() == 1) values[0] = rearrange_rows(plan, relation, values[0]);
  if (any_has_length(values, ResultLength::Changed)) {
    WholeColumns select;
    for (size_t i = 0; i < values.size(); ++i) {
      const ColumnId id = plan.add_column({named[i].name, values[i]->type});
      select.definitions.push_back({id, std::exchange(values[i], plan.column(id))});
    }
    extend(plan, relation, std::move(select));
  } else if (any_has_length(values, ResultLength::Same)) {
    make_elementwise(plan, relation, values);
  } else if (std::ranges::all_of(values, &Bound::elementwise)) {
    relation = scan_relation(plan, Table({}, {}, 1));
  } else {
    aggregate(plan, relation, {}, values);
  }
  Scope scope;
  for (size_t i = 0; i < values.size(); ++i) {
    scope.add({named[i].name, values[i]->type}, define(plan, relation, values[i], named[i].name));
  }
  return {relation.node, std::move(scope)};
}

Relation resolve_with_columns(Plan& plan, std::span<Relation> inputs,
                              const DeclaredOptions& options) {
  Relation& relation = inputs[0];
  const std::vector<Named> named = bind_expressions(options.list<ExprPtr>("exprs"), relation.scope);
  std::vector<BoundPtr> values = values_of(named);
  if (is_shapeless(relation) && any_has_length(values, ResultLength::Changed)) {
    return resolve_select(plan, inputs, options);
  }
  repeat_single_values(values, options);
  make_elementwise(plan, relation, values);
  std::unordered_set<std::string_view> names;
  for (size_t i = 0; i < values.size(); ++i) {
    const std::string& name = named[i].name;
    if (!names.insert(name).second) {
      fail<DuplicateError>("with_columns has two expressions named '{}'; give one an alias", name);
    }
    const ColumnId id = define(plan, relation, values[i], name);
    if (const auto position = relation.scope.schema.find(name)) {
      relation.scope.schema.set_type(*position, values[i]->type);
      relation.scope.ids[*position] = id;
    } else {
      relation.scope.add({name, values[i]->type}, id);
    }
  }
  return std::move(relation);
}

Relation resolve_drop(Plan& /*plan*/, std::span<Relation> inputs, const DeclaredOptions& options) {
  const Scope& input = inputs[0].scope;
  std::vector<bool> dropped(input.ids.size());
  for (const ExprPtr& columns : options.list<ExprPtr>("exprs")) {
    for (const size_t position :
         select_columns(columns, input.schema, {}, options.get<bool>("strict"))) {
      dropped[position] = true;
    }
  }
  Relation relation{inputs[0].node, {}};
  for (size_t i = 0; i < dropped.size(); ++i) {
    if (!dropped[i]) relation.scope.add(input.schema[i], input.ids[i]);
  }
  return relation;
}

Relation resolve_rename(Plan& /*plan*/, std::span<Relation> inputs,
                        const DeclaredOptions& options) {
  Relation& relation = inputs[0];
  const auto old_names = options.list<std::string>("old");
  const auto new_names = options.list<std::string>("new");
  if (old_names.size() != new_names.size()) {
    fail<ArgumentError>("cannot give {} columns {} names", old_names.size(), new_names.size());
  }
  std::vector<Field> fields(relation.scope.schema.begin(), relation.scope.schema.end());
  for (size_t i = 0; i < old_names.size(); ++i) {
    if (options.get<bool>("strict") || relation.scope.schema.find(old_names[i])) {
      fields[relation.scope.schema.index_of(old_names[i])].name = new_names[i];
    }
  }
  relation.scope.schema = Schema(std::move(fields));
  return std::move(relation);
}

Relation resolve_row_index(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  Relation& relation = inputs[0];
  const Field field{options.get<std::string>("name"), UInt32};
  const ColumnId id = plan.add_column(field);
  extend(plan, relation, RowIndex{id, static_cast<uint32_t>(options.get<int64_t>("offset"))});
  Scope scope;
  scope.add(field, id);
  for (size_t i = 0; i < relation.scope.ids.size(); ++i) {
    scope.add(relation.scope.schema[i], relation.scope.ids[i]);
  }
  return {relation.node, std::move(scope)};
}

const StepFamily kSteps{
    {"select", resolve_select, {expressions("exprs"), {"eager", OptionKind::Flag}}},
    {"with_columns", resolve_with_columns, {expressions("exprs"), {"eager", OptionKind::Flag}}},
    {"drop", resolve_drop, {expressions("exprs"), {"strict", true}}},
    {"rename",
     resolve_rename,
     {{"old", OptionKind::Texts}, {"new", OptionKind::Texts}, {"strict", true}}},
    {"with_row_index", resolve_row_index, {{"name", "index"}, {"offset", 0}}}};

}  // namespace
}  // namespace frazil

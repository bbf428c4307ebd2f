#include "frazil/plan/plan.h"

#include "frazil/base/error_context.h"
#include "frazil/base/row_range.h"
#include "frazil/column/type_parts.h"

namespace frazil {

size_t Scan::source_of(ColumnId id) const {
  return std::ranges::find(columns, id, &Read::id)->source;
}

ColumnMap Scan::sources() const {
  ColumnMap all;
  for (const Read& read : columns) all[read.id] = static_cast<ColumnId>(read.source);
  return all;
}

const BoundPtr& Compute::value_of(ColumnId id) const {
  return std::ranges::find(definitions, id, &Definition::id)->value;
}

std::pair<size_t, size_t> Slice::within(size_t rows) const {
  const RowRange range =
      resolve_slice(offset, length >= INT64_MAX ? std::nullopt : std::optional(length), rows);
  return {range.offset, range.count};
}

std::vector<ColumnId> Aggregate::columns() const {
  std::vector<ColumnId> ids = keys;
  for (const Definition& definition : definitions) ids.push_back(definition.id);
  return ids;
}

bool Aggregate::is_streaming() const {
  return std::ranges::all_of(definitions, [](const Definition& definition) {
    const Bound& call = *definition.value;
    const auto is_per_row = [](const BoundPtr& value) {
      return value->length == ResultLength::Same;
    };
    return call.as<Reduction>() != nullptr &&
           std::ranges::all_of(call.arguments, &Bound::elementwise) &&
           (call.arguments.empty() || std::ranges::any_of(call.arguments, is_per_row));
  });
}

std::vector<Definition>* Node::definitions() {
  return std::visit(
      [](auto& kind) -> std::vector<Definition>* {
        if constexpr (requires { kind.definitions; }) return &kind.definitions;
        return nullptr;
      },
      operation);
}

bool Node::reads_order() {
  if (const auto* own = definitions())
    return std::ranges::any_of(*own, &Bound::reads_order, &Definition::value);
  if (const auto* sort = as<Sort>()) return sort->limit != SIZE_MAX;
  return as<Slice>() != nullptr || as<RowIndex>() != nullptr || as<RowOrder>() != nullptr ||
         as<Zip>() != nullptr || as<CheckOrder>() != nullptr || as<AsOfJoin>() != nullptr;
}

Node* Plan::add(Node::Operation operation, std::vector<Node*> inputs) {
  nodes_.push_back(std::make_unique<Node>(Node{std::move(operation), std::move(inputs)}));
  nodes_.back()->location = StepLocation::current();
  return nodes_.back().get();
}

SharedPlan* Plan::share(Node* tree, const SharedPlan* before) {
  const size_t own = before != nullptr ? before->number : shared_.size();
  shared_.emplace(shared_.begin() + static_cast<ptrdiff_t>(own), new SharedPlan{tree, own});
  for (size_t number = own; number < shared_.size(); ++number) shared_[number]->number = number;
  return shared_[own].get();
}

void Plan::drop_empty_shared_plans() {
  std::erase_if(shared_, [](const auto& shared) { return shared->root == nullptr; });
  for (size_t number = 0; number < shared_.size(); ++number) shared_[number]->number = number;
}

ColumnId Plan::add_column(Field field) {
  fields_.push_back(std::move(field));
  return static_cast<ColumnId>(fields_.size() - 1);
}

std::vector<DataType> Plan::types(std::span<const ColumnId> ids) const {
  std::vector<DataType> types;
  types.reserve(ids.size());
  for (const ColumnId id : ids) types.push_back(fields_[id].type);
  return types;
}

std::vector<Node**> Plan::trees() {
  std::vector<Node**> roots{&root};
  for (size_t i = shared_.size(); i-- > 0;) roots.push_back(&shared_[i]->root);
  return roots;
}

std::vector<const Node*> Plan::roots() const {
  std::vector<const Node*> all{root};
  for (size_t i = shared_.size(); i-- > 0;) all.push_back(shared_[i]->root);
  return all;
}

std::vector<const Node*> nodes_of(const Node& root, size_t (*input_count)(const Node&)) {
  std::vector<const Node*> nodes;
  for (std::vector<const Node*> pending{&root}; !pending.empty();) {
    nodes.push_back(pending.back());
    pending.pop_back();
    const Node& node = *nodes.back();
    for (size_t i = input_count != nullptr ? input_count(node) : node.inputs.size(); i-- > 0;)
      pending.push_back(node.inputs[i]);
  }
  return nodes;
}

std::vector<Node**> top_down(Node*& root) {
  std::vector<Node**> places;
  std::vector<Node**> pending{&root};
  while (!pending.empty()) {
    places.push_back(pending.back());
    pending.pop_back();
    std::vector<Node*>& inputs = (*places.back())->inputs;
    for (size_t i = inputs.size(); i-- > 0;) pending.push_back(&inputs[i]);
  }
  return places;
}

std::vector<BoundPtr> values_of(std::span<const Definition> definitions) {
  std::vector<BoundPtr> values;
  values.reserve(definitions.size());
  for (const Definition& definition : definitions) values.push_back(definition.value);
  return values;
}

bool has_distinct_equals(const DataType& type) { return has_part(type, &DataType::is_float); }

bool is_unique_on(const Node* node, std::span<const ColumnId> keys) {
  while (node->as<Filter>() != nullptr || node->as<Compute>() != nullptr ||
         node->as<Sort>() != nullptr) {
    node = node->inputs[0];
  }
  const auto* aggregate = node->as<Aggregate>();
  return aggregate != nullptr && std::ranges::all_of(aggregate->keys, [&](ColumnId key) {
           return std::ranges::find(keys, key) != keys.end();
         });
}

}  // namespace frazil

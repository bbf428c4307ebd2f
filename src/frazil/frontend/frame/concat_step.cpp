// Stacking relations, and putting them side by side.
#include "frazil/base/check.h"
#include "frazil/frontend/frame/lowering.h"
#include "frazil/frontend/frame/resolver.h"
#include "frazil/function/exact_cast.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

struct Stacking {
  bool by_name;
  bool relaxed;
};

DataType united_type(const Field& held, const DataType& next, size_t relation, Stacking stacking) {
  if (held.type == next) return next;
  if (!stacking.relaxed && differs_only_by_nulls(next, held.type)) return held.type;
  const auto common = supertype(held.type, next);
  if (stacking.relaxed && common) return *common;
  const char* relaxed = stacking.by_name ? "diagonal_relaxed" : "vertical_relaxed";
  fail<SchemaError>(
      "cannot concatenate column '{}': it is {} in frame {}, but {} before that; {}", held.name,
      next.to_string(), relation + 1, held.type.to_string(),
      common ? fmt::format("use how=\"{}\" to cast both to {}", relaxed, common->to_string())
             : "cast them to one type first");
}

void check_same_names(const Schema& first, const Schema& next, size_t relation) {
  if (first.size() != next.size()) {
    fail<ShapeError>(
        "cannot concatenate: frame {} has {} columns, but the first has {}; use how=\"diagonal\" "
        "to unite columns by name",
        relation + 1, next.size(), first.size());
  }
  for (size_t i = 0; i < first.size(); ++i) {
    if (first[i].name == next[i].name) continue;
    fail<ShapeError>(
        "cannot concatenate: frame {} has column '{}' where the first has '{}'; use "
        "how=\"diagonal\" to unite columns by name",
        relation + 1, next[i].name, first[i].name);
  }
}

Schema united_schema(std::span<const Relation> inputs, Stacking stacking) {
  Schema united;
  for (size_t relation = 0; relation < inputs.size(); ++relation) {
    const Schema& schema = inputs[relation].scope.schema;
    // A relation without columns can be stacked with any other.
    if (!stacking.by_name && !united.empty() && !schema.empty()) {
      check_same_names(united, schema, relation);
    }
    for (const Field& field : schema) {
      if (const auto position = united.find(field.name)) {
        united.set_type(*position, united_type(united[*position], field.type, relation, stacking));
      } else {
        united.add(field);
      }
    }
  }
  return united;
}

BoundPtr widened(const BoundPtr& column, const DataType& type) {
  return may_round(column->type, type) ? bind_call("exact_cast", {column}, {{"dtype", type}})
                                       : cast_to(column, type);
}

Relation stack(Plan& plan, std::span<Relation> inputs, Stacking stacking) {
  Relation result{nullptr, {united_schema(inputs, stacking), {}}};
  for (const Field& field : result.scope.schema) result.scope.ids.push_back(plan.add_column(field));
  Union operation{result.scope.ids, {}};
  std::vector<Node*> nodes;
  for (Relation& input : inputs) {
    std::vector<ColumnId>& sources = operation.sources.emplace_back();
    sources.reserve(result.scope.ids.size());
    // One column of nulls stands for all missing ones of its type, which keeps the plan small.
    std::vector<std::pair<DataType, ColumnId>> nulls;
    for (const Field& field : result.scope.schema) {
      if (const auto position = input.scope.schema.find(field.name)) {
        const BoundPtr value = widened(input.scope.column(*position), field.type);
        sources.push_back(define(plan, input, value, field.name));
        continue;
      }
      auto known = std::ranges::find(nulls, field.type, &std::pair<DataType, ColumnId>::first);
      if (known == nulls.end()) {
        const BoundPtr null = bound_literal(Scalar::null(field.type));
        known = nulls.emplace(known, field.type, define(plan, input, null, field.name));
      }
      sources.push_back(known->second);
    }
    nodes.push_back(input.node);
  }
  result.node = plan.add(std::move(operation), std::move(nodes));
  return result;
}

Relation zip(Plan& plan, std::span<Relation> inputs, bool pads) {
  Relation result;
  std::vector<Node*> nodes;
  for (const Relation& input : inputs) {
    for (size_t i = 0; i < input.scope.ids.size(); ++i) {
      result.scope.add(input.scope.schema[i], input.scope.ids[i]);
    }
    if (!is_shapeless(input)) nodes.push_back(input.node);
  }
  if (nodes.empty()) return std::move(inputs[0]);
  result.node = nodes.size() == 1 ? nodes[0] : plan.add(Zip{pads}, std::move(nodes));
  return result;
}

Relation resolve_concat(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  const size_t how = options.choice("how");
  if (inputs.size() == 1) return std::move(inputs[0]);
  if (how >= 4) return zip(plan, inputs, /*pads=*/how == 5);
  return stack(plan, inputs, {.by_name = how >= 2, .relaxed = how % 2 == 1});
}

// Several queries as one. Its scope has their columns' ids, for the optimizer, but no names.
Relation resolve_results(Plan& plan, std::span<Relation> inputs,
                         const DeclaredOptions& /*options*/) {
  Results results;
  Relation all;
  std::vector<Node*> nodes;
  for (Relation& input : inputs) {
    nodes.push_back(input.node);
    all.scope.ids.insert(all.scope.ids.end(), input.scope.ids.begin(), input.scope.ids.end());
    results.scopes.push_back(std::move(input.scope));
  }
  all.node = plan.add(std::move(results), std::move(nodes));
  return all;
}

// "results" is only ever the root, where it stands for the several queries of run_queries().
const StepFamily kSteps{{"concat",
                         resolve_concat,
                         {one_of("how", {"vertical", "vertical_relaxed", "diagonal",
                                         "diagonal_relaxed", "horizontal", "horizontal_extend"})}},
                        {"results", resolve_results}};

}  // namespace
}  // namespace frazil

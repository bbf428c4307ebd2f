// Steps that keep, drop or move the rows of one relation.
#include "frazil/base/check.h"
#include "frazil/expr/expand.h"
#include "frazil/frontend/frame/lowering.h"
#include "frazil/frontend/frame/resolver.h"
#include "frazil/function/common_options.h"
#include "frazil/function/sort_flags.h"
#include "frazil/syntax/selector.h"

namespace frazil {
namespace {

BoundPtr bind_predicate(const ExprPtr& written, const Scope& scope) {
  const std::vector<Named> bound = bind_expressions({&written, 1}, scope);
  if (bound.size() != 1) {
    fail<ComputeError>(
        "the predicate {} expanded to {} expressions: a filter needs one, which `all_horizontal` "
        "or `any_horizontal` makes of several",
        to_string(written), bound.size());
  }
  const Named& named = bound[0];
  if (named.value->type != Boolean && !named.value->type.is_null()) {
    fail<InvalidOperationError>("a filter's predicate must be Boolean, but '{}' is {}", named.name,
                                named.value->type.to_string());
  }
  const BoundPtr test = with_single_values_as_literals(cast_to(named.value, Boolean));
  if (test->length != ResultLength::Changed || test->kind == Bound::Kind::Series) return test;
  // As in Polars, a mask of one row decides for all.
  return bind_call("and", {test, bind_call("repeat", {bound_literal(true), bind_call("len", {})})});
}

Relation resolve_filter(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  Relation& relation = inputs[0];
  std::vector<BoundPtr> predicates;
  for (const ExprPtr& written : options.list<ExprPtr>("exprs"))
    predicates.push_back(bind_predicate(written, relation.scope));
  make_elementwise(plan, relation, predicates);
  if (relation.node->as<Filter>() == nullptr) extend(plan, relation, Filter{});
  for (const BoundPtr& predicate : predicates) {
    std::ranges::copy(split_chain(predicate, FunctionId::And),
                      std::back_inserter(relation.node->as<Filter>()->predicates));
  }
  return std::move(relation);
}

Relation resolve_slice(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  const auto length = options.get_or<int64_t>("length", INT64_MAX);
  if (length < 0) fail<ArgumentError>("a slice cannot have a negative length");
  extend(plan, inputs[0], Slice{options.get<int64_t>("offset"), static_cast<size_t>(length)});
  return std::move(inputs[0]);
}

// A flag for each key that was written holds for all the columns that the key stands for.
Options with_flags_for_each_column(const DeclaredOptions& options, const Scope& scope) {
  Options all = options.given();
  const std::vector<ExprPtr> keys = options.list<ExprPtr>("by");
  if (std::ranges::none_of(keys, &ExprNode::has_selector)) return all;
  for (const char* name : {"descending", "nulls_last", "reverse"}) {
    const std::vector<bool> given = all.list<bool>(name);
    if (given.size() != keys.size()) continue;
    Option::List flags;
    for (size_t i = 0; i < keys.size(); ++i)
      flags.insert(flags.end(), expand_selectors(keys[i], scope.schema).size(), Option(given[i]));
    all.set(name, flags);
  }
  return all;
}

std::vector<ColumnId> sort_keys(Plan& plan, Relation& relation, const DeclaredOptions& options) {
  std::vector<BoundPtr> keys =
      values_of(bind_expressions(options.list<ExprPtr>("by"), relation.scope));
  // Without keys all rows tie, and so keep their order.
  if (keys.empty()) keys.push_back(bound_literal(true));
  make_elementwise(plan, relation, keys);
  return define_all(plan, relation, keys);
}

Relation resolve_sort(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  const Options flags = with_flags_for_each_column(options, inputs[0].scope);
  Sort sort{sort_keys(plan, inputs[0], options), {}};
  sort.orders = sort_orders({flags, options.specs()}, sort.keys.size());
  extend(plan, inputs[0], std::move(sort));
  return std::move(inputs[0]);
}

Relation resolve_top_k(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  const auto count = options.get<int64_t>("k");
  if (count < 0) fail<ArgumentError>("`k` cannot be negative");
  const Options flags = with_flags_for_each_column(options, inputs[0].scope);
  Sort sort{sort_keys(plan, inputs[0], options), {}, static_cast<size_t>(count)};
  for (const bool reverse : flags_for_keys({flags, options.specs()}, "reverse", sort.keys.size())) {
    sort.orders.push_back({.descending = !reverse, .nulls_last = true});
  }
  extend(plan, inputs[0], std::move(sort));
  return std::move(inputs[0]);
}

Relation resolve_explode(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  Scope& scope = inputs[0].scope;
  std::vector<bool> picked(scope.ids.size());
  for (const ExprPtr& columns : options.list<ExprPtr>("exprs")) {
    for (const size_t position : select_columns(columns, scope.schema)) picked[position] = true;
  }
  Explode explode{{}, {}, options.get<bool>("empty_as_null"), options.get<bool>("keep_nulls")};
  for (size_t i = 0; i < picked.size(); ++i) {
    if (!picked[i]) continue;
    const Field field = scope.schema[i];
    if (field.type.id() != TypeId::List && field.type.id() != TypeId::Array) {
      fail<InvalidOperationError>("`explode` is not supported for {} ('{}')",
                                  field.type.to_string(), field.name);
    }
    explode.ids.push_back(plan.add_column({field.name, field.type.inner()}));
    explode.keys.push_back(std::exchange(scope.ids[i], explode.ids.back()));
    scope.schema.set_type(i, field.type.inner());
  }
  if (!explode.keys.empty()) extend(plan, inputs[0], std::move(explode));
  return std::move(inputs[0]);
}

Relation resolve_cache(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& /*options*/) {
  store_relation(plan, inputs[0]);
  inputs[0].node->as<Scan>()->shared->is_required = true;
  return std::move(inputs[0]);
}

// A negative `offset` counts from the end, and a slice without a `length` takes the rest.
const StepFamily kSteps{
    {"filter", resolve_filter, {expressions("exprs")}},
    {"slice", resolve_slice, {{"offset", 0}, {"length", OptionKind::Integer}}},
    {"sort", resolve_sort, common_options::order_by_keys() + OptionSpecs{expressions("by")}},
    {"top_k",
     resolve_top_k,
     {required("k", OptionKind::Integer),
      expressions("by"),
      {"reverse", OptionKind::Flags, false}}},
    {"explode", resolve_explode, common_options::explode() + OptionSpecs{expressions("exprs")}},
    {"cache", resolve_cache}};

}  // namespace
}  // namespace frazil

// Joins on equal keys.
#include <unordered_set>

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/function/registry.h"
#include "frazil/function/supertype.h"
#include "frazil/plan/lowering.h"
#include "frazil/plan/resolver.h"

namespace frazil {
namespace {

// Fails with the option `message` for any row that is true, and else gives false.
const FunctionFamily kFamily([](Registry& registry) {
  registry.add("fail_where", 1, [](const Call& call) {
    const auto kernel =
        [message = call.options.get<std::string>("message")](std::span<const Column> arguments) {
          if (!true_rows(arguments[0]).empty()) throw ComputeError(message);
          return arguments[0];
        };
    return Binding{.type = Boolean, .implementation = kernel, .casts = {Boolean}, .fallible = true};
  });
});

struct Side {
  Frame& frame;
  std::vector<Named> keys;
  std::vector<ColumnId> key_ids;
};

// Keys are widened only where that loses nothing.
DataType key_type(const Named& left, const Named& right) {
  const DataType& a = left.value->type;
  const DataType& b = right.value->type;
  if (a == b || differs_only_by_nulls(b, a)) return a;
  if (differs_only_by_nulls(a, b)) return b;
  const bool are_alike = (a.is_integer() && b.is_integer()) || (a.is_float() && b.is_float()) ||
                         (a.is_decimal() && b.is_decimal());
  const auto common = are_alike ? supertype(a, b) : std::nullopt;
  if (!common || common->is_integer() != a.is_integer()) {
    fail<SchemaError>("cannot join '{}' ({}) with '{}' ({}): cast one key to the other's type",
                      left.name, a.to_string(), right.name, b.to_string());
  }
  return *common;
}

void define_keys(Plan& plan, Side& left, Side& right) {
  if (left.keys.size() != right.keys.size()) {
    fail<InvalidOperationError>("a join has {} keys on the left, but {} on the right",
                                left.keys.size(), right.keys.size());
  }
  for (Side* side : {&left, &right}) {
    std::vector<BoundPtr> values;
    for (size_t i = 0; i < side->keys.size(); ++i) {
      values.push_back(cast_to(side->keys[i].value, key_type(left.keys[i], right.keys[i])));
    }
    make_elementwise(plan, side->frame, values);
    side->key_ids = define_all(plan, side->frame, values);
  }
}

// Joins the side with one row that comes of counting its keys. Being a plan of its own, the count
// sees every row, whatever filters move into the side.
void require_unique_keys(Plan& plan, Side& side, bool nulls_equal, const std::string& message) {
  Duplicate copy = duplicate(plan, side.frame, side.key_ids);
  std::vector<ColumnId> keys;
  Filter repeated;
  for (const ColumnId key : side.key_ids) {
    keys.push_back(copy.ids.at(key));
    if (!nulls_equal) {
      repeated.predicates.push_back(bind_call("is_not_null", {plan.column(keys.back())}));
    }
  }
  BoundPtr count = bind_call("len", {});
  aggregate(plan, copy.frame, keys, {&count, 1});
  repeated.predicates.push_back(bind_call(
      "fail_where", {bind_call("gt", {count, bound_literal(1U)})}, {{"message", message}}));
  extend(plan, copy.frame, std::move(repeated));
  aggregate(plan, copy.frame, {}, {});
  const Join check{.kind = JoinKind::Semi, .keeps_order = true, .is_side_forced = true};
  side.frame.node = plan.add(check, {side.frame.node, copy.frame.node});
}

void validate(Plan& plan, Side& left, Side& right, const Options& options) {
  const size_t choice = options.choice("validate", {"m:m", "1:m", "m:1", "1:1"});
  for (Side* side : {&left, &right}) {
    if ((choice & (side == &left ? 1 : 2)) == 0) continue;
    require_unique_keys(
        plan, *side, options.get<bool>("nulls_equal", false),
        fmt::format("join keys did not fulfill {} validation: the {} frame repeats a key",
                    options.get<std::string>("validate"), side == &left ? "left" : "right"));
  }
}

Node* add_join(Plan& plan, JoinKind kind, const Side& left, const Side& right,
               const Options& options) {
  const size_t order =
      options.choice("maintain_order", {"none", "left", "left_right", "right", "right_left"});
  const size_t build_side = options.choice(
      "build_side", {"auto", "prefer_left", "force_left", "prefer_right", "force_right"});
  Join join{kind, left.key_ids, right.key_ids, options.get<bool>("nulls_equal", false)};
  join.keeps_order = order != 0 || kind == JoinKind::Left || join.only_filters() ||
                     (kind == JoinKind::Inner && left.keys.empty());
  join.is_side_forced = build_side != 0;
  join.builds_left = build_side == 1 || build_side == 2;
  // The side whose order leads goes on the left.
  const bool swaps =
      !join.only_filters() && (order >= 3 || (order == 0 && kind == JoinKind::Right));
  if (!swaps) return plan.add(std::move(join), {left.frame.node, right.frame.node});
  std::swap(join.left_keys, join.right_keys);
  join.builds_left = join.is_side_forced && !join.builds_left;
  if (kind == JoinKind::Left) join.kind = JoinKind::Right;
  if (kind == JoinKind::Right) join.kind = JoinKind::Left;
  return plan.add(std::move(join), {right.frame.node, left.frame.node});
}

bool has_plain_keys(const Side& side) {
  return std::ranges::all_of(side.keys, [&](const Named& key) {
    const auto position = side.frame.scope.schema.find(key.name);
    return key.value->is_column() && position &&
           side.frame.scope.ids[*position] == key.value->column;
  });
}

void add_columns(Scope& scope, const Side& side, bool without_keys, const std::string& suffix) {
  const Schema before = scope.schema;
  for (size_t i = 0; i < side.frame.scope.ids.size(); ++i) {
    Field field = side.frame.scope.schema[i];
    if (without_keys && std::ranges::count(side.keys, field.name, &Named::name) > 0) continue;
    if (before.find(field.name)) field.name += suffix;
    if (scope.schema.find(field.name)) {
      fail<DuplicateError>("the join would have two columns named '{}'; choose another `suffix`",
                           field.name);
    }
    scope.add(std::move(field), side.frame.scope.ids[i]);
  }
}

Frame resolve_join(Plan& plan, std::span<Frame> inputs, const Options& options) {
  FRAZIL_CHECK(inputs.size() == 2);
  const size_t how =
      options.choice("how", {"inner", "left", "right", "full", "semi", "anti", "cross"});
  const bool is_cross = how > static_cast<size_t>(JoinKind::Anti);
  const JoinKind kind = is_cross ? JoinKind::Inner : static_cast<JoinKind>(how);
  Side left{inputs[0], bind_expressions(options.list<ExprPtr>("left_on"), inputs[0].scope)};
  Side right{inputs[1], bind_expressions(options.list<ExprPtr>("right_on"), inputs[1].scope)};
  if (left.keys.empty() && !is_cross) fail<InvalidOperationError>("a join needs at least one key");
  define_keys(plan, left, right);
  validate(plan, left, right, options);

  Frame result{add_join(plan, kind, left, right, options), {}};
  if (kind == JoinKind::Semi || kind == JoinKind::Anti) {
    return {result.node, std::move(left.frame.scope)};
  }
  const bool coalesces = options.get<bool>("coalesce", kind != JoinKind::Full) &&
                         has_plain_keys(left) && has_plain_keys(right);
  add_columns(result.scope, left, coalesces && kind == JoinKind::Right, "");
  add_columns(result.scope, right, coalesces && kind != JoinKind::Right,
              options.get<std::string>("suffix", "_right"));
  for (size_t i = 0; coalesces && kind == JoinKind::Full && i < left.keys.size(); ++i) {
    const BoundPtr either =
        bind_call("coalesce", {plan.column(left.key_ids[i]), plan.column(right.key_ids[i])});
    const size_t position = result.scope.schema.index_of(left.keys[i].name);
    result.scope.schema.set_type(position, either->type);
    result.scope.ids[position] = define(plan, result, either, left.keys[i].name);
  }
  return result;
}

const StepFamily kSteps{{"join", resolve_join}};

}  // namespace
}  // namespace frazil

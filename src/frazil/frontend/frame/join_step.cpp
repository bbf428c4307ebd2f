// Joins on equal keys.
#include "frazil/base/check.h"
#include "frazil/base/error_context.h"
#include "frazil/column/format_value.h"
#include "frazil/column/gather.h"
#include "frazil/frontend/frame/join_sides.h"
#include "frazil/frontend/frame/lowering.h"
#include "frazil/frontend/frame/resolver.h"
#include "frazil/frontend/frame/shown_rows.h"
#include "frazil/function/registry.h"

namespace frazil {
namespace {

// "refuse_keys" fails if its one list of structs is not empty, and shows those. "fail_where" fails
// with the option `message` for any row that is true, and else gives its argument.
const FunctionFamily kFamily([](Registry& registry) {
  registry.add(
      "refuse_keys", 1,
      [](const Call& call) {
        if (call.type().id() != TypeId::List || call.type().inner().id() != TypeId::Struct)
          call.refuse();
        const auto kernel = [message = call.options.get<std::string>("message"),
                             names = call.options.list<std::string>("names"),
                             location = StepLocation::current()](std::span<const Column> lists) {
          const Column keys = lists[0].elements_at(0);
          if (keys.size() == 0) return Column::constant(Scalar(true).column(), lists[0].size());
          const std::string shown = show_rows(names, keys.fields(), Indices::range(0, keys.size()));
          throw placed(explained(ComputeError(message + shown),
                                 {.column = names[0], .value = format_value(keys.fields()[0], 0)}),
                       location);
        };
        return Binding{.type = Boolean, .implementation = kernel, .fallible = true};
      },
      {.options = {required("message", OptionKind::Text), required("names", OptionKind::Texts)},
       .properties = kInternal});
  registry.add(
      "fail_where", 1,
      [](const Call& call) {
        const auto kernel = [message = call.options.get<std::string>("message")](
                                std::span<const Column> arguments) {
          if (!true_rows(arguments[0]).empty()) throw ComputeError(message);
          return arguments[0];
        };
        return Binding{
            .type = Boolean, .implementation = kernel, .casts = {Boolean}, .fallible = true};
      },
      {.options = {required("message", OptionKind::Text)}, .properties = kInternal});
});

// Counts the side's keys in a separate subplan, which fails on a duplicate and otherwise gives one
// row, and semi-joins the side with that row. The count thus sees every row, even if filters are
// later pushed into the side.
void require_unique_keys(Plan& plan, JoinSide& side, bool nulls_equal, const std::string& message) {
  Duplicate copy = duplicate(plan, side.relation, side.key_ids);
  std::vector<ColumnId> keys;
  Filter repeated;
  for (const ColumnId key : side.key_ids) {
    keys.push_back(copy.ids.at(key));
    if (!nulls_equal) {
      repeated.predicates.push_back(bind_call("is_not_null", {plan.column(keys.back())}));
    }
  }
  BoundPtr count = bind_call("len", {});
  aggregate(plan, copy.relation, keys, {&count, 1});
  repeated.predicates.push_back(bind_call("gt", {count, bound_literal(1U)}));
  extend(plan, copy.relation, std::move(repeated));
  extend(plan, copy.relation, Sort{keys, std::vector<SortOrder>(keys.size()), kShownRows});
  std::vector<std::string> names;
  std::vector<BoundPtr> fields;
  for (size_t i = 0; i < keys.size(); ++i) {
    names.push_back(side.keys[i].name);
    fields.push_back(bound_column(keys[i], {std::to_string(i), plan.field(keys[i]).type}));
  }
  BoundPtr shown = bind_call("implode", {bind_call("struct", fields)});
  aggregate(plan, copy.relation, {}, {&shown, 1});
  extend(plan, copy.relation,
         Check{{bind_call("refuse_keys", {shown}, {{"message", message}, {"names", names}})}});
  const Join check{.kind = JoinKind::Semi, .keeps_order = true, .is_side_forced = true};
  side.relation.node = plan.add(check, {side.relation.node, copy.relation.node});
}

void validate(Plan& plan, JoinSide& left, JoinSide& right, const DeclaredOptions& options) {
  const size_t choice = options.choice("validate");
  for (JoinSide* side : {&left, &right}) {
    if (side->keys.empty()) continue;
    if ((choice & (side == &left ? 1 : 2)) == 0) continue;
    require_unique_keys(
        plan, *side, options.get<bool>("nulls_equal"),
        fmt::format("join keys did not fulfill {} validation: the {} frame repeats these keys, and "
                    "perhaps more:",
                    options.get<std::string>("validate"), side == &left ? "left" : "right"));
  }
}

Node* add_join(Plan& plan, JoinKind kind, const JoinSide& left, const JoinSide& right,
               const DeclaredOptions& options) {
  const size_t order = options.choice("maintain_order");
  const size_t build_side = options.choice("build_side");
  Join join{kind, left.key_ids, right.key_ids, options.get<bool>("nulls_equal")};
  join.keeps_order = order != 0 || kind == JoinKind::Left || join.tests_existence() ||
                     (kind == JoinKind::Inner && left.keys.empty());
  join.is_side_forced = build_side != 0;
  join.builds_left = build_side == 1 || build_side == 2;
  // A Join node keeps the order of its left input, so the sides swap if the right one's comes
  // first.
  const bool swaps =
      !join.tests_existence() && (order >= 3 || (order == 0 && kind == JoinKind::Right));
  if (!swaps) return plan.add(std::move(join), {left.relation.node, right.relation.node});
  std::swap(join.left_keys, join.right_keys);
  join.builds_left = join.is_side_forced && !join.builds_left;
  if (kind == JoinKind::Left) join.kind = JoinKind::Right;
  if (kind == JoinKind::Right) join.kind = JoinKind::Left;
  return plan.add(std::move(join), {right.relation.node, left.relation.node});
}

bool has_plain_keys(const JoinSide& side) { return std::ranges::count(side.is_plain, false) == 0; }

std::span<const Named> keys_if(const JoinSide& side, bool condition) {
  return std::span(side.keys).first(condition ? side.keys.size() : 0);
}

// Adds the column that says which sides each row came from. `marks` holds a constant column of each
// side, which is null after the join only where that side had no match.
void add_indicator(Plan& plan, Relation& result, JoinKind kind,
                   const std::array<ColumnId, 2>& marks, const std::string& name) {
  BoundPtr source = bound_literal(kind == JoinKind::Anti ? "left_only" : "both");
  if (kind != JoinKind::Semi && kind != JoinKind::Anti) {
    source = bind_call(
        "when",
        {bind_call("is_null", {plan.column(marks[1])}), bound_literal("left_only"),
         bind_call("is_null", {plan.column(marks[0])}), bound_literal("right_only"), source});
  }
  result.scope.add({name, String}, define(plan, result, source, name));
}

Relation join_frames(Plan& plan, JoinKind kind, const JoinSide& left, const JoinSide& right,
                     const DeclaredOptions& options) {
  Relation result{add_join(plan, kind, left, right, options), {}};
  if (kind == JoinKind::Semi || kind == JoinKind::Anti) {
    return {result.node, std::move(left.relation.scope)};
  }
  const bool coalesces = options.get_or<bool>("coalesce", kind != JoinKind::Full) &&
                         has_plain_keys(left) && has_plain_keys(right);
  add_join_columns(result.scope, left.relation.scope,
                   keys_if(left, coalesces && kind == JoinKind::Right), "");
  add_join_columns(result.scope, right.relation.scope,
                   keys_if(right, coalesces && kind != JoinKind::Right),
                   options.get<std::string>("suffix"));
  for (size_t i = 0; coalesces && kind == JoinKind::Full && i < left.keys.size(); ++i) {
    const BoundPtr either =
        bind_call("coalesce", {plan.column(left.key_ids[i]), plan.column(right.key_ids[i])});
    const size_t position = result.scope.schema.index_of(left.keys[i].name);
    result.scope.schema.set_type(position, either->type);
    result.scope.ids[position] = define(plan, result, either, left.keys[i].name);
  }
  return result;
}

Relation resolve_join(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  FRAZIL_CHECK(inputs.size() == 2);
  const size_t how = options.choice("how");
  const bool is_cross = how > static_cast<size_t>(JoinKind::Anti);
  const JoinKind kind = is_cross ? JoinKind::Inner : static_cast<JoinKind>(how);
  JoinSide left{inputs[0]};
  JoinSide right{inputs[1]};
  left.add_keys(options.list<ExprPtr>("left_on"));
  right.add_keys(options.list<ExprPtr>("right_on"));
  if (left.keys.empty() && !is_cross) fail<InvalidOperationError>("a join needs at least one key");
  define_keys(plan, left, right);
  validate(plan, left, right, options);
  if (!options.has("indicator")) return join_frames(plan, kind, left, right, options);
  const std::array marks = {define(plan, left.relation, bound_literal(true), "is left"),
                            define(plan, right.relation, bound_literal(true), "is right")};
  Relation result = join_frames(plan, kind, left, right, options);
  add_indicator(plan, result, kind, marks, options.get<std::string>("indicator"));
  return result;
}

const StepFamily kSteps{
    {"join",
     resolve_join,
     {expressions("left_on"),
      expressions("right_on"),
      one_of("how", {"inner", "left", "right", "full", "semi", "anti", "cross"}),
      suffix_option(),
      one_of("validate", {"m:m", "1:m", "m:1", "1:1"}),
      {"nulls_equal", false},
      {"coalesce", OptionKind::Flag},
      one_of("maintain_order", {"none", "left", "left_right", "right", "right_left"}),
      one_of("build_side", {"auto", "prefer_left", "force_left", "prefer_right", "force_right"}),
      {"indicator", OptionKind::Text}}}};

}  // namespace
}  // namespace frazil

#include "frazil/expr/masking.h"

#include "frazil/base/tree.h"
#include "frazil/column/gather.h"
#include "frazil/expr/binder.h"
#include "frazil/function/registry.h"

namespace frazil {
namespace {

Column keep_where(std::span<const Column> arguments) {
  const Column mask = flatten(arguments[1]);
  return arguments[0].keep_valid(intersect(mask.bits(), mask.validity(), mask.size()));
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add(
      "keep_where", 2,
      [](const Call& call) { return Binding{call.type(), keep_where, {call.type(), Boolean}}; },
      kPropagatesNulls | kInternal);
});

// A literal, or a Series as one list.
bool is_written_value(const BoundPtr& node) {
  return node->is_literal() || (node->length == ResultLength::One && node->arguments.size() == 1 &&
                                node->arguments[0]->kind == Bound::Kind::Series);
}

BoundPtr guard(const BoundPtr& root, const BoundPtr& reached) {
  const auto may_fail = [](const BoundPtr& node) {
    return node->fallible && node->as<Elementwise>() != nullptr &&
           (node->length != ResultLength::Changed);
  };
  return fold_tree<BoundPtr>(
      root,
      [&](const BoundPtr& node) {
        return may_fail(node) ? bound_arguments(node) : std::span<const BoundPtr>();
      },
      [&](const BoundPtr& node, std::vector<BoundPtr> arguments) {
        if (!may_fail(node)) return node;
        if (node->implementation->fallible) {
          // A kernel may rely on a literal argument staying constant, so literals are masked only
          // if the call has no other argument.
          const bool only_literals = std::ranges::all_of(arguments, is_written_value);
          for (BoundPtr& argument : arguments) {
            if (!is_written_value(argument) || (only_literals && &argument == arguments.data())) {
              argument = bind_call("keep_where", {argument, reached});
            }
          }
        }
        return with_arguments(node, std::move(arguments));
      });
}

}  // namespace

void guard_branches(std::vector<BoundPtr>& arguments) {
  if (std::ranges::none_of(std::span(arguments).subspan(1), &Bound::fallible)) return;
  const BoundPtr yes = bound_literal(true);
  BoundPtr undecided;
  for (size_t i = 0; i < arguments.size(); i += 2) {
    if (undecided) arguments[i] = guard(arguments[i], undecided);
    if (i + 1 == arguments.size()) break;
    const auto among_undecided = [&](const BoundPtr& test) {
      return undecided ? bind_call("and", {undecided, test}) : test;
    };
    arguments[i + 1] = guard(arguments[i + 1], among_undecided(arguments[i]));
    undecided = among_undecided(bind_call("ne_missing", {arguments[i], yes}));
  }
}

BoundPtr filter_as_mask(const BoundPtr& values) {
  std::vector<BoundPtr> casts;
  BoundPtr inner = values;
  for (; inner->is_call(FunctionId::Cast); inner = BoundPtr(inner->arguments[0]))
    casts.push_back(inner);
  if (!inner->is_call(FunctionId::Filter) || inner->arguments[0]->length != ResultLength::Same ||
      inner->arguments[1]->length == ResultLength::Changed) {
    return values;
  }
  BoundPtr masked = bind_call("keep_where", inner->arguments);
  for (size_t i = casts.size(); i-- > 0;) masked = with_arguments(casts[i], {masked});
  return masked;
}

}  // namespace frazil

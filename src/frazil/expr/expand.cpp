#include "frazil/expr/expand.h"

#include "frazil/base/check.h"
#include "frazil/base/tree.h"
#include "frazil/expr/typed_selectors.h"
#include "frazil/function/registry.h"
#include "frazil/syntax/selector.h"

namespace frazil {
namespace {

using Expansion = std::vector<ExprPtr>;

size_t count_calls(const ExprNode& node, std::span<const Expansion> arguments) {
  size_t count = 1;
  for (const Expansion& argument : arguments) {
    if (argument.size() == 1) continue;
    if (count != 1 && argument.size() != count) {
      fail<InvalidOperationError>("`{}` cannot combine selectors that match {} and {} columns",
                                  node.name, count, argument.size());
    }
    count = argument.size();
  }
  return count;
}

Expansion expand_call(const ExprNode& node, std::span<const Expansion> arguments) {
  const Function* function = Registry::instance().find(node.name);
  // From this argument on, a selector becomes several arguments rather than several calls.
  const size_t paired = std::min(
      function != nullptr ? function->arity.first_variadic : Arity::kUnlimited, arguments.size());
  Options options = node.options;
  if (function != nullptr && function->id == FunctionId::Over) {
    size_t order_keys = 0;
    const auto written =
        static_cast<size_t>(function->read(node.options).get<int64_t>("order_by_count"));
    for (const Expansion& key : arguments.last(std::min(written, arguments.size()))) {
      order_keys += key.size();
    }
    options.set("order_by_count", order_keys);
  }
  Expansion calls(count_calls(node, arguments.first(paired)));
  for (size_t call = 0; call < calls.size(); ++call) {
    std::vector<ExprPtr> chosen;
    for (const Expansion& argument : arguments.first(paired)) {
      chosen.push_back(argument[argument.size() == 1 ? 0 : call]);
    }
    for (const Expansion& argument : arguments.subspan(paired)) {
      chosen.insert(chosen.end(), argument.begin(), argument.end());
    }
    calls[call] = make_expr(node.name, std::move(chosen), options);
  }
  return calls;
}

}  // namespace

std::vector<ExprPtr> expand_selectors(const ExprPtr& expression, const Schema& schema,
                                      std::span<const std::string> hidden) {
  if (!expression->has_selector) return {expression};
  return fold_tree<Expansion>(
      expression,
      [](const ExprPtr& node) {
        const bool descends =
            node->has_selector && (node->name != "selector" || is_typed_selector(*node));
        return descends ? arguments_of(node) : std::span<const ExprPtr>();
      },
      [&](const ExprPtr& node, const std::vector<Expansion>& arguments) -> Expansion {
        if (!node->has_selector) return {node};
        if (node->name != "selector") return expand_call(*node, arguments);
        Expansion columns;
        if (is_typed_selector(*node)) {
          for (const ExprPtr& call : expand_call(*node, arguments)) {
            std::ranges::move(expand_typed_selector(*call, schema), std::back_inserter(columns));
          }
          return columns;
        }
        for (const size_t position : select_columns(node, schema, hidden)) {
          columns.push_back(make_column(schema[position].name));
        }
        return columns;
      });
}

}  // namespace frazil

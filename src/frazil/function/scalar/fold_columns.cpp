// "fold" and "cum_fold": an expression of two arguments, applied across columns.
//
// In the option `step`, make_argument(0) is the result so far and make_argument(1) the next column.
// The other columns that it reads follow from 2 on; they are the call's first `captured` arguments.
#include "frazil/base/check.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/syntax/rewriting.h"

namespace frazil {
namespace {

Binding bind_fold(const Call& call) {
  const auto captured = static_cast<size_t>(call.options.get<int64_t>("captured"));
  if (call.arguments.size() <= captured) {
    fail<InvalidOperationError>("`{}` needs at least one column", call.name);
  }
  std::vector<ExprPtr> results = {make_argument(captured)};
  std::vector<std::string> names = {call.arguments[captured].name};
  for (size_t next = captured + 1; next < call.arguments.size(); ++next) {
    const auto operand = [&](const ExprPtr& node) -> ExprPtr {
      if (node->name != "argument") return nullptr;
      const auto index = static_cast<size_t>(node->options.get<int64_t>("index"));
      return index == 0 ? results.back() : make_argument(index == 1 ? next : index - 2);
    };
    results.push_back(substitute(call.options.get<ExprPtr>("step"), operand));
    names.push_back(call.arguments[next].name);
  }
  Binding binding = rewrite(results.back());
  binding.name = names[0];
  if (call.name == "fold") return binding;
  if (!call.options.get<bool>("include_init")) {
    results.erase(results.begin());
    names.erase(names.begin());
  }
  binding.implementation = Rewrite{make_expr("struct", results, {{"names", names}})};
  return binding;
}

const FunctionFamily kFamily([](Registry& registry) {
  const OptionSpecs options = {
      required("step", OptionKind::Expression), {"captured", 0}, {"include_init", true}};
  registry.add("fold", Arity::variadic(0), bind_fold, {.options = options});
  registry.add("cum_fold", Arity::variadic(0), bind_fold, {.options = options});
});

}  // namespace
}  // namespace frazil

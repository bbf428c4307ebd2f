#include "frazil/expr/distinct_summary.h"

namespace frazil {
namespace {

BoundPtr replaced(const BoundPtr& root, const BoundPtr& part, const BoundPtr& replacement) {
  return replace_nodes(root,
                       [&](const BoundPtr& node) { return node == part ? replacement : nullptr; });
}

}  // namespace

std::optional<DistinctSummary> DistinctSummary::of(const BoundPtr& call) {
  BoundPtr part = call->is_call(FunctionId::NUnique) ? call : nullptr;
  if (call->as<Reduction>() != nullptr && call->arguments.size() == 1 &&
      !call->implementation->reads_order) {
    bool reads_others = false;
    for_each_node(call->arguments, [&](const BoundPtr& node) {
      if (node->as<Elementwise>() != nullptr || node->is_literal()) return true;
      reads_others = reads_others || part || !node->is_call(FunctionId::Unique);
      part = node;
      return false;
    });
    if (reads_others) return std::nullopt;
  }
  if (!part) return std::nullopt;
  const BoundPtr& values = part->arguments[0];
  if (!values->elementwise || values->length != ResultLength::Same) return std::nullopt;
  return DistinctSummary{call, part, values};
}

BoundPtr DistinctSummary::on(const BoundPtr& other) const {
  return replaced(call, dropping_repeats, with_arguments(dropping_repeats, {other}));
}

BoundPtr DistinctSummary::argument_for(const BoundPtr& distinct) const {
  return replaced(call->arguments[0], dropping_repeats, distinct);
}

}  // namespace frazil

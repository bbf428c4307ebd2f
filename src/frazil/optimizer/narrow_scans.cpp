// Tells each source that can use it which filters and which slice follow its scan.
#include "frazil/optimizer/optimizer.h"
#include "frazil/plan/narrowing.h"

namespace frazil {
namespace {

size_t rows_taken_by(const Node* parent) {
  const Slice* slice = parent != nullptr ? parent->as<Slice>() : nullptr;
  const bool is_bounded = slice != nullptr && slice->offset >= 0 && slice->length < INT64_MAX;
  return is_bounded ? slice->offset + slice->length : SIZE_MAX;
}

const Narrowable* narrowable_of(const Node& node) {
  const auto* scan = node.as<Scan>();
  return scan != nullptr ? dynamic_cast<const Narrowable*>(scan->dataset.get()) : nullptr;
}

bool needs_pruned_columns(Plan& plan) {
  for (Node** root : plan.trees()) {
    for (Node** place : top_down(*root)) {
      const Narrowable* source = narrowable_of(**place);
      if (source != nullptr && source->needs_pruned_columns()) return true;
    }
  }
  return false;
}

bool narrow(Node& node, const Node* parent) {
  auto* scan = node.as<Scan>();
  const Narrowable* source = narrowable_of(node);
  if (source == nullptr) return false;
  auto dataset = source->narrowed(*scan, scan->filters.empty() ? rows_taken_by(parent) : SIZE_MAX);
  if (!dataset) return false;
  scan->dataset = std::move(dataset);
  return true;
}

}  // namespace

bool narrow_scans(Plan& plan) {
  if (needs_pruned_columns(plan)) prune_columns(plan);
  bool has_changed = false;
  for (Node** root : plan.trees()) {
    has_changed |= narrow(**root, nullptr);
    for (Node** place : top_down(*root)) {
      for (Node* input : (*place)->inputs) has_changed |= narrow(*input, *place);
    }
  }
  return has_changed;
}

}  // namespace frazil

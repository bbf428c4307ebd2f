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

bool narrow(Node& node, const Node* parent) {
  auto* scan = node.as<Scan>();
  const auto* source =
      scan != nullptr ? dynamic_cast<const Narrowable*>(scan->dataset.get()) : nullptr;
  if (source == nullptr) return false;
  auto dataset = source->narrowed(*scan, scan->filters.empty() ? rows_taken_by(parent) : SIZE_MAX);
  if (!dataset) return false;
  scan->dataset = std::move(dataset);
  return true;
}

}  // namespace

bool narrow_scans(Plan& plan) {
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

// Moves a slice below what works row by row, and into a sort or a scan.
//
//   SLICE offset 0, length 3           COMPUTE [y = x * 2]
//     COMPUTE [y = x * 2]         ->     SLICE offset 0, length 3
//       SORT BY [x]                        TOP 3 BY [x]
#include "frazil/optimizer/optimizer.h"

namespace frazil {
namespace {

// Keeps a plan that alternates slices and computations from taking quadratic time.
constexpr int kMaxDescent = 64;

bool absorb(Scan& scan, const Slice& slice) {
  if (!scan.dataset || !scan.filters.empty()) return false;
  size_t total = 0;
  for (size_t morsel = 0; morsel < scan.dataset->morsel_count(); ++morsel) {
    const auto rows = scan.dataset->morsel_rows(morsel);
    if (!rows) return false;
    total += *rows;
  }
  const auto [first, count] = slice.within(std::min(scan.max_rows, total - scan.first_row));
  scan.first_row += first;
  scan.max_rows = count;
  return true;
}

void push_slice(Node** place) {
  Node* node = *place;
  for (int step = 0; step < kMaxDescent && node->inputs[0]->as<Compute>() != nullptr; ++step) {
    Node* compute = node->inputs[0];
    node->inputs[0] = std::exchange(compute->inputs[0], node);
    *place = compute;
    place = compute->inputs.data();
  }
  const Slice& slice = *node->as<Slice>();
  if (auto* sort = node->inputs[0]->as<Sort>(); sort != nullptr && slice.offset >= 0) {
    if (slice.length < INT64_MAX) sort->limit = std::min(sort->limit, slice.offset + slice.length);
  } else if (auto* scan = node->inputs[0]->as<Scan>(); scan != nullptr && absorb(*scan, slice)) {
    *place = node->inputs[0];
  }
}

}  // namespace

void push_slices(Plan& plan) {
  for (Node** root : plan.trees()) {
    const std::vector<Node**> places = top_down(*root);
    for (size_t i = places.size(); i-- > 0;) {
      if ((*places[i])->as<Slice>() != nullptr) push_slice(places[i]);
    }
  }
}

}  // namespace frazil

// Tells a join which comparisons between its sides its condition, or the filter above it, makes.
// Those stay, so the join is free to ignore them.
//
//   FILTER [start <= t, t < end]          FILTER [start <= t, t < end]
//     CROSS JOIN                    ->      INNER JOIN WHERE [t >= start, t < end]
#include "frazil/optimizer/optimizer.h"
#include "frazil/optimizer/origins.h"

namespace frazil {
namespace {

// As many as a join's index can use.
constexpr size_t kMaxInequalities = 2;

void note_inequalities(std::span<const BoundPtr> predicates, Node& node,
                       const ColumnOrigins& origins) {
  std::vector<Inequality>& found = node.as<Join>()->inequalities;
  for (const BoundPtr& test : predicates) {
    const auto comparator = test->comparator();
    if (!comparator || !comparator->is_ordering() ||
        !std::ranges::all_of(test->arguments, &Bound::is_column))
      continue;
    const Bound& a = *test->arguments[0];
    const Bound& b = *test->arguments[1];
    const bool a_is_left = origins.is_within(a.column, *node.inputs[0]);
    if (a.type != b.type || a.type.is_nested() ||
        a_is_left == origins.is_within(b.column, *node.inputs[0]))
      continue;
    found.push_back({(a_is_left ? a : b).column, (a_is_left ? b : a).column,
                     comparator->less == a_is_left, !comparator->equal});
  }
  // Two that bound one value from both sides leave the fewest pairs.
  for (size_t i = 2; i < found.size() && found[1].left_is_less == found[0].left_is_less; ++i)
    std::swap(found[1], found[i]);
  found.resize(std::min(found.size(), kMaxInequalities));
}

}  // namespace

void find_inequalities(Plan& plan) {
  ColumnOrigins origins(plan);
  for (Node** root : plan.trees()) {
    origins.index(*root);
    for (Node** place : top_down(*root)) {
      if (auto* join = (*place)->as<Join>(); join != nullptr && !join->condition.empty()) {
        note_inequalities(join->condition, **place, origins);
        // An index lists all partners, whereas one is enough here. Only a range has few.
        if (join->tests_existence() && join->inequalities.size() < 2) join->inequalities.clear();
      }
      const auto* filter = (*place)->as<Filter>();
      if (filter == nullptr) continue;
      Node* below = (*place)->inputs[0];
      // A join that was turned round has its order restored above it.
      if (const auto* sort = below->as<Sort>(); sort != nullptr && sort->limit == SIZE_MAX)
        below = below->inputs[0];
      const auto* join = below->as<Join>();
      if (join != nullptr && join->kind == JoinKind::Inner)
        note_inequalities(filter->predicates, *below, origins);
    }
  }
}

}  // namespace frazil

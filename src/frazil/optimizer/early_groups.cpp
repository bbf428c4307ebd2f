#include "frazil/optimizer/early_groups.h"

#include "frazil/optimizer/origins.h"
#include "frazil/plan/reduction_state.h"
#include "frazil/plan/subtree.h"

namespace frazil {
namespace {

// Costs for each row, where a probe of a join is 1.
constexpr double kNumberKeyCost = 1;
constexpr double kTextKeyCost = 3;
// For each group: making its state, passing it on and merging it.
constexpr double kStateCost = 12;
// Estimates are rough, so the plan changes only for a clear gain.
constexpr double kRequiredGain = 1.5;
constexpr double kMinRows = 10'000;
constexpr int kMaxDescent = 16;

double cost_of_keys(const Plan& plan, std::span<const ColumnId> keys) {
  double cost = 0;
  for (const ColumnId key : keys)
    cost += plan.field(key).type.storage() >= Storage::View ? kTextKeyCost : kNumberKeyCost;
  return cost;
}

// The input whose rows stream through the node, if they may be groups instead.
Node** streamed_input(Node& node) {
  if (const auto* join = node.as<Join>())
    return join->kind == JoinKind::Inner && !join->keeps_order
               ? &node.inputs[join->builds_left ? 1 : 0]
               : nullptr;
  const auto* compute = node.as<Compute>();
  const auto* filter = node.as<Filter>();
  if (compute == nullptr && filter == nullptr) return nullptr;
  const std::vector<BoundPtr> values =
      compute != nullptr ? values_of(compute->definitions) : filter->predicates;
  return std::ranges::any_of(values, &Bound::has_callback) ? nullptr : node.inputs.data();
}

// The reductions will see rows that the joins would have dropped.
bool can_group_early(Node& node) {
  const Aggregate& groups = *node.as<Aggregate>();
  return groups.is_streaming() && !node.reads_order() && !groups.first_row &&
         std::ranges::all_of(groups.definitions, [](const Definition& definition) {
           return !definition.value->has_callback &&
                  std::ranges::none_of(definition.value->arguments, &Bound::fallible);
         });
}

}  // namespace

void group_before_joins(Plan& plan, Node& node, const Statistics& statistics) {
  if (!can_group_early(node)) return;
  Aggregate& groups = *node.as<Aggregate>();
  const std::vector<ColumnId> arguments = columns_of(values_of(groups.definitions));
  ColumnSet needed(groups.keys.begin(), groups.keys.end());
  double cost_above = cost_of_keys(plan, groups.keys);
  struct {
    Node** place = nullptr;
    std::vector<ColumnId> keys;
    double share = 1;  // Of the rows, as groups.
    double saving = 0;
  } best;

  Node* parent = node.inputs[0];
  for (int descent = 0; descent < kMaxDescent; ++descent) {
    Node** place = streamed_input(*parent);
    if (place == nullptr) break;
    parent->for_each_read([&](ColumnId id) { needed.insert(id); });
    const Node* join = std::exchange(parent, *place);
    if (join->as<Join>() == nullptr) continue;
    if (join->estimated_rows < kMinRows) break;
    std::vector<ColumnId> keys = visible_columns(**place);
    std::ranges::sort(keys);
    if (!std::ranges::includes(keys, arguments)) break;
    ++cost_above;
    std::erase_if(keys, [&](ColumnId id) { return !needed.contains(id); });
    if (keys.empty() ||
        !std::ranges::all_of(keys, [&](ColumnId id) { return statistics.knows(id); }) ||
        std::ranges::any_of(keys,
                            [&](ColumnId id) { return has_distinct_equals(plan.field(id).type); }))
      continue;
    const double input_rows = (*place)->estimated_rows;
    const double share = statistics.group_count(keys, input_rows) / input_rows;
    // Runtime filters drop most of what the joins will, so it is their result that counts as rows.
    const double cost = cost_of_keys(plan, keys) + share * (kStateCost + cost_above);
    if (cost * kRequiredGain < cost_above && cost_above - cost > best.saving)
      best = {place, std::move(keys), share, cost_above - cost};
  }
  if (best.place == nullptr) return;
  Aggregate partial = split_off_partial(plan, groups, std::nullopt);
  partial.keys = std::move(best.keys);
  wrap(plan, *best.place, std::move(partial));
  for (Node* above = node.inputs[0];; above = *streamed_input(*above)) {
    above->estimated_rows = std::max(1.0, above->estimated_rows * best.share);
    if (above == *best.place) break;
  }
}

}  // namespace frazil

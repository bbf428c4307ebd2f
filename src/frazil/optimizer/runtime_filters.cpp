// Where a join drops the probing rows that find no match, the scans that supply their keys may as
// well drop them first, once the build side is known.
//
// A scan may apply such a filter to some rows and not to others. Groups and joins in between can
// then yield wrong rows, but only with keys that the join drops. Where something that can
// fail would see those rows, a filter leaves no row wrongly unmatched, and passes a group-by only
// by keeping its groups whole.
#include "frazil/algorithm/integer_set.h"
#include "frazil/optimizer/optimizer.h"
#include "frazil/optimizer/origins.h"

namespace frazil {
namespace {

// Bounds the work on a long chain of joins.
constexpr size_t kMaxVisits = 256;
constexpr double kHashedShare = 0.5;

struct Route {
  Node* node;
  ColumnId column;
  bool is_watched;  // By something that can fail.
  bool keeps_groups_whole = false;

  Route on_to(Node* input, ColumnId id) const {
    return {input, id, is_watched, keeps_groups_whole};
  }
};

bool can_fail(Node& node) {
  const auto* filter = node.as<Filter>();
  const auto* definitions = node.definitions();
  const auto is_risky = [](const BoundPtr& value) {
    return value->fallible || value->has_callback;
  };
  return (filter != nullptr && std::ranges::any_of(filter->predicates, is_risky)) ||
         (definitions != nullptr &&
          std::ranges::any_of(*definitions, is_risky, &Definition::value));
}

void route_through_join(const Route& route, const ColumnOrigins& origins,
                        std::vector<Route>& pending) {
  const Join& join = *route.node->as<Join>();
  const size_t side = origins.is_within(route.column, *route.node->inputs[0]) ? 0 : 1;
  // A single join must see all matches of a row, to tell that there are two.
  if (route.column == join.mark || (side == 1 && join.kind == JoinKind::Single)) return;
  // Taking rows from the other side of these would leave rows of this side wrongly unmatched.
  const bool is_risky =
      route.is_watched && join.kind != JoinKind::Inner && join.kind != JoinKind::Semi;
  if (is_risky && (side == 1 || join.keeps_unmatched_right())) return;
  pending.push_back(route.on_to(route.node->inputs[side], route.column));
  if (is_risky) return;
  const auto& own = side == 0 ? join.left_keys : join.right_keys;
  const auto& other = side == 0 ? join.right_keys : join.left_keys;
  for (size_t i = 0; i < own.size(); ++i) {
    if (own[i] != route.column) continue;
    pending.push_back(route.on_to(route.node->inputs[1 - side], other[i]));
  }
}

// The column that a Compute only copies or widens to make this one.
std::optional<ColumnId> same_integers_as(const Node& node, ColumnId id) {
  if (node.as<Compute>() == nullptr) return std::nullopt;
  const Bound& value = *node.as<Compute>()->value_of(id);
  if (value.is_column()) return value.column;
  if (!value.is_call(FunctionId::Cast) || !value.arguments[0]->is_column()) return std::nullopt;
  const DataType& from = value.arguments[0]->type;
  const bool widens = from.is_signed_integer() && value.type.is_signed_integer() &&
                      from.width() < value.type.width();
  return widens ? std::optional(value.arguments[0]->column) : std::nullopt;
}

// Says whether any scan took the filter.
bool send_to_scans(const Route& start, RuntimeFilterId filter, const ColumnOrigins& origins) {
  bool is_used = false;
  std::vector<Route> pending{start};
  for (size_t visits = 0; !pending.empty() && visits < kMaxVisits; ++visits) {
    Route route = pending.back();
    pending.pop_back();
    Node& node = *route.node;
    if (auto* scan = node.as<Scan>()) {
      scan->key_filters.push_back({route.column, filter, route.keeps_groups_whole});
      is_used = true;
    } else if (node.as<Join>() != nullptr) {
      route_through_join(route, origins, pending);
    } else if (const auto* stack = node.as<Union>()) {
      // It might reach the scans of only some of the inputs.
      if (route.keeps_groups_whole) continue;
      const size_t position = std::ranges::find(stack->ids, route.column) - stack->ids.begin();
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        pending.push_back(route.on_to(node.inputs[i], stack->sources[i][position]));
      }
    } else if (origins.definer(route.column) == &node) {
      if (const std::optional<ColumnId> source = same_integers_as(node, route.column)) {
        route.column = *source;
        pending.push_back(route);
      }
    } else {
      route.is_watched = route.is_watched || can_fail(node);
      const bool passes = node.as<Filter>() != nullptr || node.as<Compute>() != nullptr ||
                          node.as<RowOrder>() != nullptr ||
                          (node.as<Sort>() != nullptr && node.as<Sort>()->limit == SIZE_MAX) ||
                          node.as<Aggregate>() != nullptr;
      route.keeps_groups_whole |= route.is_watched && node.as<Aggregate>() != nullptr;
      if (passes) pending.push_back(route.on_to(node.inputs[0], route.column));
    }
  }
  return is_used;
}

void place_for_join(Plan& plan, Node& node, const ColumnOrigins& origins) {
  Join& join = *node.as<Join>();
  const bool keeps_unmatched_probes =
      join.builds_left ? join.keeps_unmatched_right() : join.keeps_unmatched_left();
  if (keeps_unmatched_probes || join.nulls_equal || node.estimated_rows == 0) return;
  Node* probe = node.inputs[join.builds_left ? 1 : 0];
  // Other keys than integers must be hashed, which pays only if many rows then drop out.
  const bool is_selective = node.estimated_rows < kHashedShare * probe->estimated_rows;
  for (const ColumnId key : join.builds_left ? join.right_keys : join.left_keys) {
    const auto filter = static_cast<RuntimeFilterId>(plan.runtime_filter_count);
    const bool is_used = (IntegerSet::supports(plan.field(key).type) || is_selective) &&
                         send_to_scans({probe, key, false}, filter, origins);
    join.runtime_filters.push_back(is_used ? std::optional(filter) : std::nullopt);
    if (is_used) ++plan.runtime_filter_count;
  }
}

}  // namespace

void place_runtime_filters(Plan& plan) {
  ColumnOrigins origins(plan);
  for (Node** root : plan.trees()) {
    origins.index(*root);
    for (Node** place : top_down(*root)) {
      if ((*place)->as<Join>() != nullptr) place_for_join(plan, **place, origins);
    }
  }
}

}  // namespace frazil

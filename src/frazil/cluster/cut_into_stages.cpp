// Works up from the scans, and cuts the plan wherever an operator needs rows that other tasks hold.
#include <unordered_set>

#include "frazil/base/check.h"
#include "frazil/cluster/stages.h"
#include "frazil/context/settings.h"
#include "frazil/operator/operators.h"
#include "frazil/plan/explain.h"
#include "frazil/plan/pruning.h"
#include "frazil/plan/reduction_state.h"

namespace frazil {
namespace {

using Reads = task_role::Inlet::Reads;
using KeyIds = std::vector<ColumnId>;

// In batches: the most rows that one task gathers for a limit, and that every task builds on.
constexpr size_t kGatheredBatches = 64;
constexpr size_t kBroadcastBatches = 512;
// What sending a row to its partition costs, where reading it and building on it cost one.
constexpr double kShuffleCost = 2;

// How a node's rows lie across tasks.
struct Spread {
  size_t parts = 1;
  bool is_ordered = true;
  // Lists of columns, any of which hashes a row to its part.
  std::vector<KeyIds> hashed_by = {};
};

class StageOutput final : public Source {
 public:
  explicit StageOutput(task_role::Inlet inlet) : inlet_(inlet) {}

  std::shared_ptr<const Dataset> open() const override { FRAZIL_UNREACHABLE(); }
  std::string describe() const override {
    static constexpr std::array kShares = {"one task's rows", "one piece", "all"};
    return fmt::format("{} of stage {}", kShares[static_cast<size_t>(inlet_.reads)],
                       inlet_.stage->number);
  }

 private:
  task_role::Inlet inlet_;
};

bool contains_all(const KeyIds& ids, const KeyIds& wanted) {
  return std::ranges::all_of(wanted, [&](ColumnId id) { return std::ranges::count(ids, id) > 0; });
}

// `ids`, with each of `from` replaced by its counterpart in `to`.
KeyIds counterparts(const KeyIds& ids, const KeyIds& from, const KeyIds& to) {
  KeyIds found;
  for (const size_t position : positions_of(ids, from)) found.push_back(to[position]);
  return found;
}

class StageCutter {
 public:
  StageCutter(Plan& plan, size_t partitions, StagedPlan& staged)
      : plan_(plan), partitions_(partitions), staged_(staged) {}

  void run(bool has_one_writer) {
    for (size_t number = 0; number < plan_.shared_count(); ++number) {
      Node*& root = plan_.shared(number).root;
      cut_tree(root);
      ClusterStage& stage = add_stage(root);
      stage.is_shared = true;
      shared_.push_back(&stage);
    }
    cut_tree(plan_.root);
    if (has_one_writer) gather(plan_.root);
    ClusterStage& last = add_stage(plan_.root);
    last.columns = plan_.result.ids;
    link_stages(staged_, last);
  }

 private:
  void cut_tree(Node*& root) {
    const std::vector<Node**> places = top_down(root);
    order_is_read_.insert(root);
    std::unordered_set<const Node*> repeated;  // The nodes that run in each round of a recursion.
    for (Node** place : places) {
      Node& node = **place;
      if (repeated.contains(&node)) repeated.insert(node.inputs.begin(), node.inputs.end());
      if (node.as<Recursion>() != nullptr) repeated.insert(node.inputs[1]);
      const auto* join = node.as<Join>();
      const bool passes_order =
          join != nullptr ? join->keeps_order
                          : order_is_read_.contains(&node) && node.as<Aggregate>() == nullptr;
      if (passes_order || node.reads_order())
        order_is_read_.insert(node.inputs.begin(), node.inputs.end());
    }
    for (size_t i = places.size(); i-- > 0;) {
      Node*& place = *places[i];
      if (!place->inputs.empty()) spreads_[place] = spreads_[place->inputs[0]];
      if (repeated.contains(place)) {
        keep_in_one_task(place);
      } else {
        std::visit([&](auto& operation) { cut(place, operation); }, place->operation);
      }
    }
  }

  // The rounds of a recursion all run in one task, which gathers the tables that they read.
  void keep_in_one_task(Node*& place) {
    if (auto* scan = place->as<Scan>(); scan != nullptr && !scan->round_of) {
      cut(place, *scan);
      gather(place);
    } else if (place->as<Union>() != nullptr) {
      task_role::Members members;
      members.parts.emplace_back();
      for (size_t input = 0; input < place->inputs.size(); ++input)
        members.parts[0].push_back({input, 0});
      staged_.roles[place] = std::move(members);
    }
  }

  template <typename Operation>
  void cut(Node*& place, Operation& /*operation*/) {
    if constexpr (!requires(Operation streaming) { streaming.predicates; } &&
                  !std::is_same_v<Operation, Compute> && !std::is_same_v<Operation, Explode>) {
      run_in_one_task(*place);
    }
  }

  void cut(Node*& place, Scan& scan) {
    if (scan.shared != nullptr) return read_shared(*place, scan);
    const std::vector<ScanPiece> pieces = scan_pieces(scan, *scan.dataset);
    const size_t parts = std::clamp<size_t>(pieces.size(), 1, partitions_);
    std::vector<size_t> starts{0};
    for (size_t part = 1; part < parts; ++part)
      starts.push_back(pieces[part * pieces.size() / parts].morsel);
    starts.push_back(scan.dataset->morsel_count());
    staged_.roles[place] = task_role::Morsels{std::move(starts)};
    spreads_[place] = {parts};
  }

  void read_shared(Node& node, Scan& scan) {
    const ClusterStage& stage = *shared_[std::exchange(scan.shared, nullptr)->number];
    KeyIds stored;
    KeyIds own;
    for (Scan::Read& read : scan.columns) {
      stored.push_back(static_cast<ColumnId>(read.source));
      own.push_back(read.id);
      read.source = positions_of({&stored.back(), 1}, stage.columns)[0];
    }
    set_inlet(node, {&stage, Reads::Task});
    Spread spread = spreads_[stage.root];
    std::erase_if(spread.hashed_by,
                  [&](const KeyIds& keys) { return !contains_all(stored, keys); });
    for (KeyIds& keys : spread.hashed_by) keys = counterparts(keys, stored, own);
    spreads_[&node] = std::move(spread);
  }

  void cut(Node*& place, RowOrder& /*order*/) {
    if (spreads_[place].parts > 1) share_row_order(staged_, place);
  }

  void cut(Node*& place, RowIndex& /*index*/) { count_rows(*place); }

  void cut(Node*& place, Slice& slice) {
    if (spreads_[place].parts == 1) return;
    const auto offset = static_cast<size_t>(slice.offset);
    const size_t reach =
        slice.offset < 0 ? 0 - offset : offset + std::min(slice.length, max_gathered_ + 1);
    if (reach > max_gathered_) return count_rows(*place);
    add_above(place->inputs[0], Slice{std::min<int64_t>(slice.offset, 0), reach});
    gather_inputs(*place);
  }

  void cut(Node*& place, Sort& sort) {
    spreads_[place].is_ordered = true;
    if (spreads_[place].parts == 1) return;
    if (sort.limit <= max_gathered_) {
      add_above(place->inputs[0], sort);
      return gather_inputs(*place);
    }
    Node*& input = place->inputs[0];
    ClusterStage& sampled = exchange(input, Reads::Task);
    sampled.sample_for = &sort;
    sampled.ranges = partitions_;
    split(input, sort.keys).sampled = &sampled;
    spreads_[place] = {partitions_};
    if (sort.limit == SIZE_MAX) return;
    count_rows(add_above(place, Slice{0, sort.limit}));
  }

  void cut(Node*& place, Aggregate& groups) {
    Node& node = *place;
    Node*& input = node.inputs[0];
    if (!holds_together(input, groups.keys)) {
      if (groups.is_streaming()) {
        const auto position = node.reads_order() ? std::optional(number_rows(input)) : std::nullopt;
        Node& partial = add_above(input, split_off_partial(plan_, groups, position));
        partial.location = node.location;
        partial.estimated_rows = node.estimated_rows;
        partial.outputs = partial.as<Aggregate>()->columns();
        std::ranges::sort(partial.outputs);
        partial.outputs.erase(std::ranges::unique(partial.outputs).begin(), partial.outputs.end());
      } else if (groups.keys.empty()) {
        run_in_one_task(node);
      }
      groups.keys.empty() ? gather(input) : shuffle(input, groups.keys);
    }
    spreads_[&node] = spreads_[input];
    spreads_[&node].is_ordered = groups.keys.empty();
  }

  void cut(Node*& place, Window& window) {
    Node& node = *place;
    Node*& input = node.inputs[0];
    if (holds_together(input, window.keys)) return;
    if (window.keys.empty()) return run_in_one_task(node);
    KeyIds positions;
    if (spreads_[input].is_ordered && order_is_read_.contains(&node))
      positions.push_back(number_rows(input));
    shuffle(input, window.keys);
    spreads_[&node] = spreads_[input];
    restore_order(place, positions);
  }

  void cut(Node*& place, Join& join) {
    Node& node = *place;
    Node*& build = node.inputs[join.builds_left ? 0 : 1];
    Node*& probe = node.inputs[join.builds_left ? 1 : 0];

    const bool is_local = spreads_[build].parts == 1 && spreads_[probe].parts == 1;
    const bool keeps_order = join.keeps_order;
    if (is_local || should_broadcast(join, *build, *probe)) {
      if (!is_local) exchange(build, Reads::All);
      spreads_[&node] = spreads_[probe];
    } else if (join.left_keys.empty() || (keeps_order && join.keeps_unmatched_right() &&
                                          !spreads_[node.inputs[0]].is_ordered)) {
      run_in_one_task(node);
    } else {
      partition_join(place, join);
    }
    if (place == &node) spreads_[&node].is_ordered = keeps_order;
    offer_keys(join, build, *probe);
  }

  // As a stage of its own, the build side can also filter the scans of earlier stages.
  void offer_keys(const Join& join, Node*& build, Node& probe) {
    if (std::ranges::none_of(join.runtime_filters, [](const auto& filter) { return bool(filter); }))
      return;
    const auto is_inlet = [&](Node** place) {
      return staged_.role_of<task_role::Inlet>(*place) != nullptr;
    };
    Node* root = &probe;
    if (std::ranges::none_of(top_down(root), is_inlet)) return;
    // A scan of a shared plan may have filters and column ids of its own.
    if (!is_inlet(&build) || staged_.role_of<task_role::Inlet>(build)->stage->is_shared)
      exchange(build, Reads::Task);
    for (size_t i = 0; i < join.runtime_filters.size(); ++i) {
      if (!join.runtime_filters[i]) continue;
      staged_.builds[*join.runtime_filters[i]] = {
          staged_.role_of<task_role::Inlet>(build)->stage,
          (join.builds_left ? join.left_keys : join.right_keys)[i]};
    }
  }

  bool should_broadcast(const Join& join, const Node& build, const Node& probe) {
    // Only a task that has seen all probing rows knows which of the build side's have a match.
    if (join.builds_left ? join.keeps_unmatched_left() || join.tests_existence()
                         : join.keeps_unmatched_right()) {
      return false;
    }
    if (join.left_keys.empty()) return true;
    const double rows = build.estimated_rows;
    if (rows == 0) return spreads_[&build].parts == 1;
    return rows <= static_cast<double>(settings().batch_rows * kBroadcastBatches) &&
           rows * static_cast<double>(partitions_ - 1) <=
               kShuffleCost * (rows + probe.estimated_rows);
  }

  void partition_join(Node*& place, Join& join) {
    Node& node = *place;
    KeyIds positions;
    if (join.keeps_order && spreads_[node.inputs[0]].is_ordered) {
      positions.push_back(number_rows(node.inputs[0]));
      if (!join.tests_existence() && spreads_[node.inputs[1]].is_ordered)
        positions.push_back(number_rows(node.inputs[1]));
      join.keeps_order = false;
    }
    // A side that is hashed by some of its keys stays, and the other follows it.
    std::array keys{join.left_keys, join.right_keys};
    for (const size_t side : {join.builds_left ? 1 : 0, join.builds_left ? 0 : 1}) {
      const auto& known = spreads_[node.inputs[side]].hashed_by;
      const auto usable = std::ranges::find_if(
          known, [&](const KeyIds& hashed) { return contains_all(keys[side], hashed); });
      if (usable == known.end()) continue;
      keys[1 - side] = counterparts(*usable, keys[side], keys[1 - side]);
      keys[side] = *usable;
      break;
    }
    Spread spread{partitions_, false};
    for (size_t side = 0; side < 2; ++side) {
      if (std::ranges::count(spreads_[node.inputs[side]].hashed_by, keys[side]) == 0)
        shuffle(node.inputs[side], keys[side]);
      const bool gets_nulls =
          side == 0 ? join.keeps_unmatched_right() : join.keeps_unmatched_left();
      if (!gets_nulls) spread.hashed_by.push_back(keys[side]);
    }
    spreads_[&node] = std::move(spread);
    restore_order(place, positions);
  }

  void cut(Node*& place, Union& /*stack*/) {
    const size_t inputs = place->inputs.size();
    task_role::Members members;
    bool is_ordered = false;
    bool may_share = false;  // Inputs of one part each share tasks with their neighbours.
    for (size_t input = 0; input < inputs; ++input) {
      const Spread& spread = spreads_[place->inputs[input]];
      is_ordered = is_ordered || spread.is_ordered;
      for (size_t part = 0; part < spread.parts; ++part) {
        if (!may_share || spread.parts > 1 ||
            members.parts.back().size() >= divide_up(inputs, partitions_)) {
          members.parts.emplace_back();
        }
        members.parts.back().push_back({input, part});
      }
      may_share = spread.parts == 1;
    }
    spreads_[place] = {members.parts.size(), is_ordered};
    staged_.roles[place] = std::move(members);
  }

  // Whether rows with equal keys are in one part.
  bool holds_together(const Node* node, const KeyIds& keys) {
    const Spread& spread = spreads_[node];
    return spread.parts == 1 || std::ranges::any_of(spread.hashed_by, [&](const KeyIds& hashed) {
             return contains_all(keys, hashed);
           });
  }

  void run_in_one_task(Node& node) {
    if (std::ranges::any_of(node.inputs, [&](Node* input) { return spreads_[input].parts > 1; }))
      staged_.remarks[&node] = describe(plan_, node) + " has no distributed form";
    gather_inputs(node);
  }

  void gather_inputs(Node& node) {
    for (Node*& input : node.inputs) gather(input);
    spreads_[&node] = {};
  }

  void gather(Node*& place) {
    if (spreads_[place].parts > 1) exchange(place, Reads::All);
  }

  void shuffle(Node*& place, const KeyIds& keys) {
    split(place, keys);
    spreads_[place] = {partitions_, false, {keys}};
  }

  ClusterStage& split(Node*& place, const KeyIds& keys) {
    ClusterStage& stage = exchange(place, Reads::Piece);
    stage.pieces = partitions_;
    stage.split_keys = keys;
    return stage;
  }

  void count_rows(Node& node) {
    if (spreads_[&node].parts > 1)
      staged_.roles[&node] = task_role::Counted{&exchange(node.inputs[0], Reads::Task)};
  }

  ColumnId number_rows(Node*& place) {
    const ColumnId id = plan_.add_column({"row order", UInt64});
    Node& order = add_above(place, RowOrder{id});
    order.outputs.push_back(id);
    share_row_order(staged_, place);
    return id;
  }

  void restore_order(Node*& place, const KeyIds& positions) {
    if (positions.empty()) return;
    Node& node = *place;
    Node& sort = add_above(
        place, Sort{positions, std::vector<SortOrder>(positions.size(), {.nulls_last = true})});
    node.outputs.insert(node.outputs.end(), positions.begin(), positions.end());
    cut(place, *sort.as<Sort>());
  }

  Node& add_above(Node*& place, Node::Operation operation) {
    Node* node = plan_.add(std::move(operation), {place});
    node->outputs = place->outputs;
    node->estimated_rows = place->estimated_rows;
    spreads_[node] = spreads_[place];
    return *(place = node);
  }

  ClusterStage& add_stage(Node* root) {
    return staged_.made.emplace_back(ClusterStage{root, root->outputs, spreads_[root].parts});
  }

  // Makes the tree a stage, and leaves a scan of that in its place.
  ClusterStage& exchange(Node*& place, Reads reads) {
    ClusterStage& stage = add_stage(place);
    Scan scan;
    for (const ColumnId id : stage.columns) scan.columns.push_back({id, scan.columns.size()});
    Node& inlet = add_above(place, std::move(scan));
    inlet.inputs.clear();
    set_inlet(inlet, {&stage, reads});
    if (reads == Reads::All) spreads_[&inlet] = {1, spreads_[&inlet].is_ordered};
    return stage;
  }

  void set_inlet(Node& node, task_role::Inlet inlet) {
    node.as<Scan>()->source = std::make_shared<StageOutput>(inlet);
    staged_.roles[&node] = inlet;
  }

  Plan& plan_;
  size_t partitions_;
  StagedPlan& staged_;
  size_t max_gathered_ = settings().batch_rows * kGatheredBatches;
  std::unordered_map<const Node*, Spread> spreads_;
  std::unordered_set<const Node*> order_is_read_;  // Of those nodes' rows, by something above.
  std::vector<const ClusterStage*> shared_;
};

}  // namespace

void cut_into_stages(Plan& plan, size_t partitions, bool has_one_writer, StagedPlan& staged) {
  StageCutter(plan, partitions, staged).run(has_one_writer);
}

}  // namespace frazil

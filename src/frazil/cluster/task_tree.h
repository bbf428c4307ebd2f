// One task's own copy of its stage's tree, narrowed to its part of the rows.
#pragma once

#include <map>

#include "frazil/cluster/pieces.h"
#include "frazil/cluster/stages.h"

namespace frazil {

struct PieceName {
  size_t stage;
  size_t task;
  size_t piece;

  auto operator<=>(const PieceName&) const = default;
};

// What the coordinator learned from all the tasks of a stage.
struct StageSummary {
  std::vector<size_t> rows;  // Of each task.
  Batch bounds;              // If they took samples.
};

using StageSummaries = std::map<const ClusterStage*, StageSummary>;

class TaskTree {
 public:
  TaskTree(const Plan& plan, const StagedPlan& staged, const ClusterStage& stage, size_t task,
           const StageSummaries& summaries);

  // Ascending.
  std::vector<PieceName> inputs() const;
  // Takes those, in that order, and gives the runtime filters that they fill. Needs a QueryContext.
  RuntimeFilters connect(std::span<const Chunks> inputs);
  const Node& root() const { return *root_; }

 private:
  struct Reader {
    Node* scan;
    const ClusterStage* stage;
    std::vector<PieceName> pieces;
  };
  using Pending = std::vector<std::pair<Node**, size_t>>;

  void adapt(Node& node, const TaskRole& role, size_t part, const StageSummaries& summaries,
             Pending& pending);

  const Plan& plan_;

  std::deque<Node> nodes_;
  Node* root_;
  std::vector<Reader> readers_;
  std::vector<ClusterStage::EarlyFilter> early_filters_;
};

}  // namespace frazil

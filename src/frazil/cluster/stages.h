// An optimized plan, cut into stages for a cluster.
//
// A stage is a tree of ordinary nodes that several tasks run, each on its own *part* of the rows.
// A task's output is one or more *pieces*, which the scans of later stages read. Wherever rows have
// an order, the parts one after another have that order.
#pragma once

#include <deque>
#include <unordered_map>

#include "frazil/plan/plan.h"

namespace frazil {

struct ClusterStage {
  // A runtime filter of a join in a later stage, made here from the rows that it will build on.
  struct EarlyFilter {
    RuntimeFilterId filter;
    const ClusterStage* build;
    size_t column;
    size_t scanned_rows;  // That it could filter.
  };

  Node* root;
  std::vector<ColumnId> columns;
  size_t tasks;
  bool is_shared = false;

  // With keys, the output is split: by the ranges of `sampled` if that is set, and else by hash.
  size_t pieces = 1;
  std::vector<ColumnId> split_keys = {};
  const ClusterStage* sampled = nullptr;
  // The sort, if any, whose keys the tasks take samples of.
  const Sort* sample_for = nullptr;
  size_t ranges = 0;

  size_t number = 0;
  std::vector<EarlyFilter> early_filters = {};
  // The stages whose pieces its tasks may read, and those whose summaries they need.
  std::vector<const ClusterStage*> sources = {};
  std::vector<const ClusterStage*> summaries = {};
  std::vector<std::string> remarks = {};
};

// What a task changes in a node before it runs it.
namespace task_role {

// A scan of a source. Part `i` has the morsels from `starts[i]` up to the next.
struct Morsels {
  std::vector<size_t> starts;
};
// A scan of an earlier stage. Part `i` has task `i`'s output; piece `i` of every task's; or all.
struct Inlet {
  enum class Reads : uint8_t { Task, Piece, All };

  const ClusterStage* stage;
  Reads reads;
};
// A union. Each of its parts is some parts of its inputs.
struct Members {
  struct Member {
    size_t input;
    size_t part;
  };
  std::vector<std::vector<Member>> parts;
};
// A slice or row index over the tasks of that stage, which goes by the rows of those before.
struct Counted {
  const ClusterStage* stage;
};
// A row order that all parts share.
struct Numbered {};

}  // namespace task_role

using TaskRole = std::variant<task_role::Morsels, task_role::Inlet, task_role::Members,
                              task_role::Counted, task_role::Numbered>;

struct StagedPlan {
  template <typename Role>
  const Role* role_of(const Node* node) const {
    const auto found = roles.find(node);
    return found != roles.end() ? std::get_if<Role>(&found->second) : nullptr;
  }

  std::deque<ClusterStage> made;
  std::vector<ClusterStage*>
      stages;  // By number: each after those that it needs. The last gives the result.
  std::unordered_map<const Node*, TaskRole> roles;
  // The stage that holds all the rows which a runtime filter's join builds on, and their key.
  std::unordered_map<RuntimeFilterId, std::pair<const ClusterStage*, ColumnId>> builds;
  std::unordered_map<const Node*, std::string> remarks;
};

// Changes the plan, which must outlive the result. With `has_one_writer`, the last stage is one
// task.
void cut_into_stages(Plan& plan, size_t partitions, bool has_one_writer, StagedPlan& staged);

// Makes the RowOrder in that place ascend through all parts, or replaces it by what does.
void share_row_order(StagedPlan& staged, Node*& place);

// Numbers the stages that `last` needs, and fills in what each needs of the others.
void link_stages(StagedPlan& staged, ClusterStage& last);

std::string explain_stage(const Plan& plan, const ClusterStage& stage);

}  // namespace frazil

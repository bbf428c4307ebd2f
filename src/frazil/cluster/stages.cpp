#include "frazil/cluster/stages.h"

#include <unordered_set>

#include "frazil/base/check.h"
#include "frazil/base/tree.h"
#include "frazil/operator/operators.h"
#include "frazil/plan/explain.h"

namespace frazil {
namespace {

void add_early_filters(const StagedPlan& staged, const Scan& scan,
                       std::unordered_set<RuntimeFilterId>& known, ClusterStage& stage) {
  for (const Scan::KeyFilter& wanted : scan.key_filters) {
    const auto found = staged.builds.find(wanted.filter);
    if (found == staged.builds.end() || !scan.dataset) continue;
    const auto [build, key] = found->second;
    if (!known.insert(found->first).second) continue;
    stage.early_filters.push_back({found->first, build, positions_of({&key, 1}, build->columns)[0],
                                   scan.dataset->estimated_rows()});
    stage.sources.push_back(build);
    stage.summaries.push_back(build);
  }
}

void link_stage(const StagedPlan& staged, ClusterStage& stage) {
  std::unordered_set<RuntimeFilterId> known_filters;
  if (stage.sampled != nullptr) stage.summaries.push_back(stage.sampled);
  for (Node** place : top_down(stage.root)) {
    const Node* node = *place;
    if (const auto* join = node->as<Join>()) {
      for (const auto& filter : join->runtime_filters) {
        if (filter) known_filters.insert(*filter);
      }
    }
    if (const auto* scan = node->as<Scan>()) add_early_filters(staged, *scan, known_filters, stage);
    if (const auto* inlet = staged.role_of<task_role::Inlet>(node))
      stage.sources.push_back(inlet->stage);
    if (const auto* counted = staged.role_of<task_role::Counted>(node))
      stage.summaries.push_back(counted->stage);
    if (const auto remark = staged.remarks.find(node); remark != staged.remarks.end())
      stage.remarks.push_back(remark->second);
  }
}

}  // namespace

void link_stages(StagedPlan& staged, ClusterStage& last) {
  std::unordered_map<const ClusterStage*, ClusterStage*> owned;
  for (ClusterStage& stage : staged.made) link_stage(staged, *(owned[&stage] = &stage));
  const ClusterStage* const root = &last;
  fold_tree<size_t>(
      root, [](const ClusterStage* stage) { return std::span(stage->sources); },
      [&](const ClusterStage* stage, const std::vector<size_t>& /*needed*/) {
        staged.stages.push_back(owned[stage]);
        return staged.stages.back()->number = staged.stages.size() - 1;
      });
}

std::string explain_stage(const Plan& plan, const ClusterStage& stage) {
  std::string text =
      fmt::format("STAGE {}: {} task{}", stage.number, stage.tasks, stage.tasks == 1 ? "" : "s");
  if (!stage.split_keys.empty()) {
    text += fmt::format(", into {} pieces by the {} of", stage.pieces,
                        stage.sampled != nullptr ? "range" : "hash");
    for (const ColumnId& key : stage.split_keys)
      text += (&key == stage.split_keys.data() ? " " : ", ") + plan.field(key).name;
  }
  for (const ClusterStage::EarlyFilter& early : stage.early_filters)
    text += fmt::format("; filtered by the keys of stage {} if they are few", early.build->number);
  for (const std::string& remark : stage.remarks) text += "; " + remark;
  return text + "\n" + explain_tree(plan, *stage.root, 1);
}

}  // namespace frazil

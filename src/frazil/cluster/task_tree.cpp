#include "frazil/cluster/task_tree.h"

#include <numeric>
#include <set>

#include "frazil/algorithm/filter_keys.h"
#include "frazil/algorithm/integer_set.h"
#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/plan/table_source.h"

namespace frazil {
namespace {

// A row's place among all parts is its part's number, and then this many bits.
constexpr int kRowInPartBits = 40;
// Every task reads all the keys of an early filter, so it must have this many rows to test for
// each.
constexpr size_t kTestsForKey = 2;

std::vector<PieceName> pieces_for(const task_role::Inlet& inlet, size_t part) {
  using Reads = task_role::Inlet::Reads;
  const ClusterStage& stage = *inlet.stage;
  if (inlet.reads == Reads::Task) return {{stage.number, part, 0}};
  std::vector<PieceName> pieces;
  for (size_t task = 0; task < stage.tasks; ++task) {
    for (size_t piece = 0; piece < stage.pieces; ++piece) {
      if (inlet.reads == Reads::All || piece == part) pieces.push_back({stage.number, task, piece});
    }
  }
  return pieces;
}

std::vector<PieceName> all_pieces(const ClusterStage* stage) {
  return pieces_for({stage, task_role::Inlet::Reads::All}, 0);
}

// Null if the keys do not fit in memory.
std::shared_ptr<const IntegerSet> key_set(const Dataset& rows, size_t column) {
  if (!fits_in_memory(rows.estimated_rows() * 2 * sizeof(uint64_t))) return nullptr;
  std::vector<Column> keys;
  for (size_t morsel = 0; morsel < rows.morsel_count(); ++morsel) {
    const auto reader = rows.open(morsel, {&column, 1});
    while (reader->advance(SIZE_MAX) > 0)
      keys.push_back(as_filter_keys(reader->read(column, nullptr)));
  }
  return std::make_shared<IntegerSet>(
      concat_columns(as_filter_keys(Column::empty(rows.schema()[column].type)).type(), keys),
      rows.estimated_rows() + 8 * preferred_morsel_rows());
}

void apply_counts(Node& node, std::span<const size_t> rows, size_t part) {
  const size_t before = std::reduce(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(part));
  if (auto* index = node.as<RowIndex>()) {
    index->offset += before;
    return;
  }
  Slice& slice = *node.as<Slice>();
  const auto [first, count] = slice.within(std::reduce(rows.begin(), rows.end()));
  const auto own = [&](size_t row) {
    return std::clamp(row, before, before + rows[part]) - before;
  };
  slice = {static_cast<int64_t>(own(first)), own(first + count) - own(first)};
}

}  // namespace

TaskTree::TaskTree(const Plan& plan, const StagedPlan& staged, const ClusterStage& stage,
                   size_t task, const StageSummaries& summaries)
    : plan_(plan), root_(stage.root) {
  std::set<RuntimeFilterId> wanted;
  for (Pending pending{{&root_, task}}; !pending.empty();) {
    const auto [place, part] = pending.back();
    pending.pop_back();
    const auto role = staged.roles.find(*place);
    Node& node = *(*place = &nodes_.emplace_back(**place));
    if (const auto* scan = node.as<Scan>()) {
      for (const Scan::KeyFilter& test : scan->key_filters) wanted.insert(test.filter);
    }
    if (role != staged.roles.end()) adapt(node, role->second, part, summaries, pending);
    if (node.as<Union>() != nullptr) continue;
    for (Node*& input : node.inputs) pending.emplace_back(&input, part);
  }
  for (const ClusterStage::EarlyFilter& early : stage.early_filters) {
    const std::vector<size_t>& rows = summaries.at(early.build).rows;
    if (wanted.contains(early.filter) &&
        std::reduce(rows.begin(), rows.end()) * kTestsForKey <= early.scanned_rows / stage.tasks) {
      early_filters_.push_back(early);
    }
  }
}

void TaskTree::adapt(Node& node, const TaskRole& role, size_t part, const StageSummaries& summaries,
                     Pending& pending) {
  const Overloaded visitors{
      [&](const task_role::Morsels& morsels) {
        node.as<Scan>()->first_morsel = morsels.starts[part];
        node.as<Scan>()->end_morsel = morsels.starts[part + 1];
      },
      [&](const task_role::Inlet& inlet) {
        readers_.push_back({&node, inlet.stage, pieces_for(inlet, part)});
      },
      [&](const task_role::Members& members) {
        const auto& own = members.parts[part];
        auto& sources = node.as<Union>()->sources;
        for (size_t i = 0; i < own.size(); ++i) {
          node.inputs[i] = node.inputs[own[i].input];
          sources[i] = sources[own[i].input];
          pending.emplace_back(&node.inputs[i], own[i].part);
        }
        node.inputs.resize(own.size());
        sources.resize(own.size());
      },
      [&](const task_role::Counted& counted) {
        apply_counts(node, summaries.at(counted.stage).rows, part);
      },
      [&](task_role::Numbered) { node.as<RowOrder>()->first = uint64_t{part} << kRowInPartBits; },
  };
  std::visit(visitors, role);
}

std::vector<PieceName> TaskTree::inputs() const {
  std::set<PieceName> names;
  for (const Reader& reader : readers_) names.insert(reader.pieces.begin(), reader.pieces.end());
  for (const ClusterStage::EarlyFilter& early : early_filters_) {
    std::ranges::copy(all_pieces(early.build), std::inserter(names, names.end()));
  }
  return {names.begin(), names.end()};
}

RuntimeFilters TaskTree::connect(std::span<const Chunks> inputs) {
  const std::vector<PieceName> names = this->inputs();
  if (names.size() != inputs.size())
    fail<ArgumentError>("this task takes {} pieces, not {}", names.size(), inputs.size());
  const auto dataset_of = [&](const ClusterStage* stage, std::span<const PieceName> pieces) {
    Chunks chunks;
    for (const PieceName& piece : pieces) {
      const Chunks& own = inputs[std::ranges::lower_bound(names, piece) - names.begin()];
      chunks.insert(chunks.end(), own.begin(), own.end());
    }
    return chunks_dataset(std::move(chunks), plan_.types(stage->columns));
  };
  for (const auto& [scan, stage, pieces] : readers_)
    scan->as<Scan>()->dataset = dataset_of(stage, pieces);
  RuntimeFilters filters(plan_.runtime_filter_count);
  for (const auto& [filter, build, column, scanned_rows] : early_filters_)
    filters[filter] = key_set(*dataset_of(build, all_pieces(build)), column);
  return filters;
}

}  // namespace frazil

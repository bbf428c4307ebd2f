// Groups whose expressions need their rows: medians, lists, anything at all. Rows are partitioned
// by key, and each part's groups go through the segment evaluator together.
#include <numeric>

#include "frazil/algorithm/grouper.h"
#include "frazil/algorithm/partition.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/settings.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/operator/aggregate/repeat_merger.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/partitions.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/operator/window/long_segment.h"
#include "frazil/plan/table_source.h"

namespace frazil {
namespace {

class LocalPartition final : public LocalOperator {
 public:
  explicit LocalPartition(Partitions& partitions) : writer_(partitions) {}

  void push(Batch batch) override { writer_.add(std::move(batch), morsel()); }
  void end_morsel() override { writer_.flush(); }

 private:
  Partitions::Writer writer_;
};

class PartitionSink final : public Operator {
 public:
  PartitionSink(std::shared_ptr<Partitions> partitions, std::shared_ptr<RepeatMerger> merger)
      : partitions_(std::move(partitions)), merger_(std::move(merger)) {}

  std::unique_ptr<LocalOperator> make_local() override {
    if (merger_) return merger_->make_local(*partitions_);
    return std::make_unique<LocalPartition>(*partitions_);
  }
  void finish() override { partitions_->seal(); }

 private:
  std::shared_ptr<Partitions> partitions_;
  std::shared_ptr<RepeatMerger> merger_;
};

// The rows that wait in the partitions, and what is computed from them.
struct KeptRows {
  std::vector<ColumnId> ids;
  std::vector<size_t> keys;
  std::vector<BoundPtr> values;
};

class SegmentFeed final : public SimpleFeed {
 public:
  SegmentFeed(const Plan& plan, const Node& node, std::shared_ptr<Partitions> partitions,
              std::shared_ptr<RepeatMerger> merger, KeptRows rows)
      : SimpleFeed(plan.types(node.outputs)),
        partitions_(std::move(partitions)),
        merger_(std::move(merger)),
        inputs_(std::move(rows.ids)),
        key_types_(plan.types(node.as<Aggregate>()->keys)),
        keys_(std::move(rows.keys)),
        values_(std::move(rows.values)),
        outputs_(positions_of(node.outputs, node.as<Aggregate>()->columns())) {}

  size_t prepare() override { return partitions_->size(); }

  void produce(size_t index, const Emit& emit) override {
    partitions_->for_each_part(index, [&](BatchStore& store) {
      if (store.rows() == 0 && !keys_.empty()) return;
      // With one group in all, taking it in pieces also brings in the other threads.
      const bool is_large = (keys_.empty() && (store.rows() > preferred_morsel_rows() ||
                                               makes_long_range(values_))) ||
                            (store.byte_size() > worker_share() && has_one_key(store, keys_));
      const size_t input_rows = merger_ ? merger_->input_rows.load() : store.rows();
      Batch groups = is_large ? aggregate_large(store) : aggregate(take_whole(store));
      // With other threads, this many rows might have been spread.
      if (partitions_->size() == 1 && groups.rows > 1 && input_rows >= settings().batch_rows)
        groups = in_partition_order(groups, keys_.size());
      emit(groups.select(outputs_));
    });
  }

 private:
  Batch aggregate_large(BatchStore& store) const {
    Grouper grouper(key_types_);
    uint32_t id = 0;
    if (!keys_.empty()) grouper.insert(store.read(0).select(keys_).slice(0, 1).columns, 1, &id);
    Batch result{1, grouper.finish()};
    LongSegment segment(
        store, inputs_,
        keys_.empty() ? LongSegment::Sharing::Alone : LongSegment::Sharing::WithOthers);
    for (const BoundPtr& value : values_) {
      const BoundPtr prepared = segment.prepare(value);
      result.columns.push_back(segment.read({&prepared, 1}, 0, 1).columns[0]);
    }
    for (size_t i = 0; i < store.size(); ++i) store.drop(i);
    return result;
  }

  Batch aggregate(Batch rows) const {
    Batch result{1, {}};
    Indices offsets = single_segment(rows.rows);
    if (!keys_.empty()) {
      Grouper grouper(key_types_);
      Vector<uint32_t> ids(rows.rows);
      grouper.insert(rows.select(keys_).columns, rows.rows, ids.data());
      const GroupedRows groups = group_rows(ids, grouper.size());
      result.rows = grouper.size();
      result.columns = grouper.finish();
      if (!std::ranges::is_sorted(groups.rows)) rows = rows.take(groups.rows);
      offsets = groups.offsets;
    }
    ColumnsById columns;
    for (size_t i = 0; i < inputs_.size(); ++i) columns[inputs_[i]] = std::move(rows.columns[i]);
    for (const Segmented& value : evaluate_segments(values_, columns, offsets)) {
      result.columns.push_back(value.values);
    }
    return result;
  }

  std::shared_ptr<Partitions> partitions_;
  std::shared_ptr<RepeatMerger> merger_;
  std::vector<ColumnId> inputs_;
  std::vector<DataType> key_types_;
  std::vector<size_t> keys_;
  std::vector<BoundPtr> values_;
  std::vector<size_t> outputs_;
};

}  // namespace

Blocking make_segment_aggregate(const Plan& plan, const Node& node) {
  const Aggregate& aggregate = *node.as<Aggregate>();
  const std::vector<ColumnId>& inputs = node.inputs[0]->outputs;
  KeptRows rows{inputs, positions_of(aggregate.keys, inputs), values_of(aggregate.definitions)};
  const std::shared_ptr<RepeatMerger> merger = RepeatMerger::of(plan, node);
  if (merger) {
    rows.ids = merger->ids;
    rows.values = merger->values;
    std::iota(rows.keys.begin(), rows.keys.end(), 0);
  }
  const auto partitions =
      std::make_shared<Partitions>(merger ? merger->types : plan.types(inputs), rows.keys);
  return {std::make_shared<PartitionSink>(partitions, merger),
          std::make_shared<SegmentFeed>(plan, node, partitions, merger, std::move(rows))};
}

}  // namespace frazil

// Groups whose expressions need their rows: medians, lists, anything at all. Rows are partitioned
// by key, and each part's groups go through the segment evaluator together.
//
// While memory is plentiful the rows are only kept, and are arranged once all are there.
#include <atomic>

#include "frazil/algorithm/grouper.h"
#include "frazil/algorithm/partition.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/settings.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/operator/aggregate/repeat_merger.h"
#include "frazil/operator/arranged_rows.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/partitions.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/operator/window/long_segment.h"
#include "frazil/parallel/thread_pool.h"
#include "frazil/plan/table_source.h"

namespace frazil {
namespace {

struct WaitingRows {
  // Sorts after all of a morsel's rows that were kept.
  static size_t place_in(size_t morsel, size_t kept_batch = UINT32_MAX) {
    return morsel << 32 | kept_batch;
  }

  WaitingRows(const std::vector<DataType>& types, const std::vector<size_t>& keys, bool keeps)
      : kept(types), partitions(types, keys), are_all_kept(keeps) {}

  void partition_kept() {
    const std::vector<size_t> starts =
        kept.cut_into_runs(2 * settings().batch_rows, buffer_share());
    parallel_for(starts.size() - 1, [&](size_t run) {
      std::vector<Cut> cuts;
      for (size_t i = starts[run]; i < starts[run + 1]; ++i) {
        if (i > starts[run] && kept.morsel_of(i) == kept.morsel_of(i - 1)) continue;
        cuts.push_back({kept.first_row_of(i) - kept.first_row_of(starts[run]),
                        place_in(kept.morsel_of(i), i)});
      }
      partitions.add(take_run(kept, starts[run], starts[run + 1]), cuts);
    });
    kept.clear();
    are_all_kept = false;
  }

  BatchStore kept;
  Partitions partitions;
  std::atomic<bool> are_all_kept;
};

class LocalPartition final : public LocalOperator {
 public:
  explicit LocalPartition(WaitingRows& rows)
      : rows_(rows), keeper_(rows.kept), writer_(rows.partitions) {}

  void push(Batch batch) override {
    if (rows_.are_all_kept && should_spill()) rows_.are_all_kept = false;
    rows_.are_all_kept ? keeper_.add(std::move(batch), morsel())
                       : writer_.add(std::move(batch), WaitingRows::place_in(morsel()));
  }
  void end_morsel() override {
    keeper_.flush();
    writer_.flush();
  }

 private:
  WaitingRows& rows_;
  BatchStore::Writer keeper_;
  Partitions::Writer writer_;
};

class PartitionSink final : public Operator {
 public:
  PartitionSink(std::shared_ptr<WaitingRows> rows, std::shared_ptr<RepeatMerger> merger)
      : rows_(std::move(rows)), merger_(std::move(merger)) {}

  std::unique_ptr<LocalOperator> make_local() override {
    if (merger_) return merger_->make_local(rows_->partitions);
    return std::make_unique<LocalPartition>(*rows_);
  }

 private:
  std::shared_ptr<WaitingRows> rows_;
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
  SegmentFeed(const Plan& plan, const Node& node, std::shared_ptr<WaitingRows> waiting,
              std::shared_ptr<RepeatMerger> merger, KeptRows rows)
      : SimpleFeed(plan.types(node.outputs)),
        waiting_(std::move(waiting)),
        merger_(std::move(merger)),
        inputs_(std::move(rows.ids)),
        key_types_(plan.types(node.as<Aggregate>()->keys)),
        keys_(std::move(rows.keys)),
        values_(std::move(rows.values)),
        outputs_(positions_of(node.outputs, node.as<Aggregate>()->columns())) {}

  size_t prepare() override {
    BatchStore& kept = waiting_->kept;
    kept.seal();
    if (waiting_->are_all_kept) {
      if (kept.rows() <= 2 * settings().batch_rows && kept.byte_size() <= worker_share())
        return kept.rows() > 0 ? 1 : 0;
      if ((arranged_ = ArrangedRows::of(kept, keys_))) return load_arranged();
    }
    waiting_->partition_kept();
    waiting_->partitions.seal();
    return waiting_->partitions.size();
  }

  void produce(size_t index, const Emit& emit) override {
    if (arranged_) {
      auto [rows, offsets, keys] = arranged_->part(index);
      return emit((arranged_->is_grouped() ? evaluate(rows, offsets, std::move(keys))
                                           : aggregate(std::move(rows)))
                      .select(outputs_));
    }
    if (waiting_->are_all_kept) return emit(aggregate(take_whole(waiting_->kept)).select(outputs_));
    waiting_->partitions.for_each_part(index, [&](BatchStore& store) {
      if (store.rows() == 0 && !keys_.empty()) return;
      // With one group in all, taking it in pieces also brings in the other threads.
      const bool is_large = (keys_.empty() && (store.rows() > preferred_morsel_rows() ||
                                               makes_long_range(values_))) ||
                            (store.byte_size() > worker_share() && has_one_key(store, keys_));
      const size_t input_rows = merger_ ? merger_->input_rows.load() : store.rows();
      Batch groups = is_large ? aggregate_large(store) : aggregate(take_whole(store));
      // With other threads, this many rows might have been spread.
      if (waiting_->partitions.size() == 1 && groups.rows > 1 &&
          input_rows >= settings().batch_rows)
        groups = in_partition_order(groups, keys_.size());
      emit(groups.select(outputs_));
    });
  }

 private:
  size_t load_arranged() {
    std::vector<Batch> batches = waiting_->kept.take_all();
    if (arranged_->is_grouped()) {
      // The keys need not move, unless the values read them.
      const std::vector<size_t> read = positions_of(columns_of(values_), inputs_);
      for (Batch& batch : batches) batch = batch.select(read);
      inputs_ = columns_of(values_);
    }
    arranged_->load(std::move(batches));
    return arranged_->size();
  }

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
    return evaluate(rows, offsets, std::move(result));
  }

  // Adds the values to the groups' keys.
  Batch evaluate(const Batch& rows, const Indices& offsets, Batch result) const {
    for (const Segmented& value : evaluate_rows(values_, inputs_, rows, offsets)) {
      result.columns.push_back(value.values);
    }
    return result;
  }

  std::shared_ptr<WaitingRows> waiting_;
  std::optional<ArrangedRows> arranged_;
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
    rows.keys = first_numbers(rows.keys.size());
  }
  const auto waiting =
      std::make_shared<WaitingRows>(merger ? merger->types : plan.types(inputs), rows.keys,
                                    /*keeps=*/!merger && !rows.keys.empty());
  return {std::make_shared<PartitionSink>(waiting, merger),
          std::make_shared<SegmentFeed>(plan, node, waiting, merger, std::move(rows))};
}

}  // namespace frazil

// Groups whose reductions need no rows kept.
//
// Each worker fills a table of bounded size, and empties it into partitions when it is full. Then
// each partition is merged on its own. A worker whose rows hardly ever share a key skips its table.
// Once it has seen several rows for each key that the partitions hold, it takes a table for them
// all.
//
// While a key ascends, each morsel is a table of its own; see run_store.h.
//
// The order of the results depends on the rows alone, not on who took which morsel. Few groups, and
// those of an ascending key, come in order of first appearance. Others come partition by partition,
// and in that order within each.

#include "frazil/context/budget.h"
#include "frazil/context/settings.h"
#include "frazil/expr/bounded_evaluator.h"
#include "frazil/operator/aggregate/run_store.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/partitions.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

// The groups of a worker's table, in batches. Larger tables fall out of the processor's cache.
constexpr size_t kTableBatches = 16;
// A table that took fewer rows than this for each group was not worth filling.
constexpr double kUsefulReduction = 2;
// After such a table, this many tables' worth of rows skip it.
constexpr size_t kSkippedTables = 16;
// A worker's first table is given up after this many batches, if its keys have hardly repeated.
// Keys that come round in a long cycle look like that too, so it then skips fewer rows.
constexpr size_t kJudgedBatches = 2;
constexpr size_t kTablesSkippedAtFirst = 4;
// A table outside the cache is still quicker than partitioning, if it takes several rows for each
// group. As many as a worker has seen are likely to follow.
constexpr size_t kRowsForLargeTable = 2;
// Groups are few up to a batch's rows over this. One thread merges all workers' tables of that size
// in a millisecond or so.
constexpr size_t kFewGroupsInBatch = 16;
// So it does this many batches of states.
constexpr size_t kUnspreadBatches = 2;

class HashAggregate final : public Operator {
 public:
  bool copies_values() const override { return false; }

  HashAggregate(const Plan& plan, const Node& node) {
    const Aggregate& aggregate = *node.as<Aggregate>();
    layout_.key_types = plan.types(aggregate.keys);
    std::vector<BoundPtr> inputs;
    for (const ColumnId key : aggregate.keys) inputs.push_back(plan.column(key));
    std::unordered_map<const Bound*, size_t> positions;
    Interner interner;
    for (const Definition& definition : aggregate.definitions) {
      auto& reducer =
          layout_.reducers.emplace_back(GroupLayout::Reducer{definition.value->as<Reduction>()});
      for (const BoundPtr& written : definition.value->arguments) {
        const BoundPtr argument = interner.intern(written);
        const auto [known, is_new] = positions.emplace(argument.get(), inputs.size());
        if (is_new) inputs.push_back(argument);
        reducer.arguments.push_back(known->second);
      }
    }
    for (size_t i = 0; i < layout_.reducers.size(); ++i) {
      if (!aggregate.definitions[i].value->implementation->reads_order) continue;
      layout_.reducers[i].arguments.push_back(inputs.size());
      reads_order_ = true;
    }
    evaluator_.emplace(node.inputs[0]->outputs, inputs);
  }

  std::unique_ptr<LocalOperator> make_local() override {
    return std::make_unique<LocalTable>(*this);
  }

  // Returns the number of parts that merge() takes.
  size_t prepare() {
    if (!states_ && tables_.size() <= 1) return 1;
    describe_state();
    if (may_ascend_) {
      parallel_for(tables_.size(), [&](size_t i) { add_run(std::move(tables_[i])); });
      tables_.clear();
    }
    runs_->seal();
    BatchStore& runs = runs_->states();
    if (may_ascend_) return runs.size();
    size_t least_groups = runs_->least_groups();
    size_t rows = runs.rows();
    for (const GroupTable& table : tables_) {
      least_groups = std::max(least_groups, table.size());
      rows += table.size();
    }
    const bool spreads = is_spread_ || (!keys_.empty() && least_groups > few_groups_ &&
                                        rows > settings().batch_rows * kUnspreadBatches);
    if (!spreads) unspread_.emplace(runs.types());
    parallel_for(tables_.size() + runs.size(), [&](size_t i) {
      if (i >= tables_.size()) {
        const size_t run = i - tables_.size();
        return keep(runs.take(run), {{Cut{0, runs.morsel_of(run)}}});
      }
      GroupTable table = std::move(tables_[i]);
      keep(table.export_state(), table.cuts());
    });
    spreads ? states_->seal(/*always_spread=*/true) : unspread_->seal();
    return spreads ? states_->size() : 1;
  }

  void merge(size_t part, const Emit& emit) {
    if (!states_) {
      if (tables_.empty()) return emit(GroupTable(layout_).finish());
      return emit(may_ascend_ ? tables_[0].finish() : in_fixed_order(tables_[0].finish()));
    }
    if (may_ascend_) {
      const Batch results = runs_->finish(layout_, part);
      return results.rows > 0 ? emit(results) : void();
    }
    if (unspread_) return emit(in_fixed_order(finish_part(*unspread_)));
    states_->for_each_part(part, [&](BatchStore& store) {
      if (store.rows() > 0) emit(finish_part(store));
    });
  }

 private:
  class LocalTable final : public LocalOperator {
   public:
    explicit LocalTable(HashAggregate& owner)
        : owner_(owner),
          evaluator_(*owner.evaluator_),
          table_(owner.layout_),
          max_groups_(owner.max_groups_),
          next_review_(max_groups_) {}

    void push(Batch batch) override {
      evaluator_.run(batch, [&](const Batch& input) {
        owner_.layout_.for_each_part(input, [&](const Batch& part) { add(part); });
        return true;
      });
    }

    void end_morsel() override {
      starts_morsel_ = true;
      if (writer_) writer_->flush();
    }

    void finish() override {
      if (rows_in_table_ == 0) return;
      const std::scoped_lock lock(owner_.mutex_);
      owner_.tables_.push_back(std::move(table_));
    }

   private:
    void add(Batch input) {
      if (owner_.reads_order_) input.columns.push_back(next_positions(input.rows));
      const size_t place = places_.next(morsel());
      if ((rows_seen_ += input.rows) >= next_review_) review_table_size();
      if (rows_to_skip_ > 0) {
        rows_to_skip_ -= std::min(rows_to_skip_, input.rows);
        writer_->add(GroupTable::state_of_rows(owner_.layout_, input), place);
        return rows_to_skip_ == 0 ? writer_->flush() : void();
      }
      if (std::exchange(starts_morsel_, false) && rows_in_table_ > 0 && owner_.may_ascend_)
        flush_table();
      rows_in_table_ += input.rows;
      table_.update(std::move(input), place);
      if (!table_.runs() && owner_.may_ascend_) owner_.may_ascend_ = false;
      if (table_.size() > 1 &&
          (table_.size() >= max_groups_ || table_.byte_size() > worker_share())) {
        flush_table();
      } else if (!is_judged_ && !table_.runs() &&
                 rows_in_table_ >= kJudgedBatches * settings().batch_rows) {
        is_judged_ = true;
        if (!will_overflow()) return;
        flush_table();
        rows_to_skip_ = kTablesSkippedAtFirst * owner_.max_groups_;
      }
    }

    void review_table_size() {
      next_review_ = rows_seen_ + rows_seen_ / 4;
      if (group_bytes_ == 0) return;
      const size_t keys = owner_.states_->estimated_keys();
      if (rows_seen_ < keys * kRowsForLargeTable || keys * group_bytes_ > worker_share()) return;
      max_groups_ = std::max(max_groups_, keys * 2);
      if (std::exchange(rows_to_skip_, 0) > 0) writer_->flush();
    }

    // Of n rows from d keys, about n^2 / 2d repeat.
    bool will_overflow() const {
      const auto rows = static_cast<double>(rows_in_table_);
      const auto groups = static_cast<double>(table_.size());
      return rows < kUsefulReduction * groups &&
             rows * rows >
                 2 * (rows - groups) * kUsefulReduction * static_cast<double>(owner_.max_groups_);
    }

    void flush_table() {
      const size_t groups = table_.size();
      const size_t rows = std::exchange(rows_in_table_, 0);
      owner_.describe_state();
      if (table_.runs() && table_.cuts().size() == 1)
        return owner_.add_run(std::exchange(table_, GroupTable(owner_.layout_)));
      owner_.is_spread_ = true;
      group_bytes_ = divide_up(table_.byte_size(), groups);
      if (static_cast<double>(rows) < kUsefulReduction * static_cast<double>(groups)) {
        rows_to_skip_ = kSkippedTables * groups;
        max_groups_ = owner_.max_groups_;
        if (!writer_) writer_.emplace(*owner_.states_);
      }
      GroupTable full =
          std::exchange(table_, GroupTable(owner_.layout_, rows_to_skip_ > 0 ? 0 : groups));
      owner_.states_->add(full.export_state(), full.cuts());
    }

    HashAggregate& owner_;
    BoundedEvaluator evaluator_;
    GroupTable table_;
    BatchPlaces places_;
    std::optional<Partitions::Writer> writer_;
    size_t max_groups_;
    size_t next_review_;
    size_t group_bytes_ = 0;  // Known once a table has gone to the partitions.
    size_t rows_seen_ = 0;
    size_t rows_in_table_ = 0;
    size_t rows_to_skip_ = 0;
    bool starts_morsel_ = true;
    bool is_judged_ = false;
  };

  void add_run(GroupTable table) {
    if (!runs_->add(std::move(table))) may_ascend_ = false;
  }

  void keep(const Batch& state, std::span<const Cut> cuts) {
    unspread_ ? append_cuts(*unspread_, state, cuts) : states_->add(state, cuts);
  }

  Batch finish_part(BatchStore& store) const {
    const bool is_one_group =
        keys_.empty() || (store.byte_size() > worker_share() && has_one_key(store, keys_));
    return is_one_group ? GroupTable::finish_one_group(layout_, store)
                        : GroupTable::finish_state(layout_, take_whole(store));
  }

  // For all the results at once.
  Batch in_fixed_order(const Batch& results) const {
    return results.rows > few_groups_ ? in_partition_order(results, layout_.key_types.size())
                                      : results;
  }

  // A query with one table in all has no need of this.
  void describe_state() {
    const std::scoped_lock lock(mutex_);
    if (states_) return;
    std::vector<DataType> types = layout_.key_types;
    for (GroupLayout::Reducer& reducer : layout_.reducers) {
      const std::vector<Column> state = reducer.reduction->make_accumulator()->export_state();
      reducer.state_columns = state.size();
      for (const Column& column : state) types.push_back(column.type());
    }
    keys_ = first_numbers(layout_.key_types.size());
    runs_.emplace(types);
    states_.emplace(std::move(types), keys_);
  }

  GroupLayout layout_;
  std::optional<BoundedEvaluator> evaluator_;
  bool reads_order_ = false;
  size_t max_groups_ = settings().batch_rows * kTableBatches;
  size_t few_groups_ = std::max<size_t>(1, settings().batch_rows / kFewGroupsInBatch);
  std::mutex mutex_;
  std::vector<GroupTable> tables_;
  std::vector<size_t> keys_;
  std::atomic<bool> may_ascend_{true};
  std::optional<RunStore> runs_;
  std::atomic<bool> is_spread_{false};
  std::optional<Partitions> states_;
  std::optional<BatchStore> unspread_;  // Instead of those, for states that one thread can merge.
};

class GroupFeed final : public SimpleFeed {
 public:
  GroupFeed(const Plan& plan, const Node& node, std::shared_ptr<HashAggregate> groups)
      : SimpleFeed(plan.types(node.outputs)),
        groups_(std::move(groups)),
        outputs_(positions_of(node.outputs, node.as<Aggregate>()->columns())) {}

  size_t prepare() override { return groups_->prepare(); }
  void produce(size_t index, const Emit& emit) override {
    groups_->merge(index, [&](const Batch& batch) { emit(batch.select(outputs_)); });
  }

 private:
  std::shared_ptr<HashAggregate> groups_;
  std::vector<size_t> outputs_;
};

}  // namespace

Blocking make_hash_aggregate(const Plan& plan, const Node& node) {
  const auto groups = std::make_shared<HashAggregate>(plan, node);
  return {groups, std::make_shared<GroupFeed>(plan, node, groups)};
}

}  // namespace frazil

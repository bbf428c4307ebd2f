// Groups whose reductions need no rows kept.
//
// Each worker fills a table of bounded size, and empties it into partitions when it is full. Then
// each partition is merged on its own. A worker whose rows hardly ever share a key skips its table.
//
// While a key ascends, each morsel is a table of its own. If those turn out not to overlap, only
// the groups at their ends need merging.
#include <numeric>

#include "frazil/context/budget.h"
#include "frazil/context/settings.h"
#include "frazil/operator/aggregate/group_table.h"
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
    if (inner_groups_ && !has_disjoint_runs()) {
      inner_groups_->seal();
      states_->add_all(*inner_groups_, /*in_parallel=*/true);
      inner_groups_.reset();
    }
    parallel_for(tables_.size(), [&](size_t i) {
      Partitions::Writer writer(states());
      writer.add(GroupTable(std::move(tables_[i])).export_state(), 0);
      writer.flush();
    });
    states_->seal();
    return states_->size() + (inner_groups_ ? inner_groups_->size() : 0);
  }

  void merge(size_t part, const Emit& emit) {
    if (!states_) return emit(tables_.empty() ? GroupTable(layout_).finish() : tables_[0].finish());
    if (part >= states_->size()) {
      return emit(GroupTable::finish_state(layout_, inner_groups_->take(part - states_->size()),
                                           /*are_distinct=*/true));
    }
    states_->for_each_part(part, [&](BatchStore& store) {
      if (store.rows() == 0) return;
      const bool is_one_group =
          keys_.empty() || (store.byte_size() > worker_share() && has_one_key(store, keys_));
      emit(is_one_group
               ? GroupTable::finish_one_group(layout_, store)
               : GroupTable::finish_state(layout_, take_whole(store), /*are_distinct=*/false));
    });
  }

 private:
  class LocalTable final : public LocalOperator {
   public:
    explicit LocalTable(HashAggregate& owner)
        : owner_(owner), evaluator_(*owner.evaluator_), table_(owner.layout_) {}

    void push(Batch batch) override {
      Batch input = evaluator_.run(batch);
      if (owner_.reads_order_) input.columns.push_back(next_positions(input.rows));
      if (rows_to_skip_ > 0) {
        rows_to_skip_ -= std::min(rows_to_skip_, input.rows);
        return writer_->add(GroupTable::state_of_rows(owner_.layout_, input), 0);
      }
      table_.update(input);
      rows_in_table_ += input.rows;
      if (table_.size() > 1 &&
          (table_.size() >= owner_.max_groups_ || table_.byte_size() > worker_share())) {
        flush_table();
      }
    }

    void end_morsel() override {
      if (table_.runs() && table_.size() >= owner_.min_run_groups_) flush_table();
    }

    void finish() override {
      if (writer_ && rows_in_table_ > 0 && table_.runs()) flush_table();
      if (writer_) writer_->flush();
      if (rows_in_table_ == 0) return;
      const std::scoped_lock lock(owner_.mutex_);
      owner_.tables_.push_back(std::move(table_));
    }

   private:
    void flush_table() {
      const size_t groups = table_.size();
      if (!writer_) writer_.emplace(owner_.states());
      const size_t rows = std::exchange(rows_in_table_, 0);
      if (table_.runs()) {
        const auto range = table_.runs()->range();
        const Batch state = std::exchange(table_, GroupTable(owner_.layout_)).export_state();
        writer_->add(state.take(Indices::range(0, 1)), 0);
        if (groups > 1) writer_->add(state.take(Indices::range(groups - 1, 1)), 0);
        return owner_.add_run(range, state.slice(1, groups - std::min<size_t>(groups, 2)));
      }
      owner_.has_other_groups_ = true;
      if (static_cast<double>(rows) < kUsefulReduction * static_cast<double>(groups)) {
        rows_to_skip_ = kSkippedTables * groups;
      }
      writer_->add(std::exchange(table_, GroupTable(owner_.layout_, groups)).export_state(), 0);
    }

    HashAggregate& owner_;
    Evaluator evaluator_;
    GroupTable table_;
    std::optional<Partitions::Writer> writer_;
    size_t rows_in_table_ = 0;
    size_t rows_to_skip_ = 0;
  };

  void add_run(std::pair<int64_t, int64_t> range, Batch inner_groups) {
    {
      const std::scoped_lock lock(mutex_);
      run_ranges_.push_back(range);
      if (!inner_groups_) inner_groups_.emplace(state_types_);
    }
    inner_groups_->append(std::move(inner_groups), 0);
  }

  bool has_disjoint_runs() {
    for (const GroupTable& table : tables_) {
      if (!table.runs()) return false;
      run_ranges_.push_back(table.runs()->range());
    }
    std::ranges::sort(run_ranges_);
    const auto overlap = [](auto earlier, auto later) { return earlier.second > later.first; };
    return !has_other_groups_ &&
           std::ranges::adjacent_find(run_ranges_, overlap) == run_ranges_.end();
  }

  Partitions& states() {
    const std::scoped_lock lock(mutex_);
    if (states_) return *states_;
    state_types_ = layout_.key_types;
    for (GroupLayout::Reducer& reducer : layout_.reducers) {
      const std::vector<Column> state = reducer.reduction->make_accumulator()->export_state();
      reducer.state_columns = state.size();
      for (const Column& column : state) state_types_.push_back(column.type());
    }
    keys_.resize(layout_.key_types.size());
    std::iota(keys_.begin(), keys_.end(), 0);
    return states_.emplace(state_types_, keys_);
  }

  GroupLayout layout_;
  std::optional<Evaluator> evaluator_;
  bool reads_order_ = false;
  size_t max_groups_ = settings().batch_rows * kTableBatches;
  std::mutex mutex_;
  std::vector<GroupTable> tables_;
  std::vector<DataType> state_types_;
  std::vector<size_t> keys_;
  std::optional<Partitions> states_;
  // A table with fewer groups than this is cheap to keep, whatever other morsels hold.
  size_t min_run_groups_ = std::max<size_t>(2, settings().batch_rows / 256);
  // The ranges of the tables whose key ascended, and their groups but the first and the last.
  std::vector<std::pair<int64_t, int64_t>> run_ranges_;
  std::optional<BatchStore> inner_groups_;
  std::atomic<bool> has_other_groups_{false};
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

// The as-of join. If the right side fits in memory, the left streams past it.
//
// Otherwise the left is stored too, both sides are partitioned by the keys that must be equal, and
// the partners are put back in the left's order. One key's rows that are still too many are
// searched a block at a time.
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/operator/join/as_of_table.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/ordered_values.h"
#include "frazil/operator/partitions.h"
#include "frazil/operator/row_buckets.h"
#include "frazil/operator/store_dataset.h"
#include "frazil/operator/store_sink.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

constexpr size_t kIndexRowBytes = 32;
// Of rows with equal keys only the first and last can be partners. Without the others, this many
// rows on each side of a block hold the neighbouring keys in full.
constexpr size_t kMarginRows = 4;

// The right rows of one group, as tables that each fit in memory.
class Blocks {
 public:
  Blocks(const AsOfJoin& join, BatchStore& right)
      : join_(join), key_(join.right_keys.size() - 1), rows_(right.types()) {
    keep_ends_of_runs(right);
    bounds_ =
        row_bounds(rows_, rows_.cut_into_runs(worker_share() / kIndexRowBytes, worker_share()));
    std::vector<Column> firsts;
    for (size_t i = 1; i + 1 < bounds_.size(); ++i)
      firsts.push_back(gather(read(bounds_[i], 1).columns[key_], Indices::range(0, 1)));
    firsts_ = to_ordered(concat_columns(rows_.types()[key_], firsts));
  }

  // `left` ends with its rows' numbers, and so do the batches that `emit` gets.
  void search(BatchStore& left, const Emit& emit) const {
    const std::vector<size_t> starts = store_morsels(left);
    parallel_for(starts.size() - 1, [&](size_t morsel) {
      std::optional<AsOfTable> table;
      std::optional<AsOfTable::Scratch> scratch;
      size_t loaded = SIZE_MAX;
      for (size_t i = starts[morsel]; i < starts[morsel + 1]; ++i) {
        const Batch batch = left.take(i);
        const Vector<uint32_t> blocks = blocks_of(batch.columns[key_]);
        for (size_t first = 0, end = 0; first < batch.rows; first = end) {
          check_stop();
          while (end < batch.rows && blocks[end] == blocks[first]) ++end;
          if (std::exchange(loaded, blocks[first]) != blocks[first]) {
            const size_t start = bounds_[loaded] - std::min(bounds_[loaded], kMarginRows);
            table.reset();
            table.emplace(join_, read(start, bounds_[std::min(loaded + 1, bounds_.size() - 1)] +
                                                 kMarginRows - start));
            scratch.emplace();
          }
          const Batch part = batch.slice(first, end - first);
          Batch partners = table->partners(part, *scratch);
          partners.columns.push_back(part.columns.back());
          emit(std::move(partners));
        }
      }
    });
  }

 private:
  void keep_ends_of_runs(BatchStore& right) {
    // The last two rows so far wait for the next: one has been dealt with, and one has not.
    Batch held = Batch::empty(rows_.types());
    for (size_t i = 0; i < right.size(); ++i) {
      check_stop();
      Batch next = right.take(i);
      if (const Bitmap& valid = next.columns[key_].validity())
        next = next.take(Indices::of_set_bits(valid, next.rows));
      const Batch batch = concat_batches(rows_.types(), {{held, next}});
      if (batch.rows < 2) {
        held = batch;
        continue;
      }
      const Bitmap starts = run_starts({batch.columns[key_], single_segment(batch.rows)});
      const Bitmap kept = Bitmap::from_test(batch.rows - 1, [&, done = held.rows / 2](size_t row) {
        return row >= done && (starts[row] || starts[row + 1]);
      });
      rows_.append(batch.take(Indices::of_set_bits(kept, batch.rows - 1)), 0);
      held = batch.slice(batch.rows - 2, 2);
    }
    if (held.rows > 0) rows_.append(held.slice(held.rows - 1, 1), 0);
    rows_.seal();
  }

  Batch read(size_t first, size_t count) const {
    std::vector<Batch> batches;
    rows_.read_rows(first, count, [&](Batch batch) { batches.push_back(std::move(batch)); });
    return concat_batches(rows_.types(), batches);
  }

  // For each value, the last block that starts no later. A null goes with the row before it.
  Vector<uint32_t> blocks_of(const Column& key) const {
    const Column ordered = to_ordered(key);
    Vector<uint32_t> blocks(key.size());
    dispatch_ordered(ordered, [&]<typename T>(T) {
      const OrderedValues<T> values(ordered);
      const OrderedValues<T> firsts(firsts_);
      uint32_t block = 0;
      for (size_t row = 0; row < blocks.size(); ++row) {
        if (ordered.is_valid(row)) {
          while (block < firsts_.size() && !precedes(values[row], firsts[block])) ++block;
          while (block > 0 && precedes(values[row], firsts[block - 1])) --block;
        }
        blocks[row] = block;
      }
    });
    return blocks;
  }

  const AsOfJoin& join_;
  size_t key_;
  BatchStore rows_;
  std::vector<size_t> bounds_;
  Column firsts_;  // The first value of each block but the first.
};

struct AsOfState {
  // The left's columns and then the partners', as they come out.
  Batch combine(Batch rows, const Batch& partners) const {
    rows.columns.insert(rows.columns.end(), partners.columns.begin(), partners.columns.end());
    return rows.select(outputs);
  }

  const AsOfJoin& join;
  std::vector<size_t> left_keys;
  std::vector<size_t> right_columns;  // The keys, then those that come out.
  std::vector<size_t> outputs;
  StorePtr right;
  StorePtr left;  // Filled only if there is no table.
  std::optional<AsOfTable> table;
};

class BuildSink final : public StoreSink {
 public:
  explicit BuildSink(std::shared_ptr<AsOfState> state)
      : StoreSink(state->right), state_(std::move(state)) {}

  void finish() override {
    StoreSink::finish();
    BatchStore& right = *state_->right;
    if (right.rows() < kMaxColumnRows &&
        fits_in_memory(2 * right.byte_size() + right.rows() * kIndexRowBytes)) {
      state_->table.emplace(state_->join,
                            take_whole(right, /*in_parallel=*/true).select(state_->right_columns));
    }
  }

 private:
  std::shared_ptr<AsOfState> state_;
};

class LocalProbe final : public LocalOperator {
 public:
  explicit LocalProbe(const AsOfState& state) : state_(state) {}

  void push(Batch batch) override {
    const Batch partners = state_.table->partners(batch.select(state_.left_keys), scratch_);
    emit(state_.combine(std::move(batch), partners));
  }

 private:
  const AsOfState& state_;
  AsOfTable::Scratch scratch_;
};

class Probe final : public Operator {
 public:
  Probe(std::vector<DataType> types, std::shared_ptr<AsOfState> state)
      : Operator(std::move(types)), state_(std::move(state)) {}

  std::unique_ptr<LocalOperator> make_local() override {
    if (state_->table) return std::make_unique<LocalProbe>(*state_);
    return StoreSink(state_->left).make_local();
  }

 private:
  std::shared_ptr<AsOfState> state_;
};

class SpilledFeed final : public SimpleFeed {
 public:
  SpilledFeed(std::vector<DataType> types, std::shared_ptr<AsOfState> state)
      : SimpleFeed(std::move(types)),
        state_(std::move(state)),
        groups_(first_numbers(state_->left_keys.size() - 1)) {}

  bool waits() const override { return !state_->table; }

  size_t prepare() override {
    BatchStore& left = *state_->left;
    left.seal();
    if (left.rows() == 0) return 0;
    starts_ = store_morsels(left);
    std::vector<DataType> right_types = types_at(*state_->right, state_->right_columns);
    partners_.emplace(
        std::vector(right_types.begin() + std::ssize(state_->left_keys), right_types.end()),
        row_bounds(left, starts_));
    Partitions right_parts(std::move(right_types), groups_);
    right_parts.add_all(*state_->right, /*in_parallel=*/true, [&](const Batch& batch, size_t) {
      return batch.select(state_->right_columns);
    });
    std::vector<DataType> left_types = types_at(left, state_->left_keys);
    left_types.push_back(UInt64);
    Partitions left_parts(std::move(left_types), groups_);
    parallel_for(starts_.size() - 1, [&](size_t morsel) {
      Partitions::Writer writer(left_parts);
      for (size_t i = starts_[morsel]; i < starts_[morsel + 1]; ++i) {
        Batch keys = left.read(i, state_->left_keys);
        keys.columns.push_back(positions_from(left.first_row_of(i), keys.rows));
        writer.add(std::move(keys), morsel);
      }
      writer.flush();
    });
    left_parts.seal(/*always_spread=*/!groups_.empty());
    right_parts.seal(/*always_spread=*/!groups_.empty());
    parallel_for(left_parts.size(), [&](size_t i) {
      RowBuckets::Writer writer(*partners_);
      join_pair(left_parts[i], right_parts[i], 0, writer);
      writer.flush();
    });
    return starts_.size() - 1;
  }

  void produce(size_t index, const Emit& emit) override {
    BatchStore& left = *state_->left;
    const Batch partners = partners_->take(index);
    for (size_t i = starts_[index], row = 0; i < starts_[index + 1]; row += left.rows_of(i++)) {
      emit(state_->combine(left.take(i), partners.slice(row, left.rows_of(i))));
    }
  }

 private:
  void join_pair(BatchStore& left, BatchStore& right, size_t level, RowBuckets::Writer& writer) {
    if (left.rows() == 0) return;
    if (right.byte_size() <= worker_share() || level == Partitions::kMaxLevel) {
      const AsOfTable table(state_->join, take_whole(right));
      AsOfTable::Scratch scratch;
      for (size_t i = 0; i < left.size(); ++i) {
        check_stop();
        const Batch batch = left.take(i);
        Batch partners = table.partners(batch, scratch);
        partners.columns.push_back(batch.columns.back());
        writer.add(std::move(partners));
      }
      left.clear();
    } else if (has_one_key(right, groups_) && has_one_key(left, groups_)) {
      Blocks(state_->join, right).search(left, [&](const Batch& partners) {
        partners_->add(partners);
      });
    } else {
      const size_t count = Partitions::finer_count(level, right.byte_size() / worker_share());
      Partitions finer_left(left.types(), groups_, level + 1, count);
      Partitions finer_right(right.types(), groups_, level + 1, count);
      for (const auto& [finer, store] :
           {std::pair(&finer_left, &left), std::pair(&finer_right, &right)}) {
        finer->add_all(*store, /*in_parallel=*/false);
        finer->seal(/*always_spread=*/true);
      }
      for (size_t i = 0; i < count; ++i)
        join_pair(finer_left[i], finer_right[i], level + 1, writer);
    }
  }

  std::shared_ptr<AsOfState> state_;
  std::vector<size_t> groups_;  // The positions of the keys that must be equal.
  std::vector<size_t> starts_;
  std::optional<RowBuckets> partners_;
};

}  // namespace

JoinOperators make_as_of_join(const Plan& plan, const Node& node) {
  const AsOfJoin& join = *node.as<AsOfJoin>();
  const std::vector<ColumnId>& left = node.inputs[0]->outputs;
  const std::vector<ColumnId>& right = node.inputs[1]->outputs;
  std::vector<ColumnId> right_columns = join.right_keys;
  std::vector<ColumnId> available = left;
  for (const ColumnId id : right) {
    if (!std::ranges::binary_search(node.outputs, id)) continue;
    right_columns.push_back(id);
    available.push_back(id);
  }
  const std::shared_ptr<AsOfState> state(new AsOfState{
      join, positions_of(join.left_keys, left), positions_of(right_columns, right),
      positions_of(node.outputs, available), std::make_shared<BatchStore>(plan.types(right)),
      std::make_shared<BatchStore>(plan.types(left))});
  const std::vector<DataType> types = plan.types(node.outputs);
  return {std::make_shared<BuildSink>(state), std::make_shared<Probe>(types, state),
          std::make_shared<SpilledFeed>(types, state)};
}

}  // namespace frazil

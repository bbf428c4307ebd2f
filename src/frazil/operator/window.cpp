// Expressions that need other rows than their own, outside a group_by.
//
// All rows wait in a store, and only the columns that the expressions read are worked on. With
// keys, those are partitioned beside their row numbers, and the results are sorted back by these.
#include "frazil/base/config.h"
#include "frazil/column/gather.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/memory/budget.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/partitions.h"
#include "frazil/operator/store_dataset.h"
#include "frazil/plan/table_source.h"
#include "frazil/runtime/thread_pool.h"

namespace frazil {
namespace {

// Up to this many batches are quicker to work on whole than in partitions.
constexpr size_t kUnpartitionedBatches = 16;

// Expressions over stored rows.
class WholeInput {
 public:
  WholeInput(const Plan& plan, const Node& node, const std::vector<Definition>& definitions)
      : store(std::make_shared<BatchStore>(plan.types(node.inputs[0]->outputs))),
        values(values_of(definitions)),
        ids(columns_of(values)),
        types(plan.types(ids)),
        positions(positions_of(ids, node.inputs[0]->outputs)) {}

  // `rows` starts with the columns of `ids`.
  std::vector<Segmented> evaluate(const Batch& rows) const {
    ColumnsById columns;
    for (size_t i = 0; i < ids.size(); ++i) columns[ids[i]] = rows.columns[i];
    return evaluate_segments(values, columns, single_segment(rows.rows));
  }

  StorePtr store;
  std::vector<BoundPtr> values;
  std::vector<ColumnId> ids;
  std::vector<DataType> types;
  std::vector<size_t> positions;
};

class SelectFeed final : public SimpleFeed {
 public:
  SelectFeed(const Plan& plan, const Node& node, WholeInput input)
      : SimpleFeed(plan.types(node.outputs)), input_(std::move(input)) {
    std::vector<ColumnId> defined;
    for (const Definition& definition : node.as<Select>()->definitions)
      defined.push_back(definition.id);
    outputs_ = positions_of(node.outputs, defined);
  }

  size_t prepare() override {
    for (const Segmented& value : broadcast(input_.evaluate(take_whole(*input_.store, true)))) {
      result_.rows = value.values.size();
      result_.columns.push_back(value.values);
    }
    result_ = result_.select(outputs_);
    return divide_up(result_.rows, morsel_rows_);
  }

  void produce(size_t index, const Emit& emit) override {
    const size_t first = index * morsel_rows_;
    emit(result_.slice(first, std::min(morsel_rows_, result_.rows - first)));
  }

 private:
  WholeInput input_;
  std::vector<size_t> outputs_;
  Batch result_;
  size_t morsel_rows_ = preferred_morsel_rows();
};

class WindowFeed final : public SimpleFeed {
 public:
  WindowFeed(const Plan& plan, const Node& node, WholeInput input)
      : SimpleFeed(plan.types(node.outputs)),
        input_(std::move(input)),
        keys_(positions_of(node.as<Window>()->keys, input_.ids)) {
    std::vector<ColumnId> available = node.inputs[0]->outputs;
    for (const Definition& definition : node.as<Window>()->definitions) {
      available.push_back(definition.id);
      result_types_.push_back(definition.value->type);
    }
    outputs_ = positions_of(node.outputs, available);
    result_types_.push_back(UInt64);
  }

  size_t prepare() override {
    const BatchStore& store = *input_.store;
    starts_ = store_morsels(store);
    const bool is_small = store.rows() <= Config::batch_rows() * kUnpartitionedBatches &&
                          store.byte_size() <= worker_share();
    if (keys_.empty() || is_small) {
      whole_ = evaluate(read_whole(store, input_.positions));
    } else {
      evaluate_partitions();
    }
    return starts_.size() - 1;
  }

  void produce(size_t index, const Emit& emit) override {
    BatchStore& store = *input_.store;
    const Batch results = buckets_.empty() ? whole_ : in_row_order(index);
    const size_t first_row = buckets_.empty() ? 0 : store.first_row_of(starts_[index]);
    for (size_t i = starts_[index]; i < starts_[index + 1]; ++i) {
      Batch batch = store.take(i);
      const Batch added = results.slice(store.first_row_of(i) - first_row, batch.rows);
      batch.columns.insert(batch.columns.end(), added.columns.begin(), added.columns.end());
      emit(batch.select(outputs_));
    }
  }

 private:
  Batch evaluate(const Batch& rows) const {
    Batch results{rows.rows, {}};
    const Indices offsets = single_segment(rows.rows);
    for (const Segmented& value : input_.evaluate(rows)) {
      results.columns.push_back(broadcast_to(value, offsets));
    }
    return results;
  }

  void evaluate_partitions() {
    const BatchStore& store = *input_.store;
    std::vector<DataType> types = input_.types;
    types.push_back(UInt64);
    Partitions partitions(std::move(types), keys_);
    parallel_for(starts_.size() - 1, [&](size_t morsel) {
      Partitions::Writer writer(partitions);
      for (size_t i = starts_[morsel]; i < starts_[morsel + 1]; ++i) {
        Batch batch = store.read(i, input_.positions);
        batch.columns.push_back(positions_from(store.first_row_of(i), batch.rows));
        writer.add(std::move(batch), morsel);
      }
      writer.flush();
    });
    partitions.seal();
    for (size_t i = 0; i + 1 < starts_.size(); ++i) buckets_.emplace_back(result_types_);
    parallel_for(partitions.size(), [&](size_t index) {
      partitions.for_each_part(index, [&](BatchStore& part) {
        if (part.rows() == 0) return;
        const Batch rows = take_whole(part);
        Batch results = evaluate(rows);
        results.columns.push_back(rows.columns.back());
        add_to_buckets(results);
      });
    });
  }

  // There is a bucket for each morsel. The row numbers, in the last column, ascend.
  void add_to_buckets(const Batch& results) {
    const BatchStore& store = *input_.store;
    const uint64_t* numbers = results.columns.back().values<uint64_t>();
    for (size_t bucket = 0, first = 0; first < results.rows; ++bucket) {
      const size_t next = starts_[bucket + 1];
      const size_t end_row = next < store.size() ? store.first_row_of(next) : store.rows();
      const size_t end =
          std::lower_bound(numbers + first, numbers + results.rows, end_row) - numbers;
      if (end == first) continue;
      // Taken rather than sliced, so that the piece does not keep all the results alive.
      buckets_[bucket].append(results.take(Indices::range(first, end - first)), 0);
      first = end;
    }
  }

  Batch in_row_order(size_t bucket) {
    Batch results = take_whole(buckets_[bucket]);
    const uint64_t* numbers = results.columns.back().values<uint64_t>();
    const size_t first_row = input_.store->first_row_of(starts_[bucket]);
    Vector<uint32_t> places(results.rows);
    for (uint32_t i = 0; i < results.rows; ++i) places[numbers[i] - first_row] = i;
    results.columns.pop_back();
    return results.take(std::move(places));
  }

  WholeInput input_;
  std::vector<size_t> keys_;
  std::vector<size_t> outputs_;
  std::vector<DataType> result_types_;
  std::vector<size_t> starts_;
  Batch whole_;
  std::deque<BatchStore> buckets_;
};

}  // namespace

Blocking make_window(const Plan& plan, const Node& node) {
  const WholeInput input(plan, node, node.as<Window>()->definitions);
  return {make_store_sink(input.store), std::make_shared<WindowFeed>(plan, node, input)};
}

Blocking make_select(const Plan& plan, const Node& node) {
  const WholeInput input(plan, node, node.as<Select>()->definitions);
  return {make_store_sink(input.store), std::make_shared<SelectFeed>(plan, node, input)};
}

}  // namespace frazil

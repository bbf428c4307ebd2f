// Expressions that need other rows than their own, outside a group_by.
//
// All rows wait in a store, and only the columns that the expressions read are worked on. With
// keys, those are partitioned beside their row numbers, and the results are sorted back by these.
// Without keys, or for one key with too many rows, they are a LongSegment.
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/settings.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/partitions.h"
#include "frazil/operator/row_buckets.h"
#include "frazil/operator/store_dataset.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/operator/window/long_segment.h"
#include "frazil/parallel/thread_pool.h"
#include "frazil/plan/table_source.h"

namespace frazil {
namespace {

// Up to this many batches are quicker to work on whole than in partitions.
constexpr size_t kUnpartitionedBatches = 4;

// Expressions over stored rows.
class WholeInput {
 public:
  WholeInput(const Plan& plan, const Node& node, const std::vector<Definition>& definitions)
      : store(std::make_shared<BatchStore>(plan.types(node.inputs[0]->outputs))),
        values(values_of(definitions)),
        ids(columns_of(values)),
        types(plan.types(ids)),
        positions(positions_of(ids, node.inputs[0]->outputs)),
        inputs(node.inputs[0]->outputs) {}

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
  std::vector<ColumnId> inputs;  // The store's columns.
};

class SelectFeed final : public SimpleFeed {
 public:
  SelectFeed(const Plan& plan, const Node& node, WholeInput input)
      : SimpleFeed(plan.types(node.outputs)), input_(std::move(input)) {
    std::vector<ColumnId> defined;
    for (const Definition& definition : node.as<WholeColumns>()->definitions)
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
  }

  size_t prepare() override {
    const BatchStore& store = *input_.store;
    starts_ = keys_.empty() ? LongSegment::cut(store) : store_morsels(store);
    const bool is_small = store.rows() <= settings().batch_rows * kUnpartitionedBatches &&
                          store.byte_size() <= worker_share();
    bounds_ = row_bounds(store, starts_);
    if (is_small) {
      whole_ = evaluate(read_whole(store, input_.positions));
    } else if (keys_.empty()) {
      segment_.emplace(store, input_.inputs);
      for (const BoundPtr& value : input_.values) prepared_.push_back(segment_->prepare(value));
    } else {
      evaluate_partitions();
    }
    return starts_.size() - 1;
  }

  void produce(size_t index, const Emit& emit) override {
    BatchStore& store = *input_.store;
    const size_t first_row = bounds_[index];
    const size_t rows = bounds_[index + 1] - first_row;
    const Batch results = buckets_   ? buckets_->take(index)
                          : segment_ ? segment_->read(prepared_, first_row, rows)
                                     : whole_.slice(first_row, rows);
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
    buckets_.emplace(result_types_, bounds_);
    parallel_for(partitions.size(), [&](size_t index) {
      RowBuckets::Writer writer(*buckets_);
      partitions.for_each_part(index, [&](BatchStore& part) {
        if (part.rows() == 0) return;
        if (part.byte_size() > worker_share() && has_one_key(part, keys_))
          return evaluate_long_group(part);
        const Batch rows = take_whole(part);
        Batch results = evaluate(rows);
        results.columns.push_back(rows.columns.back());
        results.rows < preferred_morsel_rows() / 4 ? writer.add(std::move(results))
                                                   : buckets_->add(results);
      });
      writer.flush();
    });
  }

  void evaluate_long_group(BatchStore& part) {
    std::vector<ColumnId> ids = input_.ids;
    ids.push_back(ids.back() + 1);
    const BoundPtr row_number = bound_column(ids.back(), {"", UInt64});
    LongSegment segment(part, ids);
    std::vector<BoundPtr> values;
    for (const BoundPtr& window : input_.values)
      values.push_back(prepare_as_one_partition(segment, *window));
    values.push_back(row_number);
    parallel_for(segment.bounds().size() - 1,
                 [&](size_t piece) { buckets_->add(segment.read_piece(values, piece)); });
    for (size_t i = 0; i < part.size(); ++i) part.drop(i);
  }

  WholeInput input_;
  std::vector<size_t> keys_;
  std::vector<size_t> outputs_;
  std::vector<DataType> result_types_;
  std::vector<size_t> starts_;
  std::vector<size_t> bounds_;
  // The results are in one of these three.
  Batch whole_;
  std::optional<RowBuckets> buckets_;
  std::optional<LongSegment> segment_;
  std::vector<BoundPtr> prepared_;
};

}  // namespace

Blocking make_window(const Plan& plan, const Node& node) {
  const WholeInput input(plan, node, node.as<Window>()->definitions);
  return {make_store_sink(input.store), std::make_shared<WindowFeed>(plan, node, input)};
}

Blocking make_whole_columns(const Plan& plan, const Node& node) {
  const WholeInput input(plan, node, node.as<WholeColumns>()->definitions);
  return {make_store_sink(input.store), std::make_shared<SelectFeed>(plan, node, input)};
}

}  // namespace frazil

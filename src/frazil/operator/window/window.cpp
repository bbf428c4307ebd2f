// Expressions that need other rows than their own, outside a group_by.
//
// All rows wait in a store, and only the columns that the expressions read are worked on. With
// keys, those are arranged in memory, and each row then picks its result from its place. If they do
// not fit, they are partitioned beside their row numbers, and the results are sorted back by these.
// Without keys, or for one key with too many rows, they are a LongSegment.
#include "frazil/column/expanded_bytes.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/settings.h"
#include "frazil/expr/repeating.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/function/cast.h"
#include "frazil/function/segments.h"
#include "frazil/operator/arranged_rows.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/partitions.h"
#include "frazil/operator/row_buckets.h"
#include "frazil/operator/store_dataset.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/operator/window/long_over.h"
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

  bool is_small() const {
    return store->rows() <= settings().batch_rows * kUnpartitionedBatches &&
           store->byte_size() <= worker_share();
  }

  // `rows` starts with the columns of `ids`.
  std::vector<Segmented> evaluate(const Batch& rows) const {
    return evaluate_rows(values, ids, rows, single_segment(rows.rows));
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
    BatchStore& store = *input_.store;
    if (input_.is_small() && !makes_long_range(input_.values))
      return prepare_whole(take_whole(store));
    segment_.emplace(store, input_.inputs, LongSegment::Sharing::Alone);
    for (const BoundPtr& value : input_.values) prepared_.push_back(segment_->prepare(value));
    for (size_t i = 0; i < prepared_.size(); ++i) {
      refuse_to_repeat(input_.values[i], segment_->length(prepared_[i]),
                       segment_->length(prepared_));
    }
    prepared_ = segment_->aligned(prepared_);
    pieces_ = segment_->cut(prepared_);
    return pieces_.back() == 0 ? 0 : pieces_.size() - 1;
  }

  void produce(size_t index, const Emit& emit) override {
    const size_t first = pieces_[index];
    const size_t count = pieces_[index + 1] - first;
    emit((segment_ ? segment_->read(prepared_, first, count) : whole_.slice(first, count))
             .select(outputs_));
  }

 private:
  size_t prepare_whole(const Batch& rows) {
    const std::vector<Segmented> results = input_.evaluate(rows);
    for (size_t i = 0; const Segmented& value : broadcast(results)) {
      whole_.rows = value.values.size();
      refuse_to_repeat(input_.values[i], results[i].values.size(), whole_.rows);
      ++i;
      whole_.columns.push_back(value.values);
    }
    const size_t step = morsel_rows_for(whole_.rows);
    for (size_t row = 0; row < whole_.rows; row += step) pieces_.push_back(row);
    pieces_.push_back(whole_.rows);
    return pieces_.size() - 1;
  }

  WholeInput input_;
  std::vector<size_t> outputs_;
  Pieces pieces_;
  // The results are in one of these two.
  Batch whole_;
  std::optional<LongSegment> segment_;
  std::vector<BoundPtr> prepared_;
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
    starts_ = keys_.empty() ? store.cut_into_runs(settings().batch_rows, worker_share() / 2)
                            : store_morsels(store);
    bounds_ = row_bounds(store, starts_);
    if (input_.is_small()) {
      whole_ = evaluate(read_whole(store, input_.positions));
    } else if (keys_.empty()) {
      segment_.emplace(store, input_.inputs, LongSegment::Sharing::Alone);
      for (const BoundPtr& value : input_.values) {
        const BoundPtr result = segment_->prepare(value);
        refuse_to_repeat<InvalidOperationError>(value, segment_->length(result), store.rows());
        prepared_.push_back(segment_->aligned_to(result, store.rows()));
      }
      if (segment_->row_bytes(prepared_) * settings().batch_rows > batch_byte_limit()) {
        wide_pieces_ = segment_->cut(prepared_);
      } else if (!passes_rows_on() && segment_->length(prepared_) == store.rows()) {
        // The results may then stay in the pieces that they are in, as shifted rows do.
        bounds_ = segment_->cut(prepared_);
        starts_.clear();
        return bounds_.size() - 1;
      }
    } else if (!evaluate_in_memory()) {
      evaluate_by_keys();
    }
    return starts_.size() - 1;
  }

  void produce(size_t index, const Emit& emit) override {
    if (wide_pieces_.size() > 2) return produce_wide(index, emit);
    BatchStore& store = *input_.store;
    const size_t first_row = bounds_[index];
    const size_t rows = bounds_[index + 1] - first_row;
    const Batch results = buckets_   ? buckets_->take(index)
                          : segment_ ? segment_->read(prepared_, first_row, rows)
                                     : whole_.slice(first_row, rows);
    if (starts_.empty()) {
      Batch batch{rows, std::vector<Column>(input_.inputs.size())};
      batch.columns.insert(batch.columns.end(), results.columns.begin(), results.columns.end());
      return emit(batch.select(outputs_));
    }
    for (size_t i = starts_[index]; i < starts_[index + 1]; ++i) {
      Batch batch = store.take(i);
      const Batch added = results.slice(store.first_row_of(i) - first_row, batch.rows);
      batch.columns.insert(batch.columns.end(), added.columns.begin(), added.columns.end());
      emit(batch.select(outputs_));
    }
  }

 private:
  bool passes_rows_on() const {
    return std::ranges::any_of(outputs_,
                               [&](size_t output) { return output < input_.inputs.size(); });
  }

  // Results that are far larger than the rows, as lists of windows are, go in their own pieces.
  void produce_wide(size_t index, const Emit& emit) const {
    const BatchStore& store = *input_.store;
    for (size_t i = starts_[index]; i < starts_[index + 1]; ++i) {
      const Batch rows = store.read(i);
      const size_t start = store.first_row_of(i);
      for (size_t first = start, end = 0; first < start + rows.rows; first = end) {
        end = std::min(*std::ranges::upper_bound(wide_pieces_, first), start + rows.rows);
        Batch batch = rows.slice(first - start, end - first);
        std::ranges::move(segment_->read(prepared_, first, end - first).columns,
                          std::back_inserter(batch.columns));
        emit(batch.select(outputs_));
      }
    }
    for (size_t i = starts_[index]; i < starts_[index + 1]; ++i) input_.store->drop(i);
  }

  Batch evaluate(const Batch& rows) const {
    Batch results{rows.rows, {}};
    const Indices offsets = single_segment(rows.rows);
    for (size_t i = 0; const Segmented& value : input_.evaluate(rows)) {
      refuse_to_repeat<InvalidOperationError>(input_.values[i++], value.values.size(), rows.rows);
      results.columns.push_back(broadcast_to(value, offsets));
    }
    return results;
  }

  // Where each segment is one of its partitions already, a window needs no keys.
  BoundPtr without_keys(const BoundPtr& window) const {
    std::vector<BoundPtr> arguments = window->arguments;
    arguments.erase(arguments.begin() + 1, arguments.begin() + 1 + std::ssize(keys_));
    return with_arguments(window, std::move(arguments));
  }

  bool evaluate_in_memory() {
    const BatchStore& store = *input_.store;
    std::vector<size_t> keys;
    for (const size_t key : keys_) keys.push_back(input_.positions[key]);
    std::optional<ArrangedRows> arranged = ArrangedRows::of(store, keys);
    if (!arranged) return false;
    std::vector<BoundPtr> windows = input_.values;
    if (arranged->is_grouped()) {
      for (BoundPtr& window : windows) window = without_keys(window);
    }
    const std::vector<ColumnId> ids = columns_of(windows);
    const std::vector<size_t> positions = positions_of(ids, input_.inputs);
    std::vector<Batch> batches;
    for (size_t i = 0; i < store.size(); ++i) batches.push_back(store.read(i, positions));
    arranged->load(std::move(batches));
    BatchStore results(result_types_);
    parallel_for(arranged->size(), [&](size_t index) {
      const ArrangedRows::Part part = arranged->part(index);
      Batch own{part.rows.rows, {}};
      for (const Segmented& result :
           evaluate_rows(windows, ids, part.rows,
                         arranged->is_grouped() ? part.offsets : single_segment(own.rows)))
        own.columns.push_back(result.values);
      results.append_in_batches(own, index);
    });
    results.seal();
    const Indices places = arranged->places();
    arranged.reset();
    put_in_rows_order(results, places);
    return true;
  }

  // The results may be far larger than the rows that they came from.
  void put_in_rows_order(BatchStore& results, const Indices& places) {
    if (fits_in_memory(2 * results.byte_size())) {
      whole_ = take_whole(results, /*in_parallel=*/true);
      if (!places.empty()) whole_ = whole_.take(places);
      return;
    }
    const Indices numbers =
        places.empty() ? Indices::range(0, results.rows()) : inverse_order(places);
    buckets_.emplace(result_types_, bounds_);
    parallel_for(results.size(), [&](size_t i) {
      Batch batch = results.take(i);
      const Column own =
          Column::of_values(UInt32, numbers.slice(results.first_row_of(i), batch.rows).buffer());
      batch.columns.push_back(cast_column(own, UInt64));
      buckets_->add(batch);
    });
  }

  void evaluate_by_keys() {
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
    evaluate_partitions(partitions, input_.ids, keys_, input_.values, *buckets_);
  }

  WholeInput input_;
  std::vector<size_t> keys_;
  std::vector<size_t> outputs_;
  std::vector<DataType> result_types_;
  std::vector<size_t> starts_;  // Empty if no stored column is passed on.
  std::vector<size_t> bounds_;
  Pieces wide_pieces_;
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

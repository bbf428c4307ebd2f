// Operators that go by a row's position: slices, the row index, and frames side by side.
#include "frazil/base/check.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/operator/operators.h"
#include "frazil/plan/table_source.h"
#include "frazil/runtime/ordered.h"

namespace frazil {
namespace {

class SliceOperator final : public OrderedOperator {
 public:
  SliceOperator(std::vector<DataType> types, const Slice& slice)
      : OrderedOperator(std::move(types), /*eager=*/true),
        to_skip_(static_cast<size_t>(slice.offset)),
        to_keep_(slice.length) {
    if (to_keep_ == 0) set_satisfied();
  }

  FollowUp take_in_turn(Batch batch) override {
    const size_t skipped = std::min(to_skip_, batch.rows);
    const size_t kept = std::min(to_keep_, batch.rows - skipped);
    to_skip_ -= skipped;
    to_keep_ -= kept;
    if (to_keep_ == 0) set_satisfied();
    if (kept == 0) return {};
    return [part = batch.slice(skipped, kept)](const Emit& emit) { emit(part); };
  }

 private:
  size_t to_skip_;
  size_t to_keep_;
};

class SliceFeed final : public SimpleFeed {
 public:
  SliceFeed(StorePtr store, const Slice& slice)
      : SimpleFeed(store->types()), store_(std::move(store)), slice_(slice) {}

  size_t prepare() override {
    return divide_up(slice_.within(store_->rows()).second, morsel_rows_);
  }
  void produce(size_t index, const Emit& emit) override {
    const auto [first, count] = slice_.within(store_->rows());
    const size_t done = index * morsel_rows_;
    store_->read_rows(first + done, std::min(morsel_rows_, count - done), emit);
  }

 private:
  StorePtr store_;
  Slice slice_;
  size_t morsel_rows_ = preferred_morsel_rows();
};

class RowIndexOperator final : public OrderedOperator {
 public:
  RowIndexOperator(std::vector<DataType> types, std::vector<size_t> positions, size_t offset,
                   bool is_wide)
      : OrderedOperator(std::move(types), /*eager=*/false),
        positions_(std::move(positions)),
        next_(offset),
        is_wide_(is_wide) {}

  FollowUp take_in_turn(Batch batch) override {
    const size_t first = std::exchange(next_, next_ + batch.rows);
    if (!is_wide_ && next_ - 1 > UINT32_MAX)
      fail<ComputeError>("a row index cannot pass {}", UINT32_MAX);
    return [this, first, batch = std::move(batch)](const Emit& emit) mutable {
      batch.columns.push_back(
          is_wide_ ? positions_from(first, batch.rows)
                   : Column::of_values(UInt32, Indices::range(first, batch.rows).buffer()));
      emit(batch.select(positions_));
    };
  }

 private:
  std::vector<size_t> positions_;
  size_t next_;
  bool is_wide_;
};

class ZipFeed final : public SimpleFeed {
 public:
  ZipFeed(const Plan& plan, const Node& node, std::vector<StorePtr> inputs)
      : SimpleFeed(plan.types(node.outputs)),
        inputs_(std::move(inputs)),
        pads_(node.as<Zip>()->pads) {
    for (const Node* input : node.inputs)
      positions_.push_back(positions_of(input->outputs, node.outputs));
  }

  size_t prepare() override {
    for (const StorePtr& input : inputs_) {
      if (!pads_ && input->rows() != inputs_[0]->rows()) {
        fail<ShapeError>(
            "cannot put frames of {} and {} rows side by side; how=\"horizontal_extend\" pads the "
            "shorter with nulls",
            inputs_[0]->rows(), input->rows());
      }
      rows_ = std::max(rows_, input->rows());
    }
    return divide_up(rows_, morsel_rows_);
  }

  void produce(size_t index, const Emit& emit) override {
    const size_t end = std::min(rows_, (index + 1) * morsel_rows_);
    for (size_t first = index * morsel_rows_; first < end;) {
      // Stopping wherever an input's batch ends, nothing is copied.
      Batch batch{end - first, std::vector<Column>(types().size())};
      for (const StorePtr& input : inputs_) {
        if (first >= input->rows()) continue;
        const size_t at = input->index_of_row(first);
        batch.rows = std::min(batch.rows, input->first_row_of(at) + input->rows_of(at) - first);
      }
      for (size_t i = 0; i < inputs_.size(); ++i) place(i, first, batch);
      first += batch.rows;
      emit(std::move(batch));
    }
  }

 private:
  void place(size_t input, size_t first, Batch& batch) const {
    Batch part;
    inputs_[input]->read_rows(first, batch.rows, [&](Batch read) { part = std::move(read); });
    for (size_t i = 0; i < positions_[input].size(); ++i) {
      const size_t position = positions_[input][i];
      batch.columns[position] =
          part.rows > 0 ? part.columns[i] : Column::nulls(types()[position], batch.rows);
    }
  }

  std::vector<StorePtr> inputs_;
  std::vector<std::vector<size_t>> positions_;
  bool pads_;
  size_t rows_ = 0;
  size_t morsel_rows_ = preferred_morsel_rows();
};

}  // namespace

std::shared_ptr<Operator> make_slice(const Plan& plan, const Node& node) {
  return std::make_shared<SliceOperator>(plan.types(node.outputs), *node.as<Slice>());
}

Blocking make_slice_from_end(const Plan& plan, const Node& node) {
  const auto store = std::make_shared<BatchStore>(plan.types(node.outputs));
  return {make_store_sink(store), std::make_shared<SliceFeed>(store, *node.as<Slice>())};
}

std::shared_ptr<Operator> make_row_index(const Plan& plan, const Node& node) {
  const auto* order = node.as<RowOrder>();
  return std::make_shared<RowIndexOperator>(
      plan.types(node.outputs), positions_of(node.outputs, node.inputs[0]->outputs),
      order != nullptr ? order->first.value_or(0) : node.as<RowIndex>()->offset, order != nullptr);
}

std::shared_ptr<Feed> make_zip(const Plan& plan, const Node& node, std::vector<StorePtr> inputs) {
  return std::make_shared<ZipFeed>(plan, node, std::move(inputs));
}

}  // namespace frazil

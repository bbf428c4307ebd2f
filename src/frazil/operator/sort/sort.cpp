// Sort, and top-k: there each worker keeps only its best rows, and those are sorted at the end.
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/settings.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/sort/sorter.h"
#include "frazil/operator/store_sink.h"

namespace frazil {
namespace {

// Beyond this many batches of best rows, sorting all rows once is as quick.
constexpr size_t kMaxTopBatches = 8;

// The sorter's last key is a column of positions, which these local operators append.
class LocalTop final : public LocalOperator {
 public:
  LocalTop(const Sort& sort, size_t first_key, const Sorter& sorter, BatchStore& store)
      : sort_(sort), first_key_(first_key), sorter_(sorter), store_(store) {}

  void push(Batch batch) override {
    batch.columns.push_back(next_positions(batch.rows));
    if (rivals_) {
      const Batch key{batch.rows, {batch.columns[first_key_]}};
      const Column test = flatten(rivals_->run(key).columns[0]);
      batch = batch.take(true_rows(test));
      if (batch.rows == 0) return;
    }
    batch = compacted(std::move(batch));
    rows_ += batch.rows;
    bytes_ += batch.value_bytes();
    held_.push_back(std::move(batch));
    if (bytes_ > worker_share()) {
      finish();
    } else if (rows_ >= 2 * sort_.limit + settings().batch_rows / 8) {
      keep_best();
    }
  }

  void finish() override {
    if (rows_ > sort_.limit) keep_best();
    for (Batch& batch : std::exchange(held_, {})) store_.append(std::move(batch), 0);
    rows_ = bytes_ = 0;
  }

 private:
  void keep_best() {
    const Batch all = concat_batches(store_.types(), held_);
    Batch best = compacted(all.take(sorter_.order_of(all).slice(0, sort_.limit)));
    if (best.rows > 0) set_bound(Scalar::at(best.columns[first_key_], best.rows - 1));
    rows_ = best.rows;
    bytes_ = best.value_bytes();
    held_ = {std::move(best)};
  }

  // From now on, a row must at least equal the last of the best on the first key.
  void set_bound(const Scalar& last) {
    if (last.is_null() || last.type().is_nested()) return;
    const ColumnId id = 0;
    const SortOrder order = sort_.orders[0];
    BoundPtr test = bind_call(order.descending ? "ge" : "le",
                              {bound_column(id, {"key", last.type()}), bound_literal(last)});
    if (!order.nulls_last) test = bind_call("fill_null", {test, bound_literal(true)});
    rivals_.emplace(std::span(&id, 1), std::span(&test, 1));
  }

  const Sort& sort_;
  size_t first_key_;
  const Sorter& sorter_;
  BatchStore& store_;
  std::vector<Batch> held_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
  std::optional<Evaluator> rivals_;
};

class SortFeed final : public SimpleFeed {
 public:
  SortFeed(const Plan& plan, const Node& node, StorePtr store, Sorter sorter)
      : SimpleFeed(plan.types(node.outputs)),
        limit_(node.as<Sort>()->limit),
        outputs_(positions_of(node.outputs, node.inputs[0]->outputs)),
        store_(std::move(store)),
        sorter_(std::move(sorter)) {}

  size_t prepare() override { return sorter_.sort(*store_, limit_); }
  void produce(size_t index, const Emit& emit) override {
    sorter_.read(index, [&](const Batch& batch) { emit(batch.select(outputs_)); });
  }

 private:
  size_t limit_;
  std::vector<size_t> outputs_;
  StorePtr store_;
  Sorter sorter_;
};

class TopSink final : public StoreSink {
 public:
  TopSink(const Sort& sort, size_t first_key, Sorter sorter, const StorePtr& store)
      : StoreSink(store),
        sort_(sort),
        first_key_(first_key),
        sorter_(std::move(sorter)),
        best_(*store) {}

  std::unique_ptr<LocalOperator> make_local() override {
    return std::make_unique<LocalTop>(sort_, first_key_, sorter_, best_);
  }

 private:
  const Sort& sort_;
  size_t first_key_;
  Sorter sorter_;
  BatchStore& best_;
};

}  // namespace

Blocking make_sort(const Plan& plan, const Node& node) {
  const Sort& sort = *node.as<Sort>();
  const std::vector<ColumnId>& inputs = node.inputs[0]->outputs;
  std::vector<DataType> types = plan.types(inputs);
  std::vector<size_t> keys = positions_of(sort.keys, inputs);
  std::vector<SortOrder> orders = sort.orders;
  const bool is_top = sort.limit <= settings().batch_rows * kMaxTopBatches;
  if (is_top) {
    keys.push_back(types.size());
    orders.emplace_back();
    types.push_back(UInt64);
  }
  const auto store = std::make_shared<BatchStore>(std::move(types));
  return {is_top ? std::make_shared<TopSink>(sort, keys[0], Sorter(keys, orders), store)
                 : make_store_sink(store),
          std::make_shared<SortFeed>(plan, node, store, Sorter(keys, orders))};
}

}  // namespace frazil

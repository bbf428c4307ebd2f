// Sort, and top-k: there each worker keeps only its best rows, and those are sorted at the end.
#include "frazil/context/settings.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/sort/best_rows.h"
#include "frazil/operator/store_sink.h"

namespace frazil {
namespace {

// The sorter's last key is a column of positions, which these local operators append.
class LocalTop final : public LocalOperator {
 public:
  LocalTop(const Sort& sort, const Sorter& sorter, BatchStore& store)
      : best_(sorter, sort.keys.size(), sort.limit, store, 0) {}

  void push(Batch batch) override {
    batch.columns.push_back(next_positions(batch.rows));
    best_.add(std::move(batch));
  }
  void finish() override { best_.flush(); }

 private:
  BestRows best_;
};

class SortFeed final : public SimpleFeed {
 public:
  SortFeed(const Plan& plan, const Node& node, StorePtr store, Sorter sorter)
      : SimpleFeed(plan.types(node.outputs)),
        limit_(node.as<Sort>()->limit),
        outputs_(positions_of(node.outputs, node.inputs[0]->outputs)),
        store_(std::move(store)),
        sorter_(std::move(sorter)) {}

  size_t prepare() override { return sorter_.sort(store_, limit_); }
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
  TopSink(const Sort& sort, Sorter sorter, const StorePtr& store)
      : StoreSink(store), sort_(sort), sorter_(std::move(sorter)), best_(*store) {}

  std::unique_ptr<LocalOperator> make_local() override {
    return std::make_unique<LocalTop>(sort_, sorter_, best_);
  }

 private:
  const Sort& sort_;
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
  const bool is_top = sort.limit <= settings().batch_rows * BestRows::kMostBatches;
  if (is_top) {
    keys.push_back(types.size());
    orders.emplace_back();
    types.push_back(UInt64);
  }
  const auto store = std::make_shared<BatchStore>(std::move(types));
  return {is_top ? std::make_shared<TopSink>(sort, Sorter(keys, orders), store)
                 : make_store_sink(store),
          std::make_shared<SortFeed>(plan, node, store, Sorter(keys, orders))};
}

}  // namespace frazil

// Into and out of a batch store, and out to a sink's writer.
#include "frazil/column/gather.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/store_dataset.h"
#include "frazil/operator/store_sink.h"
#include "frazil/runtime/ordered.h"

namespace frazil {
namespace {

class LocalStore final : public LocalOperator {
 public:
  explicit LocalStore(BatchStore& store) : writer_(store) {}
  void push(Batch batch) override {
    for (Column& column : batch.columns) {
      if (column.is_constant() && batch.rows >= kSharedConstantRows) column = shared_copy(column);
    }
    writer_.add(std::move(batch), morsel());
  }
  void end_morsel() override { writer_.flush(); }

 private:
  // Shorter batches are joined before they are stored, which copies them anyway.
  static constexpr size_t kSharedConstantRows = 4096;
  static constexpr size_t kRememberedConstants = 16;

  struct Repeated {
    Column value;
    Column rows;
  };

  // All batches share one flat copy of a constant, such as the nulls of a missing column.
  Column shared_copy(const Column& constant) {
    const auto known = std::ranges::find_if(constants_, [&](const Repeated& other) {
      return other.value.is(constant.base()) && other.rows.size() >= constant.size();
    });
    if (known != constants_.end()) return known->rows.slice(0, constant.size());
    if (constant.type().is_nested()) return constant;
    if (constants_.size() == kRememberedConstants) constants_.erase(constants_.begin());
    return constants_.emplace_back(constant.base(), compact(constant)).rows;
  }

  BatchStore::Writer writer_;
  std::vector<Repeated> constants_;
};

class StoreFeed final : public SimpleFeed {
 public:
  explicit StoreFeed(StorePtr store) : SimpleFeed(store->types()), store_(std::move(store)) {}

  size_t prepare() override {
    starts_ = store_morsels(*store_);
    return starts_.size() - 1;
  }
  void produce(size_t index, const Emit& emit) override {
    for (size_t i = starts_[index]; i < starts_[index + 1]; ++i) emit(store_->take(i));
  }

 private:
  StorePtr store_;
  std::vector<size_t> starts_;
};

class WriterSink final : public OrderedOperator {
 public:
  explicit WriterSink(SinkWriter& writer) : OrderedOperator({}, /*eager=*/false), writer_(writer) {}

  FollowUp take_in_turn(Batch batch) override {
    SinkWriter::Job job = writer_.accept(std::move(batch));
    if (!job) return {};
    return [job = std::move(job)](const Emit& /*emit*/) { job(); };
  }

 private:
  SinkWriter& writer_;
};

class DiscardingSink final : public Operator {
 public:
  std::unique_ptr<LocalOperator> make_local() override { return std::make_unique<Discard>(); }

 private:
  class Discard final : public LocalOperator {
   public:
    void push(Batch /*batch*/) override {}
  };
};

}  // namespace

std::shared_ptr<Operator> make_discarding_sink() { return std::make_shared<DiscardingSink>(); }

std::unique_ptr<LocalOperator> StoreSink::make_local() {
  return std::make_unique<LocalStore>(*store_);
}

std::shared_ptr<Operator> make_store_sink(StorePtr store) {
  return std::make_shared<StoreSink>(std::move(store));
}

std::shared_ptr<Feed> make_store_feed(StorePtr store) {
  return std::make_shared<StoreFeed>(std::move(store));
}

std::shared_ptr<Operator> make_writer_sink(SinkWriter& writer) {
  return std::make_shared<WriterSink>(writer);
}

}  // namespace frazil

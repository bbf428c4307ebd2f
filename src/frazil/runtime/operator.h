// The parts of a pipeline. An Operator holds what its workers share, and each worker has its own
// LocalOperator of it. A batch is pushed from one local operator to the next by a plain call.
//
// Rows travel in morsels. A pipeline numbers them in the order of their rows, workers take them in
// that order, and one worker takes a morsel all the way.
#pragma once

#include <atomic>
#include <functional>

#include "frazil/base/error_context.h"
#include "frazil/column/batch.h"
#include "frazil/context/operator_metrics.h"

namespace frazil {

class Operator;

class LocalOperator {
 public:
  virtual ~LocalOperator() = default;

  // For a feed's local operator: emits its morsel number `index`, counted from the feed's first.
  virtual void produce(size_t index);
  // The batch is not empty.
  virtual void push(Batch batch);
  // Called for every morsel that could have reached this local operator, after those before it in
  // the pipeline. It may still emit.
  virtual void end_morsel() {}
  // Called once, after the worker's last morsel. It may not emit.
  virtual void finish() {}

 protected:
  // Checks the batch against the operator's types, and passes it on in pieces of a batch's size,
  // both in rows and in the bytes that they expand to.
  void emit(Batch batch);
  size_t morsel() const { return morsel_; }
  // For the next rows: values that increase through the whole pipeline's input, as UInt64.
  Column next_positions(size_t rows);
  // False once nothing downstream wants more rows.
  bool is_wanted() const;

 private:
  friend class Worker;

  const Operator* operator_ = nullptr;
  LocalOperator* next_ = nullptr;
  size_t morsel_ = 0;
  uint64_t rows_numbered_ = 0;
  size_t batch_rows_ = 0;
};

class Operator {
 public:
  // `types` are those of the batches that it emits.
  explicit Operator(std::vector<DataType> types = {}) : types_(std::move(types)) {}
  virtual ~Operator() = default;

  const std::vector<DataType>& types() const { return types_; }

  // Called from any worker.
  virtual std::unique_ptr<LocalOperator> make_local() = 0;
  // Called before any row arrives, with the number of the first morsel that can.
  virtual void start(size_t /*first_morsel*/) {}
  // Whether it copies out the values that it is given. If not, a long list or a constant that rows
  // share costs it nothing, and is no reason to cut its batches short.
  virtual bool copies_values() const { return next_ == nullptr; }
  // Called for the last operator of a pipeline, after all local operators have finished.
  virtual void finish() {}
  // Calls finish(), with its errors and metrics attributed to this operator.
  void complete() {
    perform([&] { finish(); });
  }

  // Where the user built it, for errors; and what it adds to, if the query is profiled.
  void attribute(SourceLocation location, OperatorMetrics* metrics) {
    location_ = std::move(location);
    metrics_ = metrics;
  }

  // Says that no more rows are needed, so that feeds may stop.
  void set_satisfied() { satisfied_.store(true, std::memory_order_relaxed); }
  // False once an operator after this one is satisfied.
  bool is_wanted() const;
  bool is_satisfied() const { return satisfied_.load(std::memory_order_relaxed); }

 private:
  friend class Pipeline;
  friend class LocalOperator;
  friend class Worker;

  // Every call into the operator or its local operators goes through this.
  template <typename Work>
  std::invoke_result_t<Work> perform(const Work& work) const {
    const OperatorMetrics::Scope working(metrics_);
    return placing_errors(location_, work);
  }

  std::vector<DataType> types_;
  SourceLocation location_;
  OperatorMetrics* metrics_ = nullptr;
  Operator* next_ = nullptr;
  size_t number_ = 0;
  bool has_started_ = false;
  std::atomic<bool> satisfied_{false};
};

// Where rows enter a pipeline.
class Feed : public Operator {
 public:
  using Operator::Operator;

  // Returns its number of morsels. Runs on the query's own thread, and may use the others.
  virtual size_t prepare() = 0;
  // Whether it can be prepared only when all morsels before its own are done.
  virtual bool waits() const { return false; }
  // For a feed that waits: whether to prepare it again, once the morsels just prepared are done.
  virtual bool has_more() const { return false; }
};

using Emit = std::function<void(Batch)>;

// A feed that keeps no state for each worker.
class SimpleFeed : public Feed {
 public:
  using Feed::Feed;

  virtual void produce(size_t index, const Emit& emit) = 0;
  std::unique_ptr<LocalOperator> make_local() final;
};

// An operator that needs all its input before it can give anything: it ends one pipeline and feeds
// another.
struct Blocking {
  std::shared_ptr<Operator> sink;
  std::shared_ptr<Feed> feed;
};

}  // namespace frazil

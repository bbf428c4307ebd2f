// For operators that must see batches one at a time and in the order of their rows.
//
// Morsels take turns. A worker whose turn has not come holds its batches, up to a bound, and then
// waits; the morsel that it waits for is always in another worker's hands.
#pragma once

#include <condition_variable>
#include <mutex>

#include "frazil/platform/task_log.h"
#include "frazil/runtime/operator.h"

namespace frazil {

class OrderedOperator : public Operator {
 public:
  // Work that needs no turn, such as passing rows on. Those of one morsel run in order.
  using FollowUp = std::function<void(const Emit& emit)>;

  // Holding a whole morsel keeps turns short. An operator that may stop the input early is `eager`
  // instead, and takes each batch as soon as it can.
  OrderedOperator(std::vector<DataType> types, bool eager)
      : Operator(std::move(types)), eager_(eager) {}

  virtual FollowUp take_in_turn(Batch batch) = 0;

  std::unique_ptr<LocalOperator> make_local() final;
  void start(size_t first_morsel) final { turn_ = first_morsel; }

 private:
  class LocalTurn;

  void wait_for_turn(size_t morsel);
  void pass_turn();

  bool eager_;
  std::atomic<size_t> turn_{0};
  LockTimer turn_timer_;
  std::mutex mutex_;
  std::condition_variable turn_passed_;
};

}  // namespace frazil

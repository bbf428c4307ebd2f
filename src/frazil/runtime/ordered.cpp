#include "frazil/runtime/ordered.h"

#include "frazil/column/expanded_bytes.h"
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"

namespace frazil {
namespace {

// Two morsels' worth, as a join may have added rows.
constexpr size_t kMaxHeldBatches = 16;
// The worker whose turn it is may have failed, so a wait looks up now and then.
constexpr std::chrono::milliseconds kStopInterval{2};

}  // namespace

class OrderedOperator::LocalTurn final : public LocalOperator {
 public:
  explicit LocalTurn(OrderedOperator& owner) : owner_(owner) {}

  void push(Batch batch) override {
    const size_t share = worker_share();
    held_bytes_ += expanded_bytes(batch, share);
    held_.push_back(std::move(batch));
    if (held_.size() >= kMaxHeldBatches || held_bytes_ >= share || should_spill() ||
        (owner_.eager_ && owner_.turn_ == morsel())) {
      take_turn(/*passes=*/false);
    }
  }

  void end_morsel() override { take_turn(/*passes=*/true); }

 private:
  void take_turn(bool passes) {
    owner_.wait_for_turn(morsel());
    owner_.turn_timer_.start();
    std::vector<FollowUp> follow_ups;
    for (Batch& batch : held_) follow_ups.push_back(owner_.take_in_turn(std::move(batch)));
    held_.clear();
    held_bytes_ = 0;
    owner_.turn_timer_.stop();
    if (passes) owner_.pass_turn();
    for (FollowUp& follow_up : follow_ups) {
      if (follow_up) std::exchange(follow_up, {})([&](Batch batch) { emit(std::move(batch)); });
    }
  }

  OrderedOperator& owner_;
  std::vector<Batch> held_;
  size_t held_bytes_ = 0;
};

std::unique_ptr<LocalOperator> OrderedOperator::make_local() {
  return std::make_unique<LocalTurn>(*this);
}

void OrderedOperator::wait_for_turn(size_t morsel) {
  while (turn_ != morsel) {
    check_stop();
    std::unique_lock lock(mutex_);
    turn_passed_.wait_for(lock, kStopInterval, [&] { return turn_ == morsel; });
  }
}

void OrderedOperator::pass_turn() {
  const std::scoped_lock lock(mutex_);
  ++turn_;
  turn_passed_.notify_all();
}

}  // namespace frazil

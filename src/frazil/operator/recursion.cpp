// Gives the rows of a Recursion, one round at a time, so that a limit above it can end it.
#include "frazil/algorithm/grouper.h"
#include "frazil/base/check.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/store_dataset.h"

namespace frazil {
namespace {

class RecursionFeed final : public SimpleFeed {
 public:
  RecursionFeed(const Plan& plan, const Node& node, StorePtr first_round, NextRound next_round)
      : SimpleFeed(plan.types(node.outputs)),
        outputs_(positions_of(node.outputs, node.as<Recursion>()->ids)),
        round_(std::move(first_round)),
        next_round_(std::move(next_round)) {
    if (node.as<Recursion>()->is_distinct) seen_.emplace(round_->types());
  }

  bool waits() const override { return true; }
  bool has_more() const override { return round_->rows() > 0; }

  size_t prepare() override {
    if (rounds_++ > kMaxRecursionRounds) {
      fail<ComputeError>("a recursive query still gave new rows after {} rounds; it may never end",
                         kMaxRecursionRounds);
    }
    if (rounds_ > 1) round_ = next_round_(round_);
    if (seen_) round_ = without_repeats(*round_);
    starts_ = store_morsels(*round_);
    return starts_.size() - 1;
  }

  void produce(size_t index, const Emit& emit) override {
    for (size_t i = starts_[index]; i < starts_[index + 1]; ++i) emit(round_->read(i, outputs_));
  }

 private:
  StorePtr without_repeats(BatchStore& rows) {
    auto fresh = std::make_shared<BatchStore>(rows.types());
    for (size_t i = 0; i < rows.size(); ++i) {
      const Batch batch = rows.take(i);
      size_t known = seen_->size();
      Vector<uint32_t> ids(batch.rows);
      seen_->insert(batch.columns, batch.rows, ids.data());
      Vector<uint32_t> firsts;
      for (uint32_t row = 0; row < batch.rows; ++row) {
        if (ids[row] != known) continue;
        firsts.push_back(row);
        ++known;
      }
      if (!firsts.empty()) fresh->append(batch.take(std::move(firsts)), i);
    }
    fresh->seal();
    return fresh;
  }

  std::vector<size_t> outputs_;
  StorePtr round_;
  NextRound next_round_;
  std::optional<Grouper> seen_;
  size_t rounds_ = 0;
  std::vector<size_t> starts_;
};

}  // namespace

std::shared_ptr<Feed> make_recursion(const Plan& plan, const Node& node, StorePtr first_round,
                                     NextRound next_round) {
  return std::make_shared<RecursionFeed>(plan, node, std::move(first_round), std::move(next_round));
}

}  // namespace frazil

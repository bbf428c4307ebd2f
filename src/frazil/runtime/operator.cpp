#include "frazil/runtime/operator.h"

#include "frazil/base/check.h"
#include "frazil/column/expanded_bytes.h"
#include "frazil/context/query_context.h"
#include "frazil/expr/segment_evaluator.h"

namespace frazil {
namespace {

// Leaves room for 16 million morsels of a million million rows each.
constexpr int kRowInMorselBits = 40;

void check_batch(const Batch& batch, std::span<const DataType> types) {
  FRAZIL_CHECK(batch.columns.size() == types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    const Column& column = batch.columns[i];
    FRAZIL_CHECK(column && column.size() == batch.rows);
    if (column.type() == types[i]) continue;
    fail<InternalError>("an operator gave {} where the plan has {}", column.type().to_string(),
                        types[i].to_string());
  }
}

bool is_shared_by_rows(const Column& column) {
  return column.is_constant() || (column.is_indexed() && column.type().is_nested());
}

// Where to cut a batch for this operator; see slice_ends().
Indices slice_ends_for(const Operator& next, const Batch& batch) {
  if (next.copies_values() || std::ranges::none_of(batch.columns, is_shared_by_rows)) {
    return slice_ends(batch, batch_byte_limit());
  }
  Batch unshared = batch;
  std::erase_if(unshared.columns, is_shared_by_rows);
  return slice_ends(unshared, batch_byte_limit());
}

// Unwinds a feed whose rows are no longer wanted.
struct Unwanted {};

class LocalSimpleFeed final : public LocalOperator {
 public:
  explicit LocalSimpleFeed(SimpleFeed& feed) : feed_(feed) {}

  void produce(size_t index) override {
    try {
      feed_.produce(index, [&](Batch batch) {
        if (!is_wanted()) throw Unwanted{};
        emit(std::move(batch));
      });
    } catch (const Unwanted&) {  // NOLINT(bugprone-empty-catch)
    }
  }

 private:
  SimpleFeed& feed_;
};

}  // namespace

void LocalOperator::produce(size_t /*index*/) { FRAZIL_UNREACHABLE(); }
void LocalOperator::push(Batch /*batch*/) { FRAZIL_UNREACHABLE(); }

void LocalOperator::emit(Batch batch) {
  if (batch.rows == 0) return;
  check_stop();
  check_batch(batch, operator_->types());
  if (operator_->metrics_ != nullptr) operator_->metrics_->rows += batch.rows;
  const auto push_next = [&](Batch part) {
    next_->operator_->perform([&] { next_->push(std::move(part)); });
  };
  const auto pass_on = [&](Batch part) {
    const Indices ends = slice_ends_for(*next_->operator_, part);
    if (ends.empty()) return push_next(std::move(part));
    for (size_t i = 0, start = 0; i < ends.size() && is_wanted(); start = ends[i++]) {
      check_stop();
      push_next(part.slice(start, ends[i] - start));
    }
  };
  if (batch.rows <= batch_rows_) return pass_on(std::move(batch));
  for (size_t start = 0; start < batch.rows && is_wanted(); start += batch_rows_) {
    check_stop();
    pass_on(batch.slice(start, std::min(batch_rows_, batch.rows - start)));
  }
}

Column LocalOperator::next_positions(size_t rows) {
  if ((morsel_ >> (64 - kRowInMorselBits)) != 0) {
    fail<ComputeError>("an input that is read in order can have at most {} parts",
                       size_t{1} << (64 - kRowInMorselBits));
  }
  const uint64_t first = (uint64_t{morsel_} << kRowInMorselBits) + rows_numbered_;
  rows_numbered_ += rows;
  return positions_from(first, rows);
}

bool LocalOperator::is_wanted() const { return operator_->is_wanted(); }

bool Operator::is_wanted() const {
  for (const Operator* later = next_; later != nullptr; later = later->next_) {
    if (later->is_satisfied()) return false;
  }
  return true;
}

std::unique_ptr<LocalOperator> SimpleFeed::make_local() {
  return std::make_unique<LocalSimpleFeed>(*this);
}

}  // namespace frazil

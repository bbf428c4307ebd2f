#include "frazil/operator/sort/best_rows.h"

#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/settings.h"
#include "frazil/expr/binder.h"

namespace frazil {

void BestRows::add(Batch batch) {
  // Enough to find a first bound, which spares sorting the rest of the batch.
  const size_t enough = 2 * limit_ + settings().batch_rows / 8;
  if (!rivals_ && rows_ == 0 && batch.rows > enough) {
    add(batch.slice(0, enough));
    batch = batch.slice(enough, batch.rows - enough);
  }
  if (rivals_) {
    const Batch key{batch.rows, {batch.columns[sorter_.keys()[0]]}};
    batch = batch.take(true_rows(rivals_->run(key).columns[0]));
  }
  if (batch.rows == 0) return;
  batch = compacted(std::move(batch));
  rows_ += batch.rows;
  bytes_ += batch.value_bytes();
  held_.push_back(std::move(batch));
  if (bytes_ > worker_share()) {
    flush();
  } else if (rows_ >= enough) {
    keep_best();
  }
}

void BestRows::flush() {
  if (rows_ > limit_) keep_best();
  for (Batch& batch : std::exchange(held_, {})) store_.append(std::move(batch), morsel_);
  rows_ = bytes_ = 0;
}

void BestRows::keep_best() {
  const Batch all = concat_batches(store_.types(), held_);
  Batch best = compacted(all.take(sorter_.order_of(all).slice(0, limit_)));
  if (best.rows > 0) set_bound(Scalar::at(best.columns[sorter_.keys()[0]], best.rows - 1));
  rows_ = best.rows;
  bytes_ = best.value_bytes();
  held_ = {std::move(best)};
}

// From now on, a row must beat the last of the best on the first key, or tie if there are others.
void BestRows::set_bound(const Scalar& last) {
  if (last.is_null() || last.type().is_nested()) return;
  const ColumnId id = 0;
  const SortOrder order = sorter_.orders()[0];
  const char* comparison =
      key_count_ == 1 ? (order.descending ? "gt" : "lt") : (order.descending ? "ge" : "le");
  BoundPtr test =
      bind_call(comparison, {bound_column(id, {"key", last.type()}), bound_literal(last)});
  if (!order.nulls_last) test = bind_call("fill_null", {test, bound_literal(true)});
  rivals_.emplace(std::span(&id, 1), std::span(&test, 1));
}

}  // namespace frazil

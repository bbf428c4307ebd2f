#include "frazil/operator/window/routed_rows.h"

#include <utility>

#include "frazil/algorithm/partition.h"
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/operator/stored_rows.h"

namespace frazil {

void RoutedRows::Writer::add(Batch rows, std::span<const uint32_t> targets) {
  rows = compacted(std::move(rows));
  bytes_ += rows.value_bytes();
  pending_.push_back(std::move(rows));
  targets_.append(targets);
  if (bytes_ >= buffer_share()) flush();
}

void RoutedRows::Writer::flush() {
  if (pending_.empty()) return;
  std::deque<BatchStore>& stores = routed_.stores_;
  const Batch rows = concat_batches(stores[0].types(), std::exchange(pending_, {}));
  const GroupedRows grouped = group_rows(targets_, stores.size());
  targets_.clear();
  bytes_ = 0;
  for (size_t i = 0; i < stores.size(); ++i) {
    const size_t count = grouped.offsets[i + 1] - grouped.offsets[i];
    if (count > 0) stores[i].append(rows.take(grouped.rows.slice(grouped.offsets[i], count)), 0);
  }
}

RoutedRows::RoutedRows(const std::vector<DataType>& types, size_t count) {
  for (size_t i = 0; i < count; ++i) stores_.emplace_back(types);
}

void RoutedRows::drain(size_t target, const std::function<void(const Batch&)>& visit) {
  BatchStore& store = stores_[target];
  store.seal();
  const std::vector<size_t> starts = store.cut_into_runs(settings().batch_rows, buffer_share());
  for (size_t run = 0; run + 1 < starts.size(); ++run) {
    check_stop();
    visit(take_run(store, starts[run], starts[run + 1]));
  }
}

}  // namespace frazil

#include "frazil/operator/aggregate/run_store.h"

#include <iterator>

namespace frazil {

bool RunStore::add(GroupTable table) {
  const auto [first_key, last_key] = table.runs()->range();
  const size_t place = table.cuts()[0].place;
  const Batch state = table.export_state();
  first_groups_.append(state.take(Indices::range(0, 1)), place);
  states_.append(state, place);
  const std::scoped_lock lock(mutex_);
  const auto own = ends_.emplace(place, Ends{first_key, last_key}).first;
  is_in_order_ = is_in_order_ &&
                 (own == ends_.begin() || std::prev(own)->second.last_key <= first_key) &&
                 (std::next(own) == ends_.end() || last_key <= std::next(own)->second.first_key);
  least_groups_ = std::max(least_groups_ + (is_in_order_ ? state.rows - 1 : 0), state.rows);
  return is_in_order_;
}

Batch RunStore::finish(const GroupLayout& layout, size_t run) {
  auto ends = ends_.find(states_.morsel_of(run));
  Batch state = states_.take(run);
  if (ends != ends_.begin() && std::prev(ends)->second.last_key == ends->second.first_key)
    state = state.slice(1, state.rows - 1);
  if (state.rows == 0) return {};
  std::vector<Batch> rest;
  for (const int64_t key = ends->second.last_key;
       ++ends != ends_.end() && ends->second.first_key == key;) {
    rest.push_back(first_groups_.read(run + 1 + rest.size()));
  }
  return GroupTable::finish_run(layout, state, rest);
}

}  // namespace frazil

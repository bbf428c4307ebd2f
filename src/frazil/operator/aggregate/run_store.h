// The states of groups whose one key ascends, in runs that each come from one morsel. If the runs
// follow each other too, only a group that spans the end of a run needs merging.
//
// Any thread may add. After seal(), any thread may finish a run, once.
#pragma once

#include <map>

#include "frazil/operator/aggregate/group_table.h"

namespace frazil {

class RunStore {
 public:
  explicit RunStore(const std::vector<DataType>& state_types)
      : states_(state_types), first_groups_(state_types) {}

  // Uses up a table whose key has ascended. False if it is out of order with the other runs.
  bool add(GroupTable table);
  void seal() {
    states_.seal();
    first_groups_.seal();
  }

  // In the order of the input, with places for morsels.
  BatchStore& states() { return states_; }
  // The input has at least this many groups.
  size_t least_groups() const { return least_groups_; }

  // The results of the groups that begin in this run, provided that add() was never false.
  Batch finish(const GroupLayout& layout, size_t run);

 private:
  struct Ends {
    int64_t first_key;
    int64_t last_key;
  };

  BatchStore states_;
  BatchStore first_groups_;  // Each run's first row again, for the run before it.
  std::mutex mutex_;
  std::map<size_t, Ends> ends_;  // By place.
  bool is_in_order_ = true;
  size_t least_groups_ = 0;
};

}  // namespace frazil

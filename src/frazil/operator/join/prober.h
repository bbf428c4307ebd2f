// One worker's means to probe a join's table that holds all the build rows that it needs.
#pragma once

#include "frazil/operator/join/tested_probe.h"

namespace frazil {

class Prober {
 public:
  Prober(JoinTable& table, const JoinLayout& layout)
      : table_(table), unpaired_(layout.probe.unpaired) {
    if (layout.tests_pairs()) tested_.emplace(table_);
  }

  // Emits what the batch gives, in its order. `emit` returns false to stop that early.
  void probe(const Batch& batch, const std::function<bool(Batch)>& emit) {
    Vector<uint32_t> ids = table_.find(batch, scratch_);
    if (tested_) {
      tested_->probe(batch, ids, unpaired_, emit);
    } else {
      table_.probe(batch, std::move(ids), unpaired_, emit);
    }
  }

 private:
  JoinTable& table_;
  JoinLayout::Unpaired unpaired_;
  JoinTable::Scratch scratch_;
  std::optional<TestedProbe> tested_;
};

}  // namespace frazil

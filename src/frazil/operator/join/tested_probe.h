// Probes a join's table where equal keys do not settle a match: each candidate pair must also pass
// the join's condition, and a single join must not find two that do. Each worker needs its own.
#pragma once

#include "frazil/operator/conjunction.h"
#include "frazil/operator/join/join_table.h"

namespace frazil {

class TestedProbe {
 public:
  explicit TestedProbe(JoinTable& table);

  // As JoinTable::probe. Returns which rows of the batch have a partner.
  Bitmap probe(const Batch& batch, const Vector<uint32_t>& ids, JoinLayout::Unpaired unpaired,
               const std::function<bool(Batch)>& emit);

 private:
  bool offer(uint32_t row, std::span<const uint32_t> candidates);
  bool flush(uint32_t complete_rows);
  void test_candidates();
  void insert_unmatched(uint32_t complete_rows);
  void find_any_partners(const Vector<uint32_t>& ids);

  JoinTable& table_;
  const JoinLayout& layout_;
  std::vector<ColumnId> ids_;  // The columns that the condition reads, then two for a pair's rows.
  Conjunction condition_;

  // The state of one call.
  const Batch* batch_ = nullptr;
  const std::function<bool(Batch)>* emit_ = nullptr;
  bool keeps_unmatched_ = false;
  Vector<uint8_t> found_;
  uint32_t emitted_rows_ = 0;
  // The candidate pairs that wait for the test, by probing row.
  Vector<uint32_t> probes_;
  Vector<uint32_t> builds_;
};

[[noreturn]] void fail_second_match();

}  // namespace frazil

// Which codes of Categoricals the process's columns hold, so that other labels can be dropped.
//
// All Categoricals share one set by default. Without this, one small column that stays alive would
// keep every label that any other ever had. Thread-safe.
#pragma once

#include <cstdint>
#include <span>

#include "frazil/base/export.h"

namespace frazil {

class Categories;

// Keeps the labels of these codes for as long as it lives. The codes must outlive it.
class LabelUse {
 public:
  LabelUse(const Categories& set, std::span<const uint32_t> codes);
  ~LabelUse();
  LabelUse(const LabelUse&) = delete;
  LabelUse& operator=(const LabelUse&) = delete;

  // Sets `is_used[code]` for each code of the set that is in use and in range.
  static void mark(const Categories& set, std::span<uint8_t> is_used);

 private:
  const Categories* set_;
  std::span<const uint32_t> codes_;
  LabelUse* previous_ = nullptr;
  LabelUse* next_ = nullptr;
};

// Drops the unused labels of sets that have grown to a large part of the memory limit. The others
// keep their codes, and new labels take the free ones. Call it before work that may add labels. It
// does nothing while any query runs, since queries hold codes outside columns.
FRAZIL_EXPORT void drop_unused_labels();

}  // namespace frazil

// Infers a column's type from what its cells look like.
#pragma once

#include "frazil/io/text/cells.h"

namespace frazil {

struct InferenceRules {
  NumberStyle numbers = {};
  bool try_parse_dates = false;
  bool keep_leading_zeros = false;
};

class CellKinds {
 public:
  void add(std::string_view cell, const InferenceRules& rules);
  void add(const CellKinds& other) { kinds_ |= other.kinds_; }

  DataType type() const;  // Null if no cell was added.
  // Whether it is a column of day-first dates, all of which could be month-first ones too.
  bool has_ambiguous_dates() const;

 private:
  uint32_t kinds_ = 0;
};

}  // namespace frazil

// Any expression over one segment whose rows may be too many to load at once.
//
// Each call that needs other rows is worked out in turn, innermost first, and kept as a column or
// as a literal. Its function says how (function/piecewise.h). One whose arguments fit in memory
// just loads them, unless pieces are quicker anyway.
#pragma once

#include "frazil/operator/window/long_columns.h"

namespace frazil {

class LongSegment : public LongColumns {
 public:
  using LongColumns::LongColumns;

  // A prepared expression that has the same values.
  BoundPtr prepare(const BoundPtr& value);
  // Likewise, and checks that it is a scalar or has a value for each row.
  BoundPtr prepare_for_rows(const BoundPtr& value) { return aligned_to(prepare(value), rows()); }

  // Loads a call's prepared arguments. `remedy` is for the error if they do not fit.
  BoundPtr keep_whole(const BoundPtr& call, std::string_view remedy = {});

  // The rows in the order of the latest `over`, which the next may share.
  struct Ordering {
    std::vector<BoundPtr> keys;
    Options options;
    BoundPtr numbers;  // Each row's own place, as UInt64.
    std::unordered_map<ColumnId, BoundPtr> columns;
  };
  Ordering ordering;

 private:
  BoundPtr work_out(const BoundPtr& call);
  BoundPtr work_in_pieces(const BoundPtr& call);
  BoundPtr work_in_given_order(const BoundPtr& call);
  BoundPtr work_in_order_of_index(const BoundPtr& call);
  std::vector<BoundPtr> inputs_of(const Bound& call);

  Interner interner_;
  std::unordered_map<const void*, BoundPtr> prepared_;
};

// Whether they make more rows than fit in memory out of literals alone, as `int_range(10**10)`
// does.
bool makes_long_range(std::span<const BoundPtr> values);

}  // namespace frazil

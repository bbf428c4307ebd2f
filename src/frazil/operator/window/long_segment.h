// Expressions over one segment whose rows are too many to load at once.
//
// Each call that needs other rows is worked out in turn, innermost first, and kept as a stored
// column or as a literal. Shifts and rolling windows go piece by piece, with margins; running
// totals carry their state; sorts and ranks sort on disk. Anything else loads the columns that it
// reads, and fails if they do not fit.
#pragma once

#include <deque>

#include "frazil/expr/bound.h"
#include "frazil/function/piecewise.h"
#include "frazil/store/batch_store.h"

namespace frazil {

class LongSegment {
 public:
  // `ids` name the first columns of the sealed store, which must outlive this and have rows.
  LongSegment(const BatchStore& rows, std::span<const ColumnId> ids);

  // The runs of a store's batches that become its pieces.
  static std::vector<size_t> cut(const BatchStore& rows);

  size_t rows() const { return bounds_.back(); }
  // The first row of each piece, and then the end.
  const std::vector<size_t>& bounds() const { return bounds_; }

  // An elementwise expression, for read(), that has the same values. One value is repeated.
  BoundPtr prepare(const BoundPtr& value);
  // Prepared expressions on some rows. Any thread may call these.
  Batch read(std::span<const BoundPtr> values, size_t first, size_t count) const;
  Batch read_piece(std::span<const BoundPtr> values, size_t piece) const {
    return read(values, bounds_[piece], bounds_[piece + 1] - bounds_[piece]);
  }

  // As read_piece(), in the batches that the rows lie in, which spares a copy.
  void for_each_batch(std::span<const BoundPtr> values, size_t piece,
                      const std::function<void(Batch)>& visit) const;

  // Any expression on some rows, as if they were all.
  Segmented evaluate(const BoundPtr& value, size_t first, size_t count) const;

  // A new stored column, for read(). `fill` must add() all rows, keyed by their first.
  using Add = std::function<void(size_t first_row, const Column& values)>;
  BoundPtr keep(const DataType& type, const std::function<void(const Add&)>& fill);

 private:
  struct Place {
    const BatchStore* store;
    size_t position;
  };

  BoundPtr work_out(const BoundPtr& call);
  BoundPtr keep_whole(const BoundPtr& value);
  BoundPtr keep_with_margins(const BoundPtr& call, const Piecewise::Reach& reach);
  BoundPtr keep_by_index(const BoundPtr& call, const Piecewise::IndexReach& reach);
  BoundPtr keep_running(const BoundPtr& call, const Piecewise::Running& running);
  Column load(ColumnId id, size_t first, size_t count) const;

  const BatchStore& input_;
  std::vector<size_t> bounds_;
  std::unordered_map<ColumnId, Place> places_;
  std::deque<BatchStore> kept_;
  Interner interner_;
  std::unordered_map<const void*, BoundPtr> prepared_;
};

// The calls that sort. Each takes prepared arguments, and gives null for a call that is not its
// own.
BoundPtr sort_long_segment(LongSegment& segment, const BoundPtr& call);
BoundPtr rank_long_segment(LongSegment& segment, const BoundPtr& call);

// For a call whose way is Piecewise::Framed. Gives null if its frames exclude rows.
BoundPtr reduce_long_frames(LongSegment& segment, const BoundPtr& call, const Reduction& reduction);

// What an `over` computes if all rows are in one partition, as a prepared expression.
BoundPtr prepare_as_one_partition(LongSegment& segment, const Bound& window);

// One row, for a call that gives one value and whose arguments are prepared. Reductions stream,
// summaries of distinct values partition them, and `median` and `quantile` sort them.
Column summarise_long_segment(const LongSegment& segment, const BoundPtr& call);

}  // namespace frazil

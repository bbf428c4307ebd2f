// Columns that may be too long to load, and elementwise expressions over them.
//
// The columns may differ in length, as the results of `filter` or `unique` do. An expression is
// *prepared* if it is elementwise and reads only columns of one length, which is then its own. One
// that reads no column is a scalar, and is repeated for as many rows as are asked for.
//
// Any thread may read. All else is for the thread that owns the object.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "frazil/expr/bound.h"
#include "frazil/store/batch_store.h"

namespace frazil {

// The first row of each piece, and then the end. There is at least one piece, which may be empty.
using Pieces = std::vector<size_t>;

// Pieces of at most `max_rows` that fit a worker's share, for rows of about this size.
Pieces even_pieces(size_t rows, size_t row_bytes, size_t max_rows = SIZE_MAX);
// On all threads.
void for_each_piece(const Pieces& pieces,
                    const std::function<void(size_t first, size_t count)>& visit);
// Likewise, but each call gets the bounds of many neighbouring pieces, which may share a writer.
void for_each_series(const Pieces& pieces,
                     const std::function<void(std::span<const size_t>)>& visit);

class LongColumns {
 public:
  using Values = std::span<const BoundPtr>;

  // Whether other workers have long columns of their own at the same time.
  enum class Sharing : uint8_t { Alone, WithOthers };

  // `ids` name the first columns of the sealed store, which must outlive this.
  LongColumns(const BatchStore& rows, std::span<const ColumnId> ids, Sharing sharing);

  // Those of the store that it began with.
  size_t rows() const { return rows_; }

  // These take prepared expressions.
  size_t length(const BoundPtr& value) const;
  // That of the first which has not just one row.
  size_t length(Values values) const;
  // About what the columns that they read take in memory.
  size_t bytes(Values values) const;
  size_t row_bytes(Values values) const;
  // Whether those columns may be loaded and worked on whole, with this much more for each row.
  bool may_load(Values values, size_t working_row_bytes = kWorkingRowBytes) const;
  // A literal in place of a value of one row; any other as it is.
  BoundPtr settled(const BoundPtr& value) const;
  // Makes them scalars or of one length. Throws ShapeError if they are neither.
  std::vector<BoundPtr> aligned(Values values) const;
  // Likewise, for a given length.
  BoundPtr aligned_to(const BoundPtr& value, size_t rows) const;
  // See function/piecewise.h.
  std::vector<Segmented> outlines(Values values) const;

  // These take aligned ones.
  Pieces cut(Values values) const;
  Batch read(Values values, size_t first, size_t count) const;
  // As read(), in the batches that the rows lie in, which spares a copy.
  void for_each_batch(Values values, size_t first, size_t count,
                      const std::function<void(Batch)>& visit) const;
  // Any expression on some rows, as if they were all.
  Segmented evaluate(const BoundPtr& value, size_t first, size_t count) const;

  // New columns that take no memory of their own.
  BoundPtr counting(int64_t first, size_t rows, const DataType& type = Int64);
  BoundPtr repeated(const BoundPtr& scalar, size_t rows);
  BoundPtr sliced(const BoundPtr& value, size_t first, size_t count);

  // New stored columns. `fill` adds their rows from any thread. They end up in the order of their
  // `place`, and those with the same place in the order in which they were added.
  using Add = std::function<void(size_t place, const Column& values)>;
  using AddAll = std::function<void(size_t place, const Batch& rows)>;
  BoundPtr keep(const DataType& type, const std::function<void(const Add&)>& fill);
  std::vector<BoundPtr> keep_all(std::vector<DataType> types,
                                 const std::function<void(const AddAll&)>& fill);
  BoundPtr keep(const Column& values);

 private:
  // About what hashing or sorting takes for each row.
  static constexpr size_t kWorkingRowBytes = 96;

  // A column is in a store, or in memory, or else counts up from `first`.
  struct Place {
    DataType type;
    size_t rows;
    size_t first = 0;
    const BatchStore* store = nullptr;
    size_t position = 0;
    Column values = {};
  };

  BoundPtr add(Place place);
  Column load(const Place& place, size_t first, size_t count) const;
  // Of the stored columns that they read, the one with the largest rows.
  const Place* widest(std::span<const ColumnId> ids) const;

  size_t rows_;
  Sharing sharing_;
  std::unordered_map<ColumnId, Place> places_;
  std::deque<BatchStore> kept_;
  mutable std::unordered_map<const void*, size_t> lengths_;
  mutable std::vector<BoundPtr> measured_;  // Keeps the addresses in `lengths_` from being reused.
};

}  // namespace frazil

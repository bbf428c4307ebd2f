// Where rows come from. File formats implement these, and the scan operator drives them: it prunes
// morsels, orders filters, and asks for other columns only where rows survive.
#pragma once

#include "frazil/base/export.h"
#include "frazil/column/scalar.h"
#include "frazil/column/schema.h"

namespace frazil {

class Options;

// Reads one morsel, a window of rows at a time. One thread uses it.
class MorselReader {
 public:
  virtual ~MorselReader() = default;

  // Moves to the next window, of at most `max_rows`, and returns its size; 0 at the end.
  virtual size_t advance(size_t max_rows) = 0;

  // A column of the current window, by its position in the schema: all rows if `rows` is null, and
  // else those, which are ascending and not empty. It is called at most once for a column and a
  // window, and what is never asked for should cost next to nothing.
  //
  // The result has the schema's type and any form. Returning the same base (see Column::is) for as
  // long as a dictionary lasts lets later steps work on each of its entries only once.
  virtual Column read(size_t column, const Indices* rows) = 0;
};

// What is known about one column without reading it. Each member has a row for each morsel, null
// where it is unknown.
struct MorselBounds {
  // In the column's type. No value that is neither null nor NaN lies outside them.
  Column lower;
  Column upper;
  Column null_count;  // UInt64
};

// A source opened for one query, cut into morsels: runs of rows, in order, that threads read
// independently. About 128k rows is a good size. Thread-safe.
class Dataset {
 public:
  virtual ~Dataset() = default;

  virtual const Schema& schema() const = 0;
  virtual size_t morsel_count() const = 0;
  // Exact, or none if only reading would tell.
  virtual std::optional<size_t> morsel_rows(size_t morsel) const = 0;
  virtual size_t estimated_rows() const = 0;
  // Whether reading takes no memory, as the rows are there already.
  virtual bool is_in_memory() const { return false; }
  virtual std::optional<MorselBounds> bounds(size_t /*column*/) const { return std::nullopt; }

  // `columns` are those that may be read. The dataset outlives the reader.
  virtual std::unique_ptr<MorselReader> open(size_t morsel,
                                             std::span<const size_t> columns) const = 0;
};

// What a LazyFrame holds. Immutable; it touches no file until it is opened, and keeps
// nothing from one query to the next.
class FRAZIL_EXPORT Source {
 public:
  virtual ~Source() = default;

  virtual std::shared_ptr<const Dataset> open() const = 0;
  virtual std::string describe() const = 0;  // For explain: "parquet [a.parquet, ...]".
  // What a serialised plan holds of it; see Host::source. By default it throws.
  virtual Options recipe() const;
};

}  // namespace frazil

// Rows held in memory: what a DataFrame is made of. Immutable and cheap to copy.
// Only sources and accessors see pieces; operators get batches.
#pragma once

#include "frazil/base/export.h"
#include "frazil/column/batch.h"
#include "frazil/column/schema.h"

namespace frazil {

// A chunked column. Collecting or stacking frames shares its pieces. They are flat, except that
// String and Binary ones may be indexed (see store/kept_dictionaries.h).
class FRAZIL_EXPORT PiecedColumn {
 public:
  struct Position {
    size_t piece;
    size_t row;
  };

  // Flattens the pieces that must be flat, and drops empty ones.
  PiecedColumn(DataType type, std::vector<Column> pieces);
  explicit PiecedColumn(const Column& column);

  const DataType& type() const { return data_->type; }
  size_t size() const { return data_->ends.empty() ? 0 : data_->ends.back(); }
  std::span<const Column> pieces() const { return data_->pieces; }
  size_t null_count() const;

  Position locate(size_t row) const;
  PiecedColumn slice(size_t offset, size_t count) const;
  // All rows as one flat column: a copy, unless there is one piece and that is flat.
  Column contiguous() const;

 private:
  struct Data {
    DataType type;
    std::vector<Column> pieces;
    std::vector<size_t> ends;
  };
  std::shared_ptr<const Data> data_;
};

class FRAZIL_EXPORT Table {
 public:
  Table() : Table({}, {}, 0) {}
  // Throws ShapeError unless every column has `height` rows.
  Table(Schema schema, std::vector<PiecedColumn> columns, size_t height);
  static Table from_batches(Schema schema, std::span<const Batch> batches);
  // As that, but indexed text stays so, and keeps its dictionary alive.
  static Table from_result(Schema schema, std::span<const Batch> batches);

  const Schema& schema() const { return data_->schema; }
  size_t height() const { return data_->height; }
  size_t width() const { return data_->columns.size(); }
  const PiecedColumn& column(size_t index) const { return data_->columns[index]; }
  std::span<const PiecedColumn> columns() const { return data_->columns; }

  Table slice(size_t offset, size_t count) const;
  // Cut wherever a column's piece ends, so that nothing is copied.
  std::vector<Batch> cut_at_pieces() const;
  // As that, with flat columns.
  std::vector<Batch> to_batches() const;

 private:
  struct Data {
    Schema schema;
    std::vector<PiecedColumn> columns;
    size_t height;
  };
  std::shared_ptr<const Data> data_;
};

}  // namespace frazil

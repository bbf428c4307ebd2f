#include "frazil/api/rows.h"

#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/column/gather.h"
#include "frazil/column/scalar.h"
#include "frazil/function/cast.h"

namespace frazil {

size_t resolve_index(int64_t index, size_t size) {
  const int64_t row = index < 0 ? index + static_cast<int64_t>(size) : index;
  if (row < 0 || static_cast<size_t>(row) >= size) {
    fail<OutOfBoundsError>("index {} is out of bounds for a length of {}", index, size);
  }
  return static_cast<size_t>(row);
}

ChosenRows::ChosenRows(const Column& indices, size_t size) {
  if (!indices.type().is_integer() && !indices.type().is_null()) {
    fail<InvalidOperationError>("indices must be integers, not {}", indices.type().to_string());
  }
  // In blocks, since a wide copy of them all would take twice what the rows do.
  constexpr size_t kBlockRows = size_t{1} << 16;
  Vector<uint32_t> rows(indices.size());
  for (size_t first = 0; first < rows.size(); first += kBlockRows) {
    const Column wide = flatten(
        cast_column(indices.slice(first, std::min(kBlockRows, rows.size() - first)), Int64));
    for (size_t i = 0; i < wide.size(); ++i) {
      rows[first + i] = wide.is_valid(i)
                            ? static_cast<uint32_t>(resolve_index(wide.values<int64_t>()[i], size))
                            : 0;
    }
  }
  rows_ = std::move(rows);
  validity_ = indices.row_validity();
}

PiecedColumn ChosenRows::pick(const PiecedColumn& column) const {
  // Joining the pieces takes as long as finding one row in this many.
  constexpr size_t kRowsForEachFound = 128;
  if (column.pieces().size() < 2 || rows_.size() * kRowsForEachFound > column.size()) {
    return PiecedColumn(take(column.contiguous(), rows_, validity_));
  }
  ColumnBuilder picked(column.type(), rows_.size());
  for (const uint32_t wanted : std::span(rows_.data(), rows_.size())) {
    const auto [piece, row] = column.locate(wanted);
    picked.append_column(Scalar::at(column.pieces()[piece], row).column());
  }
  return PiecedColumn(picked.finish().keep_valid(validity_));
}

PiecedColumn ChosenRows::replace(const PiecedColumn& column, const PiecedColumn& values) const {
  // A loop that sets one cell at a time cuts pieces in two, and copies them only now and then.
  constexpr size_t kMostCuts = 64;
  constexpr size_t kUsualPiece = 2048;
  if (rows_.size() == 1 && !validity_ && column.size() > kUsualPiece &&
      column.pieces().size() < kMostCuts + column.size() / kUsualPiece) {
    const size_t row = rows_[0];
    std::vector<Column> pieces;
    for (const PiecedColumn& part :
         {column.slice(0, row), values, column.slice(row + 1, column.size() - row - 1)}) {
      pieces.insert(pieces.end(), part.pieces().begin(), part.pieces().end());
    }
    return {column.type(), std::move(pieces)};
  }
  Vector<uint32_t> sources(column.size());
  for (size_t row = 0; row < sources.size(); ++row) sources[row] = static_cast<uint32_t>(row);
  for (size_t i = 0; i < rows_.size(); ++i) {
    if (validity_ && !validity_[i]) fail<ComputeError>("cannot set the row at a null index");
    sources[rows_[i]] = static_cast<uint32_t>(column.size() + (values.size() == 1 ? 0 : i));
  }
  return PiecedColumn(take(stack(column, values).contiguous(), std::move(sources)));
}

PiecedColumn stack(const PiecedColumn& top, const PiecedColumn& bottom) {
  // Merging small last pieces keeps a loop that appends row by row from making one piece a row.
  constexpr size_t kSmallPiece = 1024;
  constexpr size_t kFewPieces = 8;
  std::vector<Column> pieces(top.pieces().begin(), top.pieces().end());
  for (const Column& piece : bottom.pieces()) {
    if (pieces.size() >= kFewPieces && pieces.back().size() + piece.size() <= kSmallPiece) {
      pieces.back() = concat_columns(top.type(), std::array{pieces.back(), piece});
    } else {
      pieces.push_back(piece);
    }
  }
  return {top.type(), std::move(pieces)};
}

}  // namespace frazil

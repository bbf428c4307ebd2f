#include "frazil/api/rows.h"

#include "frazil/algorithm/partition.h"
#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/column/expanded_bytes.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/function/cast.h"

namespace frazil {
namespace {

constexpr size_t kRowsInBlock = size_t{1} << 16;

bool can_join_pieces(const PiecedColumn& column) {
  size_t bytes = column.size() * column.type().width();
  if (column.type().is_nested()) {
    for (const Column& piece : column.pieces()) bytes += expanded_bytes(piece, worker_share());
  }
  return fits_in_memory(2 * bytes);
}

// Takes each piece's rows together, and then puts them in order.
Column pick_from_pieces(const PiecedColumn& column, const Indices& rows) {
  Vector<uint32_t> pieces(rows.size());
  Vector<uint32_t> places(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto [piece, row] = column.locate(rows[i]);
    pieces[i] = static_cast<uint32_t>(piece);
    places[i] = static_cast<uint32_t>(row);
  }
  const GroupedRows groups = group_rows(pieces, column.pieces().size());
  const Indices grouped = Indices(std::move(places)).take(groups.rows);
  ColumnBuilder picked(column.type(), rows.size());
  for (size_t piece = 0; piece < column.pieces().size(); ++piece) {
    const size_t count = groups.offsets[piece + 1] - groups.offsets[piece];
    if (count == 0) continue;
    picked.append_column(take(column.pieces()[piece], grouped.slice(groups.offsets[piece], count)));
  }
  Vector<uint32_t> order(rows.size());
  for (uint32_t i = 0; i < order.size(); ++i) order[groups.rows[i]] = i;
  return gather(picked.finish(), std::move(order));
}

}  // namespace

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
  if (indices.type() == UInt32 && indices.is_flat() && !indices.validity()) {
    rows_ = Indices(indices.buffer());
    for (const uint32_t row : rows_) resolve_index(row, size);
    return;
  }
  // In blocks, since a wide copy of them all would take twice what the rows do.
  Vector<uint32_t> rows(indices.size());
  for (size_t first = 0; first < rows.size(); first += kRowsInBlock) {
    const Column wide = flatten(
        cast_column(indices.slice(first, std::min(kRowsInBlock, rows.size() - first)), Int64));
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
  constexpr size_t kRowsForEachFound = 32;
  if (column.pieces().size() < 2 ||
      (rows_.size() * kRowsForEachFound > column.size() && can_join_pieces(column))) {
    return PiecedColumn(take(column.contiguous(), rows_, validity_));
  }
  std::vector<Column> blocks;
  for (size_t first = 0; first < rows_.size(); first += kRowsInBlock) {
    const Indices rows = rows_.slice(first, std::min(kRowsInBlock, rows_.size() - first));
    blocks.push_back(pick_from_pieces(column, rows).keep_valid(validity_.slice(first)));
  }
  return {column.type(), std::move(blocks)};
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

#include "frazil/column/table.h"

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/memory/counted.h"

namespace frazil {
namespace {

// A table's vectors, and the objects that a host language wraps it in.
constexpr size_t kBytesAroundTable = 192;
// A field, its column, and its place in a wide schema's index.
constexpr size_t kBytesForField = sizeof(Field) + sizeof(PiecedColumn) + 56;

Table table_of(Schema schema, std::span<const Batch> batches, Column (*piece_of)(Column)) {
  size_t height = 0;
  for (const Batch& batch : batches) height += batch.rows;
  std::vector<PiecedColumn> columns;
  columns.reserve(schema.size());
  for (size_t i = 0; i < schema.size(); ++i) {
    std::vector<Column> pieces;
    pieces.reserve(batches.size());
    for (const Batch& batch : batches) pieces.push_back(piece_of(batch.columns[i]));
    columns.emplace_back(schema[i].type, std::move(pieces));
  }
  return {std::move(schema), std::move(columns), height};
}

}  // namespace

PiecedColumn::PiecedColumn(DataType type, std::vector<Column> pieces) {
  Data data{std::move(type), {}, {}};
  data.pieces.reserve(pieces.size());
  data.ends.reserve(pieces.size());
  size_t end = 0;
  for (Column& piece : pieces) {
    FRAZIL_CHECK(piece.type() == data.type);
    if (piece.size() == 0) continue;
    end += piece.size();
    data.ends.push_back(end);
    const bool may_stay = piece.is_indexed() && data.type.storage() == Storage::View;
    data.pieces.push_back(may_stay ? std::move(piece) : flatten(std::move(piece)));
  }
  const size_t other_bytes =
      data.pieces.capacity() * (sizeof(Column) + sizeof(size_t)) + 2 * kHeapOverhead;
  data_ = make_counted(std::move(data), other_bytes);
}

PiecedColumn::PiecedColumn(const Column& column) : PiecedColumn(column.type(), {flatten(column)}) {}

size_t PiecedColumn::null_count() const {
  size_t count = 0;
  for (const Column& piece : pieces()) count += piece.null_count();
  return count;
}

PiecedColumn::Position PiecedColumn::locate(size_t row) const {
  FRAZIL_CHECK(row < size());
  const auto& ends = data_->ends;
  const auto piece = static_cast<size_t>(std::ranges::upper_bound(ends, row) - ends.begin());
  return {piece, row - (piece == 0 ? 0 : ends[piece - 1])};
}

PiecedColumn PiecedColumn::slice(size_t offset, size_t count) const {
  FRAZIL_CHECK(offset + count <= size());
  if (count == size()) return *this;
  std::vector<Column> parts;
  for (const size_t end = offset + count; offset < end; offset += parts.back().size()) {
    const auto [piece, row] = locate(offset);
    const Column& whole = pieces()[piece];
    parts.push_back(whole.slice(row, std::min(whole.size() - row, end - offset)));
  }
  return {type(), std::move(parts)};
}

Column PiecedColumn::contiguous() const {
  return pieces().size() == 1 ? flatten(pieces()[0]) : concat_columns(type(), pieces());
}

Table::Table(Schema schema, std::vector<PiecedColumn> columns, size_t height) {
  FRAZIL_CHECK(schema.size() == columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    FRAZIL_CHECK(columns[i].type() == schema[i].type);
    if (columns[i].size() != height) {
      fail<ShapeError>("column '{}' has {} rows, but the frame has {}", schema[i].name,
                       columns[i].size(), height);
    }
  }
  size_t other_bytes = kBytesAroundTable;
  for (const Field& field : schema) other_bytes += kBytesForField + field.name.size();
  data_ = make_counted(Data{std::move(schema), std::move(columns), height}, other_bytes);
}

Table Table::from_batches(Schema schema, std::span<const Batch> batches) {
  return table_of(std::move(schema), batches, flatten);
}

Table Table::from_result(Schema schema, std::span<const Batch> batches) {
  return table_of(std::move(schema), batches, [](Column piece) { return piece; });
}

Table Table::slice(size_t offset, size_t count) const {
  std::vector<PiecedColumn> parts;
  parts.reserve(width());
  for (const PiecedColumn& whole : columns()) parts.push_back(whole.slice(offset, count));
  return {schema(), std::move(parts), count};
}

std::vector<Batch> Table::to_batches() const {
  std::vector<Batch> batches = cut_at_pieces();
  for (Batch& batch : batches) {
    for (Column& column : batch.columns) column = flatten(std::move(column));
  }
  return batches;
}

std::vector<Batch> Table::cut_at_pieces() const {
  std::vector<Batch> batches;
  for (size_t offset = 0; offset < height(); offset += batches.back().rows) {
    Batch batch{height() - offset, {}};
    for (const PiecedColumn& whole : columns()) {
      const auto [piece, row] = whole.locate(offset);
      batch.rows = std::min(batch.rows, whole.pieces()[piece].size() - row);
    }
    for (const PiecedColumn& whole : columns()) {
      const auto [piece, row] = whole.locate(offset);
      batch.columns.push_back(whole.pieces()[piece].slice(row, batch.rows));
    }
    batches.push_back(std::move(batch));
  }
  return batches;
}

}  // namespace frazil

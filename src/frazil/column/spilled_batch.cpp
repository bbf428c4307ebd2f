#include "frazil/column/spilled_batch.h"

#include "frazil/column/column_codec.h"

namespace frazil {

static_assert(SpillFile::kPieceAlignment == EncodedColumns::kAlignment);

SpilledBatch::SpilledBatch(const Batch& batch, std::shared_ptr<SpillFile> file)
    : file_(std::move(file)), rows_(batch.rows) {
  EncodedColumns encoded{Reach::Process, std::vector<uint64_t>(2 * (batch.columns.size() + 1))};
  for (size_t column = 0; column <= batch.columns.size(); ++column) {
    encoded.shape[2 * column] = encoded.shape.size();
    encoded.shape[2 * column + 1] = encoded.size;
    if (column < batch.columns.size()) encoded.add(batch.columns[column]);
  }
  shape_ = encoded.shape;
  extent_ = file_->write(encoded.pieces);
}

Batch SpilledBatch::load(std::span<const DataType> types) const {
  ColumnDecoder decoder(Reach::Process, std::span(shape_).subspan(shape_[0]), file_->read(extent_));
  Batch batch{rows_, {}};
  for (const DataType& type : types) batch.columns.push_back(decoder.next(type, rows_));
  return batch;
}

Column SpilledBatch::load_column(size_t column, const DataType& type) const {
  const size_t start = shape_[2 * column + 1];
  const SpillFile::Extent part{extent_.offset + start, shape_[2 * column + 3] - start};
  return ColumnDecoder(Reach::Process, std::span(shape_).subspan(shape_[2 * column]),
                       file_->read(part))
      .next(type, rows_);
}

}  // namespace frazil

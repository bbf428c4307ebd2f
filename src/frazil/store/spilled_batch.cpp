#include "frazil/store/spilled_batch.h"

#include "frazil/store/column_codec.h"

namespace frazil {

static_assert(SpillFile::kPieceAlignment == EncodedColumns::kAlignment);

SpilledBatch::SpilledBatch(const Batch& batch, std::shared_ptr<SpillFile> file)
    : file_(std::move(file)) {
  EncodedColumns encoded{Reach::Process, std::vector<uint64_t>(2 * (batch.columns.size() + 1))};
  for (size_t column = 0; column <= batch.columns.size(); ++column) {
    encoded.shape[2 * column] = encoded.shape.size();
    encoded.shape[2 * column + 1] = encoded.size;
    if (column < batch.columns.size()) encoded.add(batch.columns[column]);
  }
  const Buffer shape =
      Buffer::copy_of(encoded.shape.data(), encoded.shape.size() * sizeof(uint64_t));
  shape_bytes_ = round_up(shape.size(), SpillFile::kPieceAlignment);
  encoded.pieces.insert(encoded.pieces.begin(), shape);
  extent_ = file_->write(encoded.pieces);
}

SpilledBatch& SpilledBatch::operator=(SpilledBatch&& other) noexcept {
  std::swap(file_, other.file_);
  std::swap(extent_, other.extent_);
  std::swap(shape_bytes_, other.shape_bytes_);
  return *this;
}

SpilledBatch::~SpilledBatch() {
  if (file_) file_->release(extent_);
}

Batch SpilledBatch::load(std::span<const DataType> types, size_t rows) const {
  const Buffer all = file_->read(extent_);
  const std::span shape(all.as<uint64_t>(), shape_bytes_ / sizeof(uint64_t));
  ColumnDecoder decoder(Reach::Process, shape.subspan(shape[0]),
                        all.slice(shape_bytes_, all.size() - shape_bytes_));
  Batch batch{rows, {}};
  for (const DataType& type : types) batch.columns.push_back(decoder.next(type, rows));
  return batch;
}

Batch SpilledBatch::load(std::span<const DataType> types, size_t rows,
                         std::span<const size_t> columns) const {
  const Buffer head = file_->read({extent_.offset, shape_bytes_});
  const std::span shape(head.as<uint64_t>(), shape_bytes_ / sizeof(uint64_t));
  Batch batch{rows, {}};
  for (const size_t column : columns) {
    const size_t start = shape[2 * column + 1];
    const Buffer values =
        file_->read({extent_.offset + shape_bytes_ + start, shape[2 * column + 3] - start});
    batch.columns.push_back(ColumnDecoder(Reach::Process, shape.subspan(shape[2 * column]), values)
                                .next(types[column], rows));
  }
  return batch;
}

}  // namespace frazil

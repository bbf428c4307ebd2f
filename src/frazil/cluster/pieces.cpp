#include "frazil/cluster/pieces.h"

#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/plan/table_source.h"
#include "frazil/serial/bytes.h"

namespace frazil {
namespace {

// Decodes only the columns that are read.
class ChunkReader final : public MorselReader {
 public:
  ChunkReader(const Buffer& chunk, std::span<const DataType> types)
      : in_(chunk, Reach::Cluster), types_(types), stored_(types.size()) {}

  size_t advance(size_t max_rows) override {
    start_ += window_;
    while (start_ == rows_ && !in_.is_at_end()) {
      start_ = 0;
      rows_ = in_.read_number();
      for (SerialReader::StoredColumn& column : stored_) column = in_.read_column();
      decoded_.assign(stored_.size(), {});
    }
    return window_ = std::min(max_rows, rows_ - start_);
  }

  Column read(size_t column, const Indices* rows) override {
    if (!decoded_[column]) decoded_[column] = stored_[column].decode(types_[column], rows_);
    const Column window = decoded_[column].slice(start_, window_);
    return rows == nullptr ? window : take(window, *rows);
  }

 private:
  SerialReader in_;
  std::span<const DataType> types_;
  std::vector<SerialReader::StoredColumn> stored_;
  std::vector<Column> decoded_;
  size_t rows_ = 0;
  size_t start_ = 0;
  size_t window_ = 0;
};

class ChunksDataset final : public Dataset {
 public:
  ChunksDataset(Chunks chunks, const std::vector<DataType>& types)
      : chunks_(std::move(chunks)), types_(types) {
    for (const DataType& type : types) schema_.add({std::to_string(schema_.size()), type});
  }

  const Schema& schema() const override { return schema_; }
  size_t morsel_count() const override { return chunks_.size(); }
  std::optional<size_t> morsel_rows(size_t /*morsel*/) const override { return std::nullopt; }
  size_t estimated_rows() const override { return chunks_.size() * preferred_morsel_rows(); }
  bool is_in_memory() const override { return true; }

  std::unique_ptr<MorselReader> open(size_t morsel,
                                     std::span<const size_t> /*columns*/) const override {
    return std::make_unique<ChunkReader>(chunks_[morsel], types_);
  }

 private:
  Chunks chunks_;
  std::vector<DataType> types_;
  Schema schema_;
};

}  // namespace

Buffer encode_chunk(std::span<const Batch> batches) {
  SerialWriter out(Reach::Cluster);
  for (const Batch& batch : batches) {
    out.write_number(batch.rows);
    for (const Column& column : batch.columns) out.write_column(column);
  }
  return out.finish();
}

Chunks encode_piece(BatchStore& store) {
  std::optional<SpillFile> file;
  if (!fits_in_memory(store.byte_size())) file.emplace(settings().spill_directory);
  Chunks chunks;
  std::vector<SpillFile::Extent> extents;
  const std::vector<size_t> starts = store.cut_into_runs(preferred_morsel_rows(), buffer_share());
  for (size_t run = 0; run + 1 < starts.size(); ++run) {
    check_stop();
    std::vector<Batch> batches;
    for (size_t i = starts[run]; i < starts[run + 1]; ++i) batches.push_back(store.take(i));
    Buffer chunk = encode_chunk(batches);
    if (file) {
      extents.push_back({file->write({&chunk, 1}).offset, chunk.size()});
    } else {
      chunks.push_back(std::move(chunk));
    }
  }
  if (!file || extents.empty()) return chunks;
  const Buffer mapped = file->map();
  for (const auto& [offset, size] : extents) chunks.push_back(mapped.slice(offset, size));
  return chunks;
}

std::vector<Batch> decode_chunks(std::span<const Buffer> chunks, std::span<const DataType> types) {
  std::vector<Batch> batches;
  for (const Buffer& chunk : chunks) {
    check_stop();
    ChunkReader reader(chunk, types);
    while (const size_t rows = reader.advance(SIZE_MAX)) {
      Batch& batch = batches.emplace_back(Batch{rows});
      for (size_t i = 0; i < types.size(); ++i) batch.columns.push_back(reader.read(i, nullptr));
    }
  }
  return batches;
}

std::shared_ptr<const Dataset> chunks_dataset(Chunks chunks, const std::vector<DataType>& types) {
  return std::make_shared<ChunksDataset>(std::move(chunks), types);
}

}  // namespace frazil

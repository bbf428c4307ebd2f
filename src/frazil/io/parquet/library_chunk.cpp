#include "frazil/io/parquet/library_chunk.h"

#include <arrow/array/array_base.h>
#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/column_reader.h>

#include "frazil/arrow/arrow_import.h"
#include "frazil/column/gather.h"
#include "frazil/io/arrow_adapters.h"
#include "frazil/io/parquet/library_options.h"
#include "frazil/io/parquet/plain_values.h"

namespace frazil::parquet_io {
namespace {

// Without a buffered stream, libparquet reads each column chunk whole.
constexpr int64_t kStreamBufferBytes = 256 << 10;
constexpr int64_t kRemoteBufferBytes = 4 << 20;

class DecodedReader final : public ColumnReader {
 public:
  DecodedReader(Column column, size_t first_row)
      : column_(std::move(column)), first_row_(first_row) {}

  Column read(RowRange window, const Indices* rows) override {
    const Column all = column_.slice(window.first - first_row_, window.end - window.first);
    return rows == nullptr ? all : take(all, *rows);
  }

 private:
  Column column_;
  size_t first_row_;
};

// libparquet wraps the INT96 values that nanoseconds cannot hold. So it gives only their places,
// and this reads them again as they are stored.
class Int96Leaf {
 public:
  Int96Leaf(std::shared_ptr<parquet::ColumnReader> reader, DataType type, bool may_truncate)
      : reader_(std::move(reader)), type_(std::move(type)), may_truncate_(may_truncate) {}

  Column replace(const Column& wrapped) {
    Vector<int64_t> ticks(wrapped.size(), 0);
    for (size_t row = 0; row < wrapped.size(); ++row) {
      if (wrapped.is_valid(row)) ticks[row] = int96_ticks(&next_value(), type_, may_truncate_);
    }
    return Column::of_values(type_, ticks.release(), wrapped.validity());
  }

 private:
  static constexpr size_t kValuesAtOnce = 1024;

  const parquet::Int96& next_value() {
    auto& reader = static_cast<parquet::Int96Reader&>(*reader_);
    for (; next_ == count_; next_ = 0) {
      if (!reader.HasNext()) fail<ComputeError>("it has too few values");
      std::array<int16_t, kValuesAtOnce> definitions{};
      std::array<int16_t, kValuesAtOnce> repetitions{};
      reader.ReadBatch(kValuesAtOnce, definitions.data(), repetitions.data(), values_.data(),
                       &count_);
    }
    return values_[next_++];
  }

  std::shared_ptr<parquet::ColumnReader> reader_;
  DataType type_;
  bool may_truncate_;
  std::vector<parquet::Int96> values_ = std::vector<parquet::Int96>(kValuesAtOnce);
  int64_t next_ = 0;
  int64_t count_ = 0;
};

}  // namespace

class LibraryFile {
 public:
  const Footer& footer;
  size_t morsel_rows;
  std::unique_ptr<parquet::arrow::FileReader> reader;
};

std::shared_ptr<LibraryFile> open_in_library(const Footer& footer,
                                             std::shared_ptr<const InputFile> file,
                                             size_t morsel_rows) {
  parquet::ReaderProperties properties(arrow_pool());
  properties.enable_buffered_stream();
  properties.set_page_checksum_verification(true);
  properties.set_buffer_size(footer.file().is_remote ? kRemoteBufferBytes : kStreamBufferBytes);
  parquet::ArrowReaderProperties arrow_properties = arrow_reader_properties();
  arrow_properties.set_batch_size(static_cast<int64_t>(morsel_rows));
  auto pages =
      parquet::ParquetFileReader::Open(arrow_input(std::move(file)), properties, footer.metadata());
  auto reader =
      unwrap(parquet::arrow::FileReader::Make(arrow_pool(), std::move(pages), arrow_properties));
  return std::make_shared<LibraryFile>(LibraryFile{footer, morsel_rows, std::move(reader)});
}

class LibraryChunk::Pass {
 public:
  Pass(const LibraryFile& file, size_t group, size_t column)
      : file_(file),
        column_(column),
        type_(file.footer.column(column).decoded_type),
        rows_(file.footer.group_rows()[group]),
        batches_(unwrap(file.reader->GetRecordBatchReader({static_cast<int>(group)},
                                                          file.footer.column(column).leaves))) {
    const Footer::StoredColumn& stored = file.footer.column(column);
    if (!stored.has_int96) return;
    const auto pages = file.reader->parquet_reader()->RowGroup(static_cast<int>(group));
    map_leaves(Column::empty(type_), [&](const Column& leaf) {
      const int number = stored.leaves.at(int96_leaves_.size());
      std::optional<Int96Leaf>& own = int96_leaves_.emplace_back();
      if (file.footer.metadata()->schema()->Column(number)->physical_type() ==
          parquet::Type::INT96) {
        own.emplace(pages->Column(number), leaf.type(), stored.has_given_type);
      }
      return leaf;
    });
  }

  size_t next_row() const { return next_row_; }

  Column next_morsel() {
    const size_t wanted = std::min(file_.morsel_rows, rows_ - next_row_);
    std::vector<Column> pieces;
    for (size_t rows = 0; rows < wanted; rows += pieces.back().size()) {
      pieces.push_back(next_piece());
      if (pieces.back().size() > wanted - rows) fail<ComputeError>("it has too many rows");
    }
    next_row_ += wanted;
    return pieces.size() == 1 ? pieces[0] : concat_columns(type_, pieces);
  }

 private:
  Column next_piece() {
    const std::shared_ptr<arrow::RecordBatch> batch = unwrap(batches_->Next());
    if (!batch || batch->num_columns() != 1) fail<ComputeError>("it has too few rows");
    // Reading alone checks neither UTF-8 nor dictionary indices.
    check_arrow(batch->ValidateFull());
    Released<ArrowSchema> schema;
    Released<ArrowArray> array;
    check_arrow(arrow::ExportField(*batch->schema()->field(0), &schema));
    check_arrow(arrow::ExportArray(*batch->column(0), &array));
    file_.footer.restore_wide_integers(column_, schema);
    Column piece = import_column(schema, &array);
    if (!int96_leaves_.empty()) {
      auto next = int96_leaves_.begin();
      piece = map_leaves(piece, [&](const Column& leaf) {
        std::optional<Int96Leaf>& own = *next++;
        return own ? own->replace(leaf) : leaf;
      });
    }
    FRAZIL_CHECK(piece.type() == type_);
    return piece;
  }

  const LibraryFile& file_;
  size_t column_;
  const DataType& type_;
  size_t rows_;
  size_t next_row_ = 0;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::vector<std::optional<Int96Leaf>> int96_leaves_;  // For each leaf, if any is one.
};

LibraryChunk::LibraryChunk(std::shared_ptr<LibraryFile> file, size_t group, size_t column)
    : file_(std::move(file)), group_(group), column_(column) {}

LibraryChunk::~LibraryChunk() = default;

std::unique_ptr<ColumnReader> LibraryChunk::reader(RowRange morsel) {
  const std::scoped_lock lock(mutex_);
  if (auto left = passed_over_.extract(morsel.first)) {
    return std::make_unique<DecodedReader>(std::move(left.mapped()), morsel.first);
  }
  // Held here meanwhile, so that a pass that has failed is not used again.
  std::unique_ptr<Pass> pass = std::move(pass_);
  if (!pass || pass->next_row() > morsel.first) {
    pass = std::make_unique<Pass>(*file_, group_, column_);
  }
  while (pass->next_row() < morsel.first) {
    const size_t first_row = pass->next_row();
    passed_over_[first_row] = pass->next_morsel();
    if (passed_over_.size() > shared_result_limit()) passed_over_.erase(passed_over_.begin());
  }
  auto reader = std::make_unique<DecodedReader>(pass->next_morsel(), morsel.first);
  pass_ = std::move(pass);
  return reader;
}

}  // namespace frazil::parquet_io

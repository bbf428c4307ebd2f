#include "frazil/io/parquet/file_encoder.h"

#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/writer.h>
#include <parquet/metadata.h>

#include "frazil/column/arrow_export.h"
#include "frazil/io/arrow_library.h"
#include "frazil/io/parquet/format.h"
#include "frazil/io/stored_types.h"
#include "frazil/memory/query_context.h"

namespace frazil::parquet_io {
namespace {

constexpr std::string_view kMagic = "PAR1";
// A column whose dictionary outgrows this has too few repeats to pay for hashing every value.
constexpr int64_t kMaxDictionaryBytes = 128 << 10;
// Pieces below this are gathered, to save system calls.
constexpr size_t kWriteBufferBytes = 64 << 10;

struct CodecChoice {
  std::string_view name;
  Codec codec;
  arrow::Compression::type in_arrow;
};

constexpr auto kCodecs = std::to_array<CodecChoice>({
    {"uncompressed", Codec::None, arrow::Compression::UNCOMPRESSED},
    {"snappy", Codec::Snappy, arrow::Compression::SNAPPY},
    {"lz4", Codec::Lz4, arrow::Compression::LZ4},
    {"gzip", Codec::Gzip, arrow::Compression::GZIP},
    {"brotli", Codec::Brotli, arrow::Compression::BROTLI},
    {"zstd", Codec::Zstd, arrow::Compression::ZSTD},
});

std::shared_ptr<parquet::WriterProperties> writer_properties(const ParquetWriteOptions& options) {
  const auto* choice = std::ranges::find(kCodecs, options.compression, &CodecChoice::name);
  if (choice == kCodecs.end()) {
    fail<ArgumentError>(
        "`compression` must be 'uncompressed', 'snappy', 'lz4', 'gzip', 'brotli' or 'zstd', got "
        "'{}'",
        options.compression);
  }
  parquet::WriterProperties::Builder builder;
  builder.memory_pool(arrow_pool())->compression(choice->in_arrow);
  if (const auto level = compression_level(choice->codec, options.compression_level)) {
    builder.compression_level(*level);
  }
  if (options.data_page_size) {
    builder.data_pagesize(static_cast<int64_t>(std::min<size_t>(*options.data_page_size, 1 << 30)));
  }
  if (!options.statistics) builder.disable_statistics();
  builder.max_row_group_length(INT64_MAX)->dictionary_pagesize_limit(kMaxDictionaryBytes);
  builder.enable_store_decimal_as_integer()->disable_write_page_index();
  builder.set_size_statistics_level(parquet::SizeStatisticsLevel::None);
  return builder.build();
}

// The types of the arrays that libparquet is given.
std::shared_ptr<arrow::Schema> storage_schema(const Schema& schema) {
  Released<ArrowSchema> exported;
  export_schema(schema, &exported);
  for_each_leaf(exported, [](ArrowSchema& leaf) {
    if (std::exchange(leaf.dictionary, nullptr) != nullptr) leaf.format = "vu";
    if (std::string_view(leaf.format).starts_with("_pl")) leaf.format = "w:16";
  });
  return unwrap(arrow::ImportSchema(&exported));
}

// The types that readers should restore. Older ones know no string views.
std::string schema_message(const Schema& schema) {
  std::vector<size_t> wide_leaves;
  const auto stated = stated_schema(schema, false, wide_leaves);
  std::string message = unwrap(arrow::ipc::SerializeSchema(*stated, arrow_pool()))->ToString();
  widen_integers(message, SchemaIn::Message, wide_leaves);
  return message;
}

// Keeps what libparquet writes, without copying its pages.
class PieceStream final : public arrow::io::OutputStream {
 public:
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<int64_t> Tell() const override { return position_; }

  arrow::Status Write(const void* data, int64_t bytes) override {
    return Write(arrow::Buffer::FromString({static_cast<const char*>(data), size_t(bytes)}));
  }
  arrow::Status Write(const std::shared_ptr<arrow::Buffer>& piece) override {
    pieces_.push_back(piece);
    position_ += piece->size();
    return arrow::Status::OK();
  }

  // Forgets the pieces so far, and carries on from `position`.
  void restart_at(size_t position) {
    pieces_.clear();
    position_ = static_cast<int64_t>(position);
  }

  void copy_to(OutputFile& file, size_t bytes) const {
    std::string gathered;
    for (const auto& piece : pieces_) {
      const std::string_view part = std::string_view(*piece).substr(0, bytes);
      bytes -= part.size();
      if (gathered.size() + part.size() <= kWriteBufferBytes) {
        gathered += part;
        continue;
      }
      file.write(gathered);
      file.write(part);
      gathered.clear();
    }
    file.write(gathered);
  }

 private:
  std::vector<std::shared_ptr<arrow::Buffer>> pieces_;
  int64_t position_ = 0;
};

// libparquet reports some errors by throwing.
template <typename Action>
auto calling_library(const Action& action) {
  try {
    return action();
  } catch (const parquet::ParquetStatusException& error) {
    check_arrow(error.status());
    FRAZIL_UNREACHABLE();
  } catch (const parquet::ParquetException& error) {
    fail<ComputeError>("cannot write Parquet: {}", error.what());
  }
}

}  // namespace

class EncodedGroup {
 public:
  EncodedGroup(const arrow::Schema& schema, std::shared_ptr<parquet::WriterProperties> properties)
      : writer_(unwrap(parquet::arrow::FileWriter::Open(schema, arrow_pool(), stream_,
                                                        std::move(properties)))) {}

  PieceStream& stream() { return *stream_; }
  parquet::arrow::FileWriter& writer() { return *writer_; }

 private:
  std::shared_ptr<PieceStream> stream_ = std::make_shared<PieceStream>();
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
};

struct FileEncoder::State {
  std::shared_ptr<arrow::Schema> schema;
  std::shared_ptr<parquet::WriterProperties> properties;
  // One without rows, and then one for each group.
  std::vector<std::shared_ptr<parquet::FileMetaData>> footers;
};

void FileEncoder::check_options(const ParquetWriteOptions& options) {
  if (options.row_group_size == 0) fail<ArgumentError>("`row_group_size` must be at least 1");
  writer_properties(options);
}

FileEncoder::FileEncoder(const Schema& schema, const ParquetWriteOptions& options)
    : state_(std::make_unique<State>(State{storage_schema(schema), writer_properties(options)})) {
  calling_library([&] {
    EncodedGroup no_rows(*state_->schema, state_->properties);
    const auto pairs = std::make_shared<arrow::KeyValueMetadata>();
    for (const auto& [key, value] : options.metadata) pairs->Append(key, value);
    if (!options.metadata.contains(kArrowSchemaKey)) {
      pairs->Append(kArrowSchemaKey, arrow::util::base64_encode(schema_message(schema)));
    }
    check_arrow(no_rows.writer().AddKeyValueMetadata(pairs));
    check_arrow(no_rows.writer().Close());
    state_->footers.push_back(no_rows.writer().metadata());
  });
}

FileEncoder::~FileEncoder() = default;

std::shared_ptr<EncodedGroup> FileEncoder::encode(std::vector<Batch> batches) const {
  return calling_library([&] {
    auto group = std::make_shared<EncodedGroup>(*state_->schema, state_->properties);
    for (Batch& batch : batches) {
      check_stop();
      for (Column& column : batch.columns) column = to_stored(column);
      Released<ArrowArray> exported;
      export_batch(std::exchange(batch, {}), &exported);
      check_arrow(group->writer().WriteRecordBatch(
          *unwrap(arrow::ImportRecordBatch(&exported, state_->schema))));
    }
    return group;
  });
}

void FileEncoder::write_header(OutputFile& file) { file.write(kMagic); }

void FileEncoder::write_group(EncodedGroup& group, OutputFile& file) {
  calling_library([&] {
    group.stream().restart_at(file.size());
    check_arrow(group.writer().Close());
    const auto footer = group.writer().metadata();
    FRAZIL_CHECK(footer->num_row_groups() == 1);
    group.stream().copy_to(file, static_cast<size_t>(footer->RowGroup(0)->total_compressed_size()));
    state_->footers.push_back(footer);
  });
}

void FileEncoder::write_footer(OutputFile& file) {
  calling_library([&] {
    // Appending copies the groups so far, so merge in pairs.
    auto& parts = state_->footers;
    for (size_t step = 1; step < parts.size(); step *= 2) {
      for (size_t i = 0; i + step < parts.size(); i += 2 * step) {
        parts[i]->AppendRowGroups(*std::exchange(parts[i + step], nullptr));
      }
    }
    PieceStream stream;
    check_arrow(parquet::arrow::WriteFileMetaData(*parts[0], &stream));
    stream.copy_to(file, SIZE_MAX);
  });
}

}  // namespace frazil::parquet_io

// Writes Parquet. The pages are our own; libparquet maps the types and builds the footer.
#include <arrow/type.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include <bit>

#include "frazil/arrow/arrow_library.h"
#include "frazil/column/categories.h"
#include "frazil/context/query_context.h"
#include "frazil/io/formats.h"
#include "frazil/io/parquet/chunk_encoder.h"
#include "frazil/io/parquet/footer_writer.h"
#include "frazil/io/parquet/written_schema.h"
#include "frazil/io/scan/unite_schemas.h"
#include "frazil/io/sink/group_writer.h"
#include "frazil/io/stored_types.h"

namespace frazil::parquet_io {
namespace {

// A page is decompressed whole, and is best decoded while it is still in the cache.
constexpr size_t kPageBytes = 256 << 10;
constexpr size_t kMaxPageBytes = size_t{256} << 20;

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

const CodecChoice& codec_named(const std::string& name) {
  const auto* choice = std::ranges::find(kCodecs, name, &CodecChoice::name);
  if (choice != kCodecs.end()) return *choice;
  fail<ArgumentError>(
      "`compression` must be 'uncompressed', 'snappy', 'lz4', 'gzip', 'brotli' or 'zstd', got '{}'",
      name);
}

class ParquetWriter final : public GroupWriter {
 public:
  ParquetWriter(OutputFile& file, const Schema& schema, const ParquetWriteOptions& options,
                const MetadataOfFile& metadata_of_file)
      : GroupWriter(options.row_group_size),
        file_(file),
        written_(written_schema(schema, options.arrow_schema)),
        omitted_(options.omitted_statistics),
        page_bytes_(std::min(options.data_page_size.value_or(kPageBytes), kMaxPageBytes)) {
    const CodecChoice& choice = codec_named(options.compression);
    const auto properties = parquet::WriterProperties::Builder()
                                .compression(choice.in_arrow)
                                ->enable_store_decimal_as_integer()
                                ->build();
    check_arrow(parquet::arrow::ToParquetSchema(written_.stored.get(), *properties, &described_));
    footer_.emplace(described_, properties);
    for (const Field& field : written_.schema) {
      map_leaves(Column::empty(field.type), [&](const Column& leaf) {
        const DataType& type = leaf.type();
        const parquet::ColumnDescriptor& stored =
            *described_->Column(static_cast<int>(leaves_.size()));
        FlatColumn column{type.has_categories() ? String : type,
                          static_cast<PhysicalType>(stored.physical_type())};
        column.width = column.physical == PhysicalType::FixedBytes
                           ? stored.type_length()
                           : parquet::GetTypeByteSize(stored.physical_type());
        leaves_.push_back({column, std::bit_width<size_t>(stored.max_definition_level()),
                           std::bit_width<size_t>(stored.max_repetition_level()), choice.codec,
                           compression_level(choice.codec, options.compression_level), page_bytes_,
                           options.statistics,
                           type.id() == TypeId::Enum ? type.categories()->labels() : Column()});
        return leaf;
      });
    }
    const std::string stated = arrow::util::base64_encode(written_.message);
    std::map<std::string, std::string> metadata = options.metadata;
    if (metadata_of_file) metadata.merge(metadata_of_file(stated));
    metadata.emplace(kArrowSchemaKey, stated);
    for (const auto& [key, value] : metadata) pairs_->Append(key, value);
    if (const auto& given = written_.stored->metadata()) pairs_ = given->Merge(*pairs_);
    file_.write(kMagic);
  }

 private:
  Write encode(std::vector<Batch> batches) override {
    const auto chunks = std::make_shared<std::vector<EncodedChunk>>();
    for (size_t column = 0; column < batches[0].columns.size(); ++column) {
      check_stop();
      for (const std::vector<LeafPiece>& pieces : take_leaves(batches, column)) {
        chunks->push_back(encode_chunk(pieces, leaves_[chunks->size()]));
      }
    }
    size_t rows = 0;
    for (const Batch& batch : batches) rows += batch.rows;
    return [this, chunks, rows] { write_group(*chunks, rows); };
  }

  // For each leaf, pieces of a page at most.
  std::vector<std::vector<LeafPiece>> take_leaves(std::span<Batch> batches, size_t column) const {
    std::vector<std::vector<LeafPiece>> leaves;
    for (Batch& batch : batches) {
      const Column values =
          conform(std::exchange(batch.columns[column], {}), written_.schema[column].type);
      const size_t step = std::max<size_t>(1, page_bytes_ / (own_bytes(values) / batch.rows + 1));
      for (size_t row = 0; row < batch.rows; row += step) {
        std::vector<LeafPiece> pieces = split_into_leaves(
            values.slice(row, std::min(step, batch.rows - row)), written_.nullability[column]);
        leaves.resize(pieces.size());
        for (size_t i = 0; i < pieces.size(); ++i) leaves[i].push_back(std::move(pieces[i]));
      }
    }
    return leaves;
  }

  void write_group(std::span<const EncodedChunk> chunks, size_t rows) {
    parquet::RowGroupMetaDataBuilder& group = footer_->add_row_group(rows);
    size_t bytes = 0;
    for (const EncodedChunk& chunk : chunks) {
      describe(chunk, *group.NextColumnChunk());
      file_.write({reinterpret_cast<const char*>(chunk.pages.data()), chunk.pages.size()});
      bytes += chunk.uncompressed_bytes;
    }
    group.Finish(static_cast<int64_t>(bytes));
  }

  void describe(const EncodedChunk& chunk, parquet::ColumnChunkMetaDataBuilder& out) const {
    if (leaves_[0].has_statistics) {
      parquet::EncodedStatistics statistics;
      statistics.set_null_count(static_cast<int64_t>(chunk.nulls));
      statistics.set_is_signed(out.descr()->sort_order() == parquet::SortOrder::SIGNED);
      if (chunk.bounds) {
        statistics.set_min(chunk.bounds->first).set_max(chunk.bounds->second);
        statistics.is_min_value_exact = statistics.is_max_value_exact = true;
      }
      for (const std::string& name : omitted_) {
        (name == "min"   ? statistics.has_min
         : name == "max" ? statistics.has_max
                         : statistics.has_null_count) = false;
      }
      out.SetStatistics(statistics);
    }
    const bool has_dictionary = chunk.dictionary_bytes > 0;
    std::map<parquet::Encoding::type, int32_t> dictionary_pages;
    if (has_dictionary) dictionary_pages[parquet::Encoding::PLAIN] = 1;
    const auto start = static_cast<int64_t>(file_.size());
    out.Finish(static_cast<int64_t>(chunk.entries), has_dictionary ? start : 0, -1,
               start + static_cast<int64_t>(chunk.dictionary_bytes), std::ssize(chunk.pages),
               static_cast<int64_t>(chunk.uncompressed_bytes), has_dictionary, false,
               dictionary_pages,
               {{has_dictionary ? parquet::Encoding::RLE_DICTIONARY : parquet::Encoding::PLAIN,
                 static_cast<int32_t>(chunk.data_pages)}});
  }

  void write_end() override { footer_->write(file_, pairs_); }

  OutputFile& file_;
  WrittenSchema written_;
  std::vector<std::string> omitted_;
  size_t page_bytes_;
  std::shared_ptr<parquet::SchemaDescriptor> described_;
  std::optional<FooterWriter> footer_;
  std::shared_ptr<arrow::KeyValueMetadata> pairs_ = std::make_shared<arrow::KeyValueMetadata>();
  std::vector<LeafFormat> leaves_;
};

class ParquetFormat final : public OutputFormat {
 public:
  ParquetFormat(ParquetWriteOptions options, MetadataOfFile metadata_of_file)
      : options_(std::move(options)), metadata_of_file_(std::move(metadata_of_file)) {
    if (options_.row_group_size == 0) fail<ArgumentError>("`row_group_size` must be at least 1");
    compression_level(codec_named(options_.compression).codec, options_.compression_level);
    for (const std::string& name : options_.omitted_statistics) {
      if (name != "min" && name != "max" && name != "null_count")
        fail<ArgumentError>("'{}' is not a statistic", name);
    }
  }

  std::string extension() const override { return ".parquet"; }

  std::unique_ptr<SinkWriter> open(OutputFile& file, const Schema& schema) const override {
    return std::make_unique<ParquetWriter>(file, schema, options_, metadata_of_file_);
  }

 private:
  ParquetWriteOptions options_;
  MetadataOfFile metadata_of_file_;
};

}  // namespace
}  // namespace frazil::parquet_io

namespace frazil {

std::shared_ptr<const OutputFormat> parquet_format(ParquetWriteOptions options,
                                                   MetadataOfFile metadata_of_file) {
  return std::make_shared<parquet_io::ParquetFormat>(std::move(options),
                                                     std::move(metadata_of_file));
}

}  // namespace frazil

// Writes Parquet. The pages and their descriptions are our own; libparquet maps the types.
#include <arrow/type.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/exception.h>
#include <parquet/metadata.h>

#include <bit>

#include "frazil/arrow/arrow_library.h"
#include "frazil/column/categories.h"
#include "frazil/context/query_context.h"
#include "frazil/io/formats.h"
#include "frazil/io/parquet/bloom_filter.h"
#include "frazil/io/parquet/footer_writer.h"
#include "frazil/io/parquet/observed_writer.h"
#include "frazil/io/parquet/thrift_writer.h"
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
};

constexpr auto kCodecs = std::to_array<CodecChoice>({
    {"uncompressed", Codec::None},
    {"snappy", Codec::Snappy},
    {"lz4", Codec::Lz4},
    {"gzip", Codec::Gzip},
    {"brotli", Codec::Brotli},
    {"zstd", Codec::Zstd},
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
  ParquetWriter(OutputFile& file, WrittenSchema schema, const ParquetWriteOptions& options,
                const MetadataOfFile& metadata_of_file, GroupObserver observer = {})
      : GroupWriter(options.row_group_size),
        file_(file),
        written_(std::move(schema)),
        observer_(std::move(observer)),
        page_bytes_(std::min(options.data_page_size.value_or(kPageBytes), kMaxPageBytes)) {
    const CodecChoice& choice = codec_named(options.compression);
    const auto properties =
        parquet::WriterProperties::Builder().enable_store_decimal_as_integer()->build();
    std::shared_ptr<parquet::SchemaDescriptor> described;
    check_arrow(parquet::arrow::ToParquetSchema(written_.stored.get(), *properties, &described));
    const auto wants = [&](std::string_view name) {
      return options.statistics && std::ranges::count(options.omitted_statistics, name) == 0;
    };
    for (const std::string& name : options.bloom_filters) written_.schema.index_of(name);
    for (const Field& field : written_.schema) {
      const bool wants_filter = std::ranges::count(options.bloom_filters, field.name) > 0;
      map_leaves(Column::empty(field.type), [&](const Column& leaf) {
        const DataType& type = leaf.type();
        const parquet::ColumnDescriptor& stored =
            *described->Column(static_cast<int>(leaves_.size()));
        FlatColumn column{type.has_categories() ? String : type,
                          static_cast<PhysicalType>(stored.physical_type())};
        column.width = column.physical == PhysicalType::FixedBytes
                           ? stored.type_length()
                           : parquet::GetTypeByteSize(stored.physical_type());
        if (wants_filter && !suits_bloom_filter(column)) {
          fail<ArgumentError>(
              "`bloom_filters` takes columns of integers, decimals, times, strings or bytes, but "
              "'{}' has the type {}",
              field.name, field.type.to_string());
        }
        leaves_.push_back({
            .column = column,
            .path = stored.path()->ToDotVector(),
            .is_signed = stored.sort_order() == parquet::SortOrder::SIGNED,
            .definition_bits = std::bit_width<size_t>(stored.max_definition_level()),
            .repetition_bits = std::bit_width<size_t>(stored.max_repetition_level()),
            .codec = choice.codec,
            .level = compression_level(choice.codec, options.compression_level),
            .page_bytes = page_bytes_,
            .statistics = {wants("min"), wants("max"), wants("null_count")},
            .has_bloom_filter = wants_filter,
            .labels = type.id() == TypeId::Enum ? type.categories()->labels() : Column(),
        });
        return leaf;
      });
    }
    const std::string stated = arrow::util::base64_encode(written_.message);
    std::map<std::string, std::string> metadata = options.metadata;
    if (metadata_of_file) metadata.merge(metadata_of_file(stated));
    metadata.emplace(kArrowSchemaKey, stated);
    auto pairs = std::make_shared<arrow::KeyValueMetadata>();
    for (const auto& [key, value] : metadata) pairs->Append(key, value);
    if (const auto& given = written_.stored->metadata()) pairs = given->Merge(*pairs);
    try {
      empty_footer_ = parquet::FileMetaDataBuilder::Make(described.get(), properties)
                          ->Finish(pairs)
                          ->SerializeToString();
    } catch (const parquet::ParquetException& error) {
      fail<ComputeError>("cannot write Parquet: {}", error.what());
    }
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

  // Bloom filters follow their row group, so that none is held until the file ends.
  void write_group(std::span<const EncodedChunk> chunks, size_t rows) {
    FooterWriter::RowGroup group{.rows = rows, .offset = file_.size()};
    for (const EncodedChunk& chunk : chunks) {
      group.stored_bytes += chunk.pages.size();
      group.uncompressed_bytes += chunk.uncompressed_bytes;
    }
    std::vector<ChunkDescription> described;
    size_t filter_offset = group.offset + group.stored_bytes;
    for (const EncodedChunk& chunk : chunks) {
      described.push_back(
          describe_chunk(chunk, leaves_[described.size()], file_.size(), filter_offset));
      file_.write(text_of(chunk.pages));
      filter_offset += chunk.bloom_filter.size();
    }
    for (const EncodedChunk& chunk : chunks) file_.write(text_of(chunk.bloom_filter));
    footer_.add_row_group(group, described);
    if (observer_) observer_(leaves_, chunks, rows);
  }

  void write_end() override { footer_.write(file_, empty_footer_); }

  OutputFile& file_;
  WrittenSchema written_;
  GroupObserver observer_;
  size_t page_bytes_;
  FooterWriter footer_;
  std::string empty_footer_;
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
    return std::make_unique<ParquetWriter>(file, written_schema(schema, options_.arrow_schema),
                                           options_, metadata_of_file_);
  }

 private:
  ParquetWriteOptions options_;
  MetadataOfFile metadata_of_file_;
};

}  // namespace

std::unique_ptr<SinkWriter> observed_writer(OutputFile& file, WrittenSchema schema,
                                            const ParquetWriteOptions& options,
                                            GroupObserver observer) {
  return std::make_unique<ParquetWriter>(file, std::move(schema), options, MetadataOfFile(),
                                         std::move(observer));
}

}  // namespace frazil::parquet_io

namespace frazil {

std::shared_ptr<const OutputFormat> parquet_format(ParquetWriteOptions options,
                                                   MetadataOfFile metadata_of_file) {
  return std::make_shared<parquet_io::ParquetFormat>(std::move(options),
                                                     std::move(metadata_of_file));
}

}  // namespace frazil

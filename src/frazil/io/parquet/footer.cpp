#include "frazil/io/parquet/footer.h"

#include <arrow/c/bridge.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include <cmath>

#include "frazil/column/arrow_import.h"
#include "frazil/column/scalar.h"
#include "frazil/io/arrow_library.h"
#include "frazil/io/parquet/library_options.h"
#include "frazil/io/parquet/plain_values.h"

namespace frazil::parquet_io {
namespace {

constexpr size_t kTrailerBytes = sizeof(uint32_t) + kMagic.size();

std::shared_ptr<parquet::FileMetaData> read_metadata(const InputFile& file) {
  if (file.size() < kMagic.size() + kTrailerBytes) {
    fail<ComputeError>("it has only {} bytes, too few for a Parquet file", file.size());
  }
  const Buffer trailer = file.read(file.size() - kTrailerBytes, kTrailerBytes);
  const std::string_view magic(trailer.as<char>() + sizeof(uint32_t), kMagic.size());
  if (magic == "PARE") fail<ComputeError>("it is encrypted, which is not supported");
  if (magic != kMagic)
    fail<ComputeError>("it does not end with PAR1: it is cut short, or not Parquet");
  const auto length = load<uint32_t>(trailer.data());
  if (length > file.size() - kMagic.size() - kTrailerBytes) {
    fail<ComputeError>("its footer claims {} bytes, more than the file has", length);
  }
  const Buffer footer = file.read(file.size() - kTrailerBytes - length, length);
  parquet::ReaderProperties properties(arrow_pool());
  // Each element takes a byte at least, so a damaged count cannot ask for much memory.
  properties.set_thrift_container_size_limit(static_cast<int32_t>(std::min(length, 1U << 30)));
  return parquet::FileMetaData::Make(footer.data(), int64_t{length}, properties);
}

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const auto& child : field.children) add_leaves(child, leaves);
}

std::optional<FlatColumn> as_flat(const parquet::ColumnDescriptor& leaf, const DataType& type,
                                  std::string_view arrow_format) {
  FlatColumn column{.type = type,
                    .physical = static_cast<PhysicalType>(leaf.physical_type()),
                    .is_optional = leaf.max_definition_level() > 0,
                    .unit_factor = arrow_unit_factor(arrow_format)};
  column.width = column.physical == PhysicalType::FixedBytes
                     ? std::max(leaf.type_length(), 0)
                     : parquet::GetTypeByteSize(leaf.physical_type());
  return can_decode_plain(column) ? std::optional(column) : std::nullopt;
}

std::optional<Codec> codec_of(arrow::Compression::type compression) {
  switch (compression) {
    case arrow::Compression::UNCOMPRESSED: return Codec::None;
    case arrow::Compression::SNAPPY: return Codec::Snappy;
    case arrow::Compression::GZIP: return Codec::Gzip;
    case arrow::Compression::BROTLI: return Codec::Brotli;
    case arrow::Compression::ZSTD: return Codec::Zstd;
    case arrow::Compression::LZ4: return Codec::Lz4;
    case arrow::Compression::LZ4_HADOOP: return Codec::Lz4Hadoop;
    default: return std::nullopt;
  }
}

bool has_known_encodings(const parquet::ColumnChunkMetaData& chunk, const FlatColumn& column) {
  const auto& encodings = chunk.encodings();
  return std::ranges::all_of(encodings, [&](parquet::Encoding::type encoding) {
    switch (encoding) {
      case parquet::Encoding::PLAIN:
      case parquet::Encoding::PLAIN_DICTIONARY:
      case parquet::Encoding::RLE:
      case parquet::Encoding::RLE_DICTIONARY: return true;
      // Writers list this for the levels that a column does not have.
      case parquet::Encoding::BIT_PACKED:
        return !column.is_optional || std::ranges::count(encodings, parquet::Encoding::RLE) > 0;
      default: return false;
    }
  });
}

// A placeholder if the bytes are no usable bound: NaN, or text that was cut within a character.
Column decode_bound(const FlatColumn& column, std::string bytes) {
  if (column.physical == PhysicalType::Bytes) {
    const auto size = static_cast<uint32_t>(bytes.size());
    bytes.insert(0, reinterpret_cast<const char*>(&size), sizeof(size));
  }
  try {
    const Column bound = decode_plain(column, Buffer::copy_of(bytes.data(), bytes.size()), 1);
    return column.type.is_float() && std::isnan(Scalar::at(bound, 0).as_double()) ? Column()
                                                                                  : bound;
  } catch (const ComputeError&) {
    return {};
  }
}

}  // namespace

Footer::Footer(ScanFile file) : file_(std::move(file)) {
  try {
    metadata_ = read_metadata(*file_.open());
    if (const auto& pairs = metadata_->key_value_metadata()) {
      for (int64_t i = 0; i < pairs->size(); ++i) key_values_[pairs->key(i)] = pairs->value(i);
    }
    hide_wide_integers();
    read_schema();
    read_group_rows();
  } catch (...) {
    rethrow_in_context();
  }
}

void Footer::hide_wide_integers() {
  const auto& pairs = metadata_->key_value_metadata();
  const int index = pairs ? pairs->FindKey(kArrowSchemaKey) : -1;
  if (index < 0) return;
  std::string message = unwrap(arrow::util::base64_decode(pairs->value(index)));
  wide_integers_ = narrow_integers(message, SchemaIn::Message);
  if (wide_integers_.empty()) return;
  // libparquet's readers take the schema from here, and it offers no way to replace it.
  check_arrow(std::const_pointer_cast<arrow::KeyValueMetadata>(pairs)->Set(
      kArrowSchemaKey, arrow::util::base64_encode(message)));
}

void Footer::restore_wide_integers(size_t column, ArrowSchema& schema) const {
  if (wide_integers_.empty()) return;
  for_each_leaf(schema, [&, next = size_t{0}](ArrowSchema& leaf) mutable {
    const auto number = static_cast<size_t>(columns_[column].leaves.at(next++));
    const auto found = std::ranges::find(wide_integers_, number, &WideInteger::leaf);
    if (found == wide_integers_.end() || std::string_view(leaf.format) != "w:16") return;
    leaf.format = found->is_signed ? "_pli128" : "_plu128";
  });
}

void Footer::read_schema() {
  parquet::arrow::SchemaManifest manifest;
  check_arrow(parquet::arrow::SchemaManifest::Make(
      metadata_->schema(), metadata_->key_value_metadata(), arrow_reader_properties(), &manifest));
  for (const parquet::arrow::SchemaField& stored : manifest.schema_fields) {
    Released<ArrowSchema> exported;
    check_arrow(arrow::ExportField(*stored.field, &exported));
    StoredColumn& column = columns_.emplace_back();
    add_leaves(stored, column.leaves);
    restore_wide_integers(columns_.size() - 1, exported);
    Field field = import_field(exported);
    if (stored.is_leaf()) {
      column.flat =
          as_flat(*metadata_->schema()->Column(stored.column_index), field.type, exported.format);
    }
    schema_.add(std::move(field));
  }
}

void Footer::read_group_rows() {
  for (int index = 0; index < metadata_->num_row_groups(); ++index) {
    const auto group = metadata_->RowGroup(index);
    const int64_t rows = group->num_rows();
    // A count of rows is answered from here, so hold it against another that the footer has.
    bool is_sound = rows >= 0 && group->num_columns() == metadata_->num_columns();
    if (is_sound && group->num_columns() > 0) {
      const int64_t values = group->ColumnChunk(0)->num_values();
      const bool is_repeated = metadata_->schema()->Column(0)->max_repetition_level() > 0;
      is_sound = is_repeated ? values >= rows : values == rows;
    }
    if (!is_sound) fail<ComputeError>("row group {} disagrees with its columns", index);
    group_rows_.push_back(static_cast<size_t>(rows));
  }
}

std::optional<ChunkLocation> Footer::flat_chunk(size_t group, size_t column) const {
  const StoredColumn& stored = columns_[column];
  if (!stored.flat) return std::nullopt;
  const auto chunk = metadata_->RowGroup(static_cast<int>(group))->ColumnChunk(stored.leaves[0]);
  if (!chunk->file_path().empty()) fail<ComputeError>("its data lies in another file");
  const std::optional<Codec> codec = codec_of(chunk->compression());
  if (!codec || chunk->crypto_metadata() || !has_known_encodings(*chunk, *stored.flat)) {
    return std::nullopt;
  }
  int64_t offset = chunk->data_page_offset();
  // Some writers give an offset of zero for a dictionary that is not there.
  if (chunk->has_dictionary_page() && chunk->dictionary_page_offset() > 0) {
    offset = std::min(offset, chunk->dictionary_page_offset());
  }
  return ChunkLocation{static_cast<size_t>(offset),
                       static_cast<size_t>(chunk->total_compressed_size()),
                       static_cast<size_t>(chunk->total_uncompressed_size()), *codec};
}

ChunkStatistics Footer::statistics(size_t group, size_t column) const {
  const StoredColumn& stored = columns_[column];
  if (!stored.flat) return {};
  const auto chunk = metadata_->RowGroup(static_cast<int>(group))->ColumnChunk(stored.leaves[0]);
  if (static_cast<PhysicalType>(chunk->type()) != stored.flat->physical) return {};
  // libparquet withholds those of writers that are known to have ordered values wrongly.
  const auto statistics = chunk->statistics();
  if (!statistics) return {};
  ChunkStatistics result;
  if (statistics->HasNullCount()) result.null_count = statistics->null_count();
  // Labels are stored in the order of their bytes, and so are 128-bit integers.
  const DataType& type = stored.flat->type;
  if (statistics->HasMinMax() && !type.has_categories() && type != Int128 && type != UInt128) {
    result.lower = decode_bound(*stored.flat, statistics->EncodeMin());
    result.upper = decode_bound(*stored.flat, statistics->EncodeMax());
    // A writer that met NaN may have got the other bound wrong too.
    if (!result.lower || !result.upper) result.lower = result.upper = {};
  }
  return result;
}

void Footer::rethrow_in_context(std::optional<size_t> column) const {
  const auto fail_with = [&](const char* reason) {
    const std::string part = column ? fmt::format("column '{}' of ", schema_[*column].name) : "";
    fail<ComputeError>("cannot read {}Parquet file '{}': {}", part, file_.path, reason);
  };
  try {
    throw;
  } catch (const MemoryLimitError&) {
    throw;
  } catch (const IoError&) {
    throw;
  } catch (const CancelledError&) {
    throw;
  } catch (const InternalError&) {
    throw;
  } catch (const parquet::ParquetStatusException& error) {
    if (error.status().IsOutOfMemory()) check_arrow(error.status());
    fail_with(error.what());
  } catch (const std::exception& error) {
    fail_with(error.what());
  }
  FRAZIL_UNREACHABLE();
}

}  // namespace frazil::parquet_io

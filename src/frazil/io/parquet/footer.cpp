#include "frazil/io/parquet/footer.h"

#include <arrow/c/bridge.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include <cmath>

#include "frazil/arrow/arrow_import.h"
#include "frazil/arrow/arrow_library.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/scalar.h"
#include "frazil/io/file_kinds.h"
#include "frazil/io/parquet/library_options.h"
#include "frazil/io/parquet/plain_values.h"
#include "frazil/text/utf8.h"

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
  if (magic != kMagic) {
    if (const std::string kind = describe_file_kind(file);
        !kind.empty() && !kind.starts_with("a Parquet"))
      fail<ComputeError>("it is {}", kind);
    fail<ComputeError>("it does not end with PAR1: it is cut short, or not Parquet");
  }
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

bool is_above(const Column& left, const Column& right) {
  const DataType& type = left.type();
  if (type.storage() == Storage::View) return left.string_at(0) > right.string_at(0);
  if (type == Boolean) return left.bits()[0] && !right.bits()[0];
  if (type.is_float()) return Scalar::at(left, 0).as_double() > Scalar::at(right, 0).as_double();
  return dispatch_integer(
      type.storage(), [&]<typename T>(T) { return left.values<T>()[0] > right.values<T>()[0]; });
}

// Null if the file has no Arrow schema, or we lack a type in it.
DataType stated_type(const parquet::arrow::SchemaManifest& manifest, size_t column) {
  const auto& stated = manifest.origin_schema;
  if (!stated || column >= stated->fields().size()) return Null;
  try {
    Released<ArrowSchema> exported;
    check_arrow(arrow::ExportField(*stated->fields()[column], &exported));
    return import_field(exported).type;
  } catch (const ComputeError&) {
    return Null;
  }
}

}  // namespace

Footer::Footer(ScanFile file, const Int96Rules& int96) : file_(std::move(file)) {
  try {
    metadata_ = read_metadata(*file_.open());
    if (const auto& pairs = metadata_->key_value_metadata()) {
      for (int64_t i = 0; i < pairs->size(); ++i) key_values_[pairs->key(i)] = pairs->value(i);
    }
    hide_wide_integers();
    read_schema(int96);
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

// `wanted` is a type of the same shape, or one Datetime for all the leaves.
DataType Footer::with_int96_units(const StoredColumn& column, const DataType& type,
                                  const DataType& wanted) const {
  size_t next = 0;
  return map_leaf_types(type, wanted, [&](const DataType& leaf, const DataType& other) {
    const bool is_int96 = metadata_->schema()->Column(column.leaves.at(next++))->physical_type() ==
                          parquet::Type::INT96;
    const DataType& chosen = wanted.is_nested() ? other : wanted;
    return is_int96 && chosen.id() == TypeId::Datetime ? chosen : leaf;
  });
}

void Footer::read_schema(const Int96Rules& int96) {
  parquet::arrow::SchemaManifest manifest;
  check_arrow(parquet::arrow::SchemaManifest::Make(
      metadata_->schema(), metadata_->key_value_metadata(), arrow_reader_properties(), &manifest));
  for (const parquet::arrow::SchemaField& stored : manifest.schema_fields) {
    Released<ArrowSchema> exported;
    check_arrow(arrow::ExportField(*stored.field, &exported));
    StoredColumn& column = columns_.emplace_back();
    add_leaves(stored, column.leaves);
    restore_wide_integers(columns_.size() - 1, exported);
    Field field;
    try {
      field = import_field(exported);
    } catch (const ComputeError& error) {
      column.refusal = error.what();
      schema_.add({replace_invalid_utf8(stored.field->name()), Binary});
      continue;
    }
    std::vector<bool> is_uuid;
    for (const int leaf : column.leaves) {
      const parquet::ColumnDescriptor& described = *metadata_->schema()->Column(leaf);
      column.has_int96 |= described.physical_type() == parquet::Type::INT96;
      is_uuid.push_back(described.logical_type()->is_UUID());
    }
    if (column.has_int96) {
      const std::optional<size_t> given =
          int96.given ? int96.given->find(field.name) : std::nullopt;
      column.has_given_type = given.has_value();
      for (const DataType& wanted :
           {Datetime(int96.usual_unit), stated_type(manifest, schema_.size()),
            given ? (*int96.given)[*given].type : Null}) {
        field.type = with_int96_units(column, field.type, wanted);
      }
    }
    if (stored.is_leaf()) {
      column.flat =
          as_flat(*metadata_->schema()->Column(stored.column_index), field.type, exported.format);
      if (column.flat) column.flat->may_truncate = column.has_given_type;
    }
    column.decoded_type = field.type;
    schema_.add(
        {std::move(field.name), without_placeholder_fields(with_uuids(field.type, is_uuid))});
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

// libparquet withholds most of the bounds that writers are known to have ordered wrongly. It does
// not for numbers that are stored as bytes, which old writers compared as signed ones.
bool Footer::trusts_bounds(const StoredColumn& column) const {
  const FlatColumn& flat = column.flat.value();
  // Labels are stored in the order of their bytes, and so are 128-bit integers.
  if (flat.type.has_categories() || flat.type == Int128 || flat.type == UInt128 || column.has_int96)
    return false;
  if (flat.physical != PhysicalType::FixedBytes && flat.physical != PhysicalType::Bytes)
    return true;
  const bool has_order =
      metadata_->schema()->Column(column.leaves[0])->column_order().get_order() !=
      parquet::ColumnOrder::UNDEFINED;
  // Arrow wrote under this name for as long as it misordered decimals, even with an order stated.
  return has_order &&
         !(flat.type.is_decimal() && metadata_->created_by().starts_with("parquet-cpp version"));
}

ChunkStatistics Footer::statistics(size_t group, size_t column) const {
  const StoredColumn& stored = columns_[column];
  if (!stored.flat) return {};
  const auto chunk = metadata_->RowGroup(static_cast<int>(group))->ColumnChunk(stored.leaves[0]);
  if (static_cast<PhysicalType>(chunk->type()) != stored.flat->physical) return {};
  const auto statistics = chunk->statistics();
  if (!statistics) return {};
  ChunkStatistics result;
  if (statistics->HasNullCount()) result.null_count = statistics->null_count();
  if (statistics->HasMinMax() && trusts_bounds(stored) &&
      stored.flat->type == schema_[column].type) {
    result.lower = decode_bound(*stored.flat, statistics->EncodeMin());
    result.upper = decode_bound(*stored.flat, statistics->EncodeMax());
    // A writer that met NaN may have got the other bound wrong too.
    if (!result.lower || !result.upper || is_above(result.lower, result.upper))
      result.lower = result.upper = {};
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

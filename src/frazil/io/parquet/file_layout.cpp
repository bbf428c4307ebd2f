#include "frazil/io/parquet/file_layout.h"

#include <arrow/c/bridge.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>
#include <parquet/properties.h>
#include <parquet/statistics.h>

#include <charconv>

#include "frazil/arrow/arrow_import.h"
#include "frazil/arrow/arrow_library.h"
#include "frazil/column/extension.h"
#include "frazil/io/parquet/plain_values.h"
#include "frazil/io/parquet/thrift.h"
#include "frazil/io/stored_types.h"
#include "frazil/text/utf8.h"

namespace frazil::parquet_io {
namespace {

using parquet::arrow::SchemaField;

constexpr size_t kRecentLayouts = 16;
constexpr int64_t kMillisecondsPerDay = 86'400'000;

// A footer with that schema and no row groups.
std::shared_ptr<parquet::FileMetaData> parse_without_rows(const StoredSchema& stored) {
  std::string bytes;
  const auto add_field = [&](int id, Wire wire, std::string_view value) {
    bytes += {static_cast<char>(wire), static_cast<char>(2 * id)};
    bytes += value;
  };
  const std::string zero(1, 0);
  add_field(1, Wire::I32, zero);
  add_field(2, Wire::List, stored.elements);
  add_field(3, Wire::I64, zero);
  add_field(4, Wire::List, std::string(1, static_cast<char>(Wire::Struct)));
  if (!stored.column_orders.empty()) add_field(7, Wire::List, stored.column_orders);
  bytes += zero;
  return parquet::FileMetaData::Make(bytes.data(), std::ssize(bytes),
                                     parquet::ReaderProperties(arrow_pool()));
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

std::optional<int32_t> id_of(const SchemaField& stored) {
  const auto notes = stored.field->metadata();
  const int at = notes ? notes->FindKey("PARQUET:field_id") : -1;
  if (at < 0) return std::nullopt;
  const std::string& text = notes->value(at);
  int32_t id = -1;
  std::from_chars(text.data(), text.data() + text.size(), id);
  return id >= 0 ? std::optional(id) : std::nullopt;
}

void add_leaf_numbers(const SchemaField& field, std::vector<size_t>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const auto& child : field.children) add_leaf_numbers(child, leaves);
}

class LayoutBuilder {
 public:
  LayoutBuilder(const StoredSchema& stored, const Int96Rules& int96)
      : int96_(int96),
        created_by_(stored.created_by),
        writer_(created_by_.empty() ? "unknown 0.0.0" : created_by_),
        metadata_(parse_without_rows(stored)) {
    parquet::ArrowReaderProperties properties(/*use_threads=*/false);
    properties.set_arrow_extensions_enabled(false);
    properties.set_list_type(arrow::Type::LARGE_LIST);
    check_arrow(parquet::arrow::SchemaManifest::Make(
        metadata_->schema(), without_wide_integers(stored.arrow_schema), properties, &manifest_));
  }

  FileLayout build() {
    layout_.leaves.resize(metadata_->num_columns());
    layout_.fields.resize(manifest_.schema_fields.size());
    for (const SchemaField& stored : manifest_.schema_fields) {
      const size_t position = layout_.schema.size();
      try {
        layout_.schema.add(describe_column(stored, position));
      } catch (const ComputeError& error) {
        layout_.fields[position] = {.type = Binary, .refusal = error.what(), .id = id_of(stored)};
        layout_.schema.add({replace_invalid_utf8(stored.field->name()), Binary});
      }
    }
    return std::move(layout_);
  }

 private:
  const parquet::ColumnDescriptor& descriptor(size_t leaf) const {
    return *metadata_->schema()->Column(static_cast<int>(leaf));
  }
  bool is_int96(size_t leaf) const {
    return descriptor(leaf).physical_type() == parquet::Type::INT96;
  }

  std::shared_ptr<const arrow::KeyValueMetadata> without_wide_integers(const std::string& schema) {
    if (schema.empty()) return nullptr;
    std::string message = unwrap(arrow::util::base64_decode(schema));
    wide_integers_ = narrow_integers(message, SchemaIn::Message);
    return arrow::key_value_metadata(
        {kArrowSchemaKey}, {wide_integers_.empty() ? schema : arrow::util::base64_encode(message)});
  }

  Field describe_column(const SchemaField& stored, size_t position) {
    std::vector<size_t> leaves;
    add_leaf_numbers(stored, leaves);
    Released<ArrowSchema> exported;
    check_arrow(arrow::ExportField(*stored.field, &exported));
    std::vector<bool> is_uuid;
    for_each_leaf(exported, [&](ArrowSchema& arrow_leaf) {
      if (is_uuid.size() == leaves.size()) fail<ComputeError>("it has a group without fields");
      const size_t leaf = leaves[is_uuid.size()];
      is_uuid.push_back(descriptor(leaf).logical_type()->is_UUID());
      const std::string_view format = arrow_leaf.format;
      const bool counts_days =
          format == "tdm" && descriptor(leaf).physical_type() == parquet::Type::INT32;
      layout_.leaves[leaf].column.unit_factor =
          counts_days ? kMillisecondsPerDay : arrow_unit_factor(format);
      const auto wide = std::ranges::find(wide_integers_, leaf, &WideInteger::leaf);
      if (wide != wide_integers_.end() && format == "w:16")
        arrow_leaf.format = wide->is_signed ? "_pli128" : "_plu128";
    });
    Field field = import_field(exported);
    if (std::ranges::any_of(leaves, [&](size_t leaf) { return is_int96(leaf); })) {
      const std::optional<size_t> given =
          int96_.given ? int96_.given->find(field.name) : std::nullopt;
      for (const size_t leaf : leaves)
        layout_.leaves[leaf].column.may_truncate = given.has_value() || int96_.may_truncate;
      for (const DataType& wanted : {Datetime(int96_.usual_unit), stated_type(manifest_, position),
                                     given ? (*int96_.given)[*given].type : Null}) {
        field.type = with_int96_units(leaves, field.type, wanted);
      }
    }
    StoredField described = describe_field(stored, with_uuids(field.type, is_uuid), 0);
    field.type = described.type;
    layout_.fields[position] = std::move(described);
    return field;
  }

  // `wanted` is a type of the same shape, or one Datetime for all the leaves.
  DataType with_int96_units(const std::vector<size_t>& leaves, const DataType& type,
                            const DataType& wanted) const {
    size_t next = 0;
    return map_leaf_types(type, wanted, [&](const DataType& leaf, const DataType& other) {
      const DataType& chosen = wanted.is_nested() ? other : wanted;
      return is_int96(leaves.at(next++)) && chosen.id() == TypeId::Datetime ? chosen : leaf;
    });
  }

  StoredField describe_field(const SchemaField& stored, const DataType& type, int lists_above) {
    const DataType& storage = storage_type(type);
    if (is_extension(storage)) fail<ComputeError>("it has an extension type of an extension type");
    const bool is_list = storage.is_nested() && storage.id() != TypeId::Struct;
    const size_t parts = is_list ? 1 : storage.is_nested() ? storage.fields().size() : 0;
    if (parts != stored.children.size() || (parts == 0) != stored.is_leaf()) {
      fail<ComputeError>("it is not stored in the shape of {}", type.to_string());
    }
    // libparquet gives a list the level at which it has an element.
    StoredField field{without_placeholder_fields(type), storage,
                      static_cast<uint8_t>(stored.level_info.def_level - (is_list ? 1 : 0))};
    field.id = id_of(stored);
    if (stored.is_leaf()) {
      field.first_leaf = stored.column_index;
      field.end_leaf = field.first_leaf + 1;
      describe_leaf(field, lists_above);
      return field;
    }
    std::vector<Field> decoded;
    for (size_t i = 0; i < parts; ++i) {
      StoredField child =
          is_list ? describe_field(stored.children[i], storage.inner(), lists_above + 1)
                  : describe_field(stored.children[i], storage.fields()[i].type, lists_above);
      decoded.push_back({is_list ? "" : storage.fields()[i].name, child.decoded_type});
      if (i == 0) field.first_leaf = child.first_leaf;
      field.end_leaf = child.end_leaf;
      field.children.push_back(layout_.fields.size());
      layout_.fields.push_back(std::move(child));
    }
    const DataType inner = decoded[0].type;
    switch (storage.id()) {
      case TypeId::Struct: field.decoded_type = Struct(std::move(decoded)); break;
      case TypeId::List: field.decoded_type = List(inner); break;
      case TypeId::Array: field.decoded_type = Array(inner, storage.array_size()); break;
      default: field.decoded_type = Map(inner.fields()[0].type, inner.fields()[1].type);
    }
    if (lists_above == 0 && !is_list && !is_extension(type) &&
        field.end_leaf - field.first_leaf > 1) {
      add_head(field);
    }
    return field;
  }

  void add_head(StoredField& field) {
    const size_t position = layout_.fields[field.children[0]].head.value_or(field.children[0]);
    const StoredField first = layout_.fields[position];
    const std::string& name = field.type.fields()[0].name;
    field.head = layout_.fields.size();
    layout_.fields.push_back({Struct({{name, first.type}}),
                              Struct({{name, first.decoded_type}}),
                              field.definition,
                              first.first_leaf,
                              first.end_leaf,
                              {position}});
  }

  void describe_leaf(const StoredField& field, int lists_above) {
    const parquet::ColumnDescriptor& stored = descriptor(field.first_leaf);
    StoredLeaf& leaf = layout_.leaves[field.first_leaf];
    FlatColumn& column = leaf.column;
    column.type = field.decoded_type;
    column.physical = static_cast<PhysicalType>(stored.physical_type());
    column.width = column.physical == PhysicalType::FixedBytes
                       ? std::max(stored.type_length(), 0)
                       : parquet::GetTypeByteSize(stored.physical_type());
    if (stored.max_definition_level() > kMaxLevel || stored.max_repetition_level() != lists_above) {
      fail<ComputeError>("it is nested in a way that is not supported");
    }
    column.max_definition = static_cast<uint8_t>(stored.max_definition_level());
    column.max_repetition = static_cast<uint8_t>(lists_above);
    if (!column.type.is_null() && !can_decode_plain(column)) {
      fail<ComputeError>("{} cannot be stored as {}", column.type.to_string(),
                         parquet::TypeToString(stored.physical_type()));
    }
    parquet::EncodedStatistics unequal;
    unequal.set_min("a").set_max("b");
    if (!writer_.HasCorrectStatistics(stored.physical_type(), unequal, stored.sort_order())) return;
    leaf.has_sound_null_count = true;
    if (field.type == column.type) leaf.bounds = sound_bounds(stored, column);
  }

  // libparquet knows most of the bounds that writers have ordered wrongly. It does not know of
  // numbers that are stored as bytes, which old writers compared as signed ones.
  SoundBounds sound_bounds(const parquet::ColumnDescriptor& stored,
                           const FlatColumn& column) const {
    const DataType& type = column.type;
    // Labels are stored in the order of their bytes, and so are 128-bit integers.
    if (type.has_categories() || type == Int128 || type == UInt128 || type.is_null() ||
        column.physical == PhysicalType::Int96 || !stored.can_use_min_max()) {
      return SoundBounds::Neither;
    }
    const bool is_bytes =
        column.physical == PhysicalType::FixedBytes || column.physical == PhysicalType::Bytes;
    if (stored.column_order().get_order() == parquet::ColumnOrder::UNDEFINED)
      return is_bytes ? SoundBounds::Neither : SoundBounds::Old;
    // Arrow wrote under this name for as long as it misordered decimals, even with an order stated.
    const bool is_misordered =
        is_bytes && type.is_decimal() && created_by_.starts_with("parquet-cpp version");
    return is_misordered ? SoundBounds::Neither : SoundBounds::New;
  }

  const Int96Rules& int96_;
  std::string created_by_;
  parquet::ApplicationVersion writer_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<WideInteger> wide_integers_;
  parquet::arrow::SchemaManifest manifest_;
  FileLayout layout_;
};

FileLayout build_layout(const StoredSchema& stored, const Int96Rules& int96) {
  try {
    return LayoutBuilder(stored, int96).build();
  } catch (const MemoryLimitError&) {
    throw;
  } catch (const InternalError&) {
    throw;
  } catch (const std::exception& error) {
    throw ComputeError(error.what());
  }
}

}  // namespace

std::shared_ptr<const FileLayout> LayoutCache::layout_of(StoredSchema stored) {
  std::unique_lock lock(mutex_);
  for (const auto& [known, layout] : recent_) {
    if (known == stored) return layout;
  }
  lock.unlock();
  auto own = std::make_shared<const FileLayout>(build_layout(stored, int96_));
  lock.lock();
  // Arrow schemas also differ in notes that mean nothing to us, such as pandas' count of rows.
  for (const auto& [known, layout] : recent_) {
    if (*layout == *own) return layout;
  }
  if (recent_.size() == kRecentLayouts) recent_.pop_front();
  return recent_.emplace_back(std::move(stored), std::move(own)).second;
}

}  // namespace frazil::parquet_io

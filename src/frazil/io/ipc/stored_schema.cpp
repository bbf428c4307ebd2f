#include "frazil/io/ipc/stored_schema.h"

#include <arrow/array/array_base.h>
#include <arrow/c/bridge.h>
#include <arrow/extension_type.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>

#include "frazil/arrow/arrow_import.h"
#include "frazil/column/uuid.h"
#include "frazil/fs/remote_file.h"
#include "frazil/io/arrow_adapters.h"
#include "frazil/io/file_kinds.h"
#include "frazil/io/flat_buffer.h"
#include "frazil/io/scan/unite_schemas.h"
#include "frazil/plan/file_dataset.h"
#include "frazil/text/utf8.h"

namespace frazil::ipc {
namespace {

// A file ends with its footer, the footer's length, and what it also starts with.
constexpr std::string_view kFileMagic = "ARROW1";
constexpr size_t kTrailerBytes = sizeof(uint32_t) + kFileMagic.size();
// The numbers of tables' members.
constexpr size_t kFooterDictionaries = 2;
constexpr size_t kFooterBatches = 3;
constexpr size_t kBlockBytes = 24;

std::string read_text(const InputFile& file, size_t offset, size_t size) {
  const Buffer bytes = file.read(offset, size);
  return {bytes.as<char>(), bytes.size()};
}

// The offset and size of a stream's first message, or of a file's footer.
std::pair<size_t, size_t> find_schema(const InputFile& file, bool is_stream) {
  if (is_stream) {
    const std::string start = read_text(file, 0, kTrailerBytes);
    const size_t marker = load<uint32_t>(start.data()) == UINT32_MAX ? 4 : 0;
    const size_t size = marker + sizeof(uint32_t) + load<uint32_t>(start.data() + marker);
    if (size <= file.size()) return {0, size};
    const std::string kind = marker == 0 ? describe_file_kind(file) : "";
    fail<ComputeError>("it is {}", kind.empty() ? "cut short, or not Arrow IPC" : kind);
  }
  const std::string trailer = read_text(file, file.size() - kTrailerBytes, kTrailerBytes);
  const size_t size = load<uint32_t>(trailer.data());
  if (!trailer.ends_with(kFileMagic) || size > file.size() - kTrailerBytes) {
    fail<ComputeError>("it does not end with ARROW1: it is cut short, or damaged");
  }
  return {file.size() - kTrailerBytes - size, size};
}

Vector<size_t> block_offsets(const FlatTable& footer, size_t member) {
  const FlatTable::Items blocks = footer.items(member, kBlockBytes);
  Vector<size_t> offsets(blocks.count);
  for (size_t i = 0; i < blocks.count; ++i)
    offsets[i] = footer.read<size_t>(blocks.first + i * kBlockBytes);
  return offsets;
}

// Arrow was told that these are 64-bit integers, so it has checked for half their bytes.
void check_wide_buffers(const ArrayShape& shape, const arrow::ArrayData& data) {
  if (shape.is_wide_integer && data.length > 0 &&
      data.buffers[1]->size() / int64_t{sizeof(int128_t)} < data.length) {
    fail<ComputeError>("a buffer is too short for its values");
  }
  for (size_t i = 0; i < data.child_data.size(); ++i) {
    check_wide_buffers(shape.children[i], *data.child_data[i]);
  }
}

void mark_uuid_leaves(const arrow::DataType& type, std::vector<bool>& is_uuid) {
  if (type.id() == arrow::Type::EXTENSION) {
    const auto& extension = static_cast<const arrow::ExtensionType&>(type);
    if (extension.extension_name() != kUuidName)
      return mark_uuid_leaves(*extension.storage_type(), is_uuid);
    return is_uuid.push_back(true);
  }
  if (type.num_fields() == 0) is_uuid.push_back(false);
  for (const auto& field : type.fields()) mark_uuid_leaves(*field->type(), is_uuid);
}

// Walks the types in the order in which the schema lists its dictionaries and leaves.
struct ShapeBuilder {
  ArrayShape shape_of(const std::shared_ptr<arrow::DataType>& type) {
    const arrow::DataType* stored = &without_extension(*type);
    ArrayShape shape{type};
    if (stored->id() == arrow::Type::DICTIONARY) {
      FlatTable::require(dictionaries < columns.dictionary_ids.size());
      shape.dictionary_id = columns.dictionary_ids[dictionaries++];
      shape.children = {shape_of(static_cast<const arrow::DictionaryType*>(stored)->value_type())};
      return shape;
    }
    for (const auto& field : stored->fields()) shape.children.push_back(shape_of(field->type()));
    if (shape.children.empty()) {
      shape.is_wide_integer =
          std::ranges::binary_search(columns.wide_integers, leaves++, {}, &WideInteger::leaf);
    }
    return shape;
  }

  const StoredColumns& columns;
  size_t dictionaries = 0;
  size_t leaves = 0;
};

Released<ArrowSchema> export_field(const StoredColumns& columns, size_t column) {
  Released<ArrowSchema> exported;
  check_arrow(arrow::ExportField(*columns.stored->fields()[column], &exported));
  if (columns.wide_integers.empty()) return exported;
  for_each_leaf(exported, [&, number = columns.first_leaves[column]](ArrowSchema& leaf) mutable {
    const auto found = std::ranges::find(columns.wide_integers, number++, &WideInteger::leaf);
    if (found == columns.wide_integers.end()) return;
    if (leaf.dictionary != nullptr ||
        std::string_view(leaf.format) != (found->is_signed ? "l" : "L")) {
      fail<ComputeError>("its 128-bit integers are stored in a way that is not supported");
    }
    leaf.format = found->is_signed ? "_pli128" : "_plu128";
  });
  return exported;
}

void describe_columns(StoredColumns& columns) {
  ShapeBuilder builder{columns};
  for (const auto& field : columns.stored->fields()) {
    const size_t column = columns.shapes.size();
    columns.first_leaves.push_back(builder.leaves);
    columns.shapes.push_back(builder.shape_of(field->type()));
    const Released<ArrowSchema> exported = export_field(columns, column);
    std::vector<bool> is_uuid;
    mark_uuid_leaves(*field->type(), is_uuid);
    try {
      const Field own = import_field(exported);
      columns.schema.add({own.name, with_uuids(own.type, is_uuid)});
    } catch (const ComputeError& error) {
      columns.refusals[column] = error.what();
      columns.schema.add({replace_invalid_utf8(field->name()), Binary});
    }
  }
}

}  // namespace

Column StoredColumns::import(size_t column, const ArrayPtr& data) const {
  // Loading alone checks neither sizes, offsets, UTF-8 nor dictionary indices.
  const std::shared_ptr<arrow::Array> array = validated(data);
  check_wide_buffers(shapes[column], *array->data());
  const Released<ArrowSchema> exported_schema = export_field(*this, column);
  Released<ArrowArray> exported;
  check_arrow(arrow::ExportArray(*array, &exported));
  return conform(import_column(exported_schema, &exported), schema[column].type);
}

bool StoredColumns::is_like(const StoredColumns& other) const {
  return schema == other.schema && stored->Equals(*other.stored) &&
         dictionary_ids == other.dictionary_ids && is_swapped == other.is_swapped;
}

Contents read_contents(const std::shared_ptr<const InputFile>& file) {
  if (file->size() < kTrailerBytes) fail<ComputeError>("it has only {} bytes", file->size());
  Contents contents{.is_stream = read_text(*file, 0, kFileMagic.size()) != kFileMagic};
  const auto [offset, size] = find_schema(*file, contents.is_stream);
  std::string bytes = read_text(*file, offset, size);
  const SchemaIn place = contents.is_stream ? SchemaIn::Message : SchemaIn::Footer;
  const auto columns = std::make_shared<StoredColumns>();
  SchemaOutline outline = outline_schema(bytes, place);
  check_column_count(outline.leaves);
  columns->dictionary_ids = std::move(outline.dictionary_ids);
  columns->wide_integers = narrow_integers(bytes, place);
  if (!contents.is_stream) {
    contents.dictionaries = block_offsets(FlatTable(bytes), kFooterDictionaries);
    contents.batches = block_offsets(FlatTable(bytes), kFooterBatches);
    if (const auto* remote = dynamic_cast<const RemoteFile*>(file.get())) {
      remote->note_footer(file->read(offset, file->size() - offset));
    }
  }

  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.memory_pool = arrow_pool();
  options.use_threads = false;
  options.max_recursion_depth = kMaxTypeDepth;
  options.ensure_native_endian = false;
  const auto input = arrow_input(with_bytes_at(file, offset, std::move(bytes)));
  columns->stored =
      contents.is_stream
          ? unwrap(arrow::ipc::RecordBatchStreamReader::Open(input, options))->schema()
          : unwrap(arrow::ipc::RecordBatchFileReader::Open(input, options))->schema();
  columns->is_swapped = !columns->stored->is_native_endian();
  describe_columns(*columns);
  contents.columns = columns;
  return contents;
}

}  // namespace frazil::ipc

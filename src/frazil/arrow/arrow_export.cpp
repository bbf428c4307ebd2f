#include "frazil/arrow/arrow_export.h"

#include <cerrno>
#include <unordered_map>

#include "frazil/arrow/arrow_format.h"
#include "frazil/column/categories.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/extension.h"
#include "frazil/column/gather.h"
#include "frazil/column/objects.h"
#include "frazil/column/uuid.h"

namespace frazil {
namespace {

// What an exported schema or array points to.
template <typename T>
struct Parts {
  std::vector<Released<T>> children;
  std::vector<T*> child_pointers;
  Released<T> dictionary;

  T* add_child() { return &children.emplace_back(); }
};

struct SchemaParts : Parts<ArrowSchema> {
  std::string format;
  std::string name;
  std::string metadata;
};

struct ArrayParts : Parts<ArrowArray> {
  std::vector<Buffer> buffers;
  std::vector<const void*> pointers;
};

template <typename Owner, typename T>
void hand_over(std::unique_ptr<Owner> parts, T* out) {
  for (T& child : parts->children) parts->child_pointers.push_back(&child);
  out->n_children = static_cast<int64_t>(parts->children.size());
  out->children = parts->child_pointers.data();
  out->dictionary = parts->dictionary.release != nullptr ? &parts->dictionary : nullptr;
  out->private_data = parts.release();
  out->release = [](T* self) {
    delete static_cast<Owner*>(self->private_data);
    self->release = nullptr;
  };
}

std::string format_of(const DataType& type, StringLayout strings) {
  if (type.storage() == Storage::View && strings == StringLayout::Offsets)
    return type == String ? "u" : "z";
  const char unit = "mun"[static_cast<size_t>(type.time_unit())];
  switch (type.id()) {
    case TypeId::Decimal: return fmt::format("d:{},{}", type.precision(), type.scale());
    case TypeId::Datetime: return fmt::format("ts{}:{}", unit, type.time_zone());
    case TypeId::Duration: return fmt::format("tD{}", unit);
    case TypeId::Categorical:
    case TypeId::Enum: return format_of(DataType(type.categories()->physical()), strings);
    case TypeId::List: return "+L";
    case TypeId::Array: return fmt::format("+w:{}", type.array_size());
    case TypeId::Struct: return "+s";
    case TypeId::Map: return "+m";
    default:
      return std::string(std::ranges::find(kArrowFormats, type.id(), &ArrowFormat::id)->format);
  }
}

// Metadata is a count of pairs, and then each key and each value after its size.
void add_metadata(std::string& metadata, std::string_view key, std::string_view value) {
  if (metadata.empty()) metadata.resize(sizeof(int32_t));
  store(metadata.data(), load<int32_t>(metadata.data()) + 1);
  for (const std::string_view text : {key, value}) {
    const auto size = static_cast<int32_t>(text.size());
    metadata.append(reinterpret_cast<const char*>(&size), sizeof(size)).append(text);
  }
}

void add_category_metadata(std::string& metadata, const DataType& type) {
  const Categories& categories = *type.categories();
  std::string value;
  const auto add = [&](std::string_view text) { value += fmt::format("{};{}", text.size(), text); };
  if (type.id() == TypeId::Enum) {
    const Column labels = categories.labels();
    for (size_t code = 0; code < labels.size(); ++code) add(labels.string_at(code));
  } else {
    add(categories.name());
    add(categories.name_space());
    value += fmt::format("u{};", 8 * DataType(categories.physical()).width());
  }

  const auto key = type.id() == TypeId::Enum ? kEnumMetadataKey : kCategoricalMetadataKey;
  add_metadata(metadata, key, value);
}

void publish_schema(std::unique_ptr<SchemaParts> parts, int64_t flags, ArrowSchema* out) {
  *out = {.format = parts->format.c_str(),
          .name = parts->name.c_str(),
          .metadata = parts->metadata.empty() ? nullptr : parts->metadata.data(),
          .flags = flags};
  hand_over(std::move(parts), out);
}

void publish_array(std::unique_ptr<ArrayParts> parts, size_t rows, size_t nulls, ArrowArray* out) {
  for (const Buffer& buffer : parts->buffers) parts->pointers.push_back(buffer.data());
  *out = {.length = static_cast<int64_t>(rows),
          .null_count = static_cast<int64_t>(nulls),
          .n_buffers = static_cast<int64_t>(parts->pointers.size()),
          .buffers = parts->pointers.data()};
  hand_over(std::move(parts), out);
}

// Clearing this many entries of an array takes about as long as one look-up in a hash map.
constexpr size_t kLabelsPerLookUp = 128;

// A Categorical's set is shared by unrelated columns, so only the labels in use go out.
void add_categories(const Column& column, ArrayParts& parts, StringLayout strings) {
  Column labels = column.type().categories()->labels();
  Vector<uint32_t> codes(column.size());
  for (size_t row = 0; row < codes.size(); ++row) {
    codes[row] = column.is_valid(row) ? column.values<uint32_t>()[row] : 0;
  }
  if (column.type().id() == TypeId::Categorical) {
    Vector<uint32_t> used;
    const auto renumber = [&](auto places) {  // Each counts from 1, and is 0 until it is used.
      for (size_t row = 0; row < codes.size(); ++row) {
        if (!column.is_valid(row)) continue;
        uint32_t& place = places[codes[row]];
        if (place == 0) {
          used.push_back(codes[row]);
          place = static_cast<uint32_t>(used.size());
        }
        codes[row] = place - 1;
      }
    };
    if (labels.size() / kLabelsPerLookUp > codes.size()) {
      renumber(std::unordered_map<uint32_t, uint32_t>());
    } else {
      renumber(Vector<uint32_t>(labels.size(), 0));
    }
    labels = compact(take(labels, std::move(used)));
  }
  dispatch_width(DataType(column.type().categories()->physical()).width(), [&]<typename T>(T) {
    Vector<T> narrow(codes.size());
    std::ranges::transform(codes, narrow.begin(), [](uint32_t code) { return T(code); });
    parts.buffers.push_back(narrow.release());
  });
  export_column(labels, &parts.dictionary, strings);
}

void add_views(const Column& column, ArrayParts& parts) {
  parts.buffers.push_back(column.buffer());
  Vector<int64_t> sizes;
  if (column.heaps()) {
    for (const Buffer& heap : *column.heaps()) {
      parts.buffers.push_back(heap);
      sizes.push_back(static_cast<int64_t>(heap.size()));
    }
  }
  parts.buffers.push_back(sizes.release());
}

void add_offsets_and_bytes(const Column& column, ArrayParts& parts) {
  Vector<int32_t> offsets(column.size() + 1, 0);
  Vector<char> bytes;
  for (size_t row = 0; row < column.size(); ++row) {
    const std::string_view text = column.is_valid(row) ? column.string_at(row) : "";
    if (bytes.size() + text.size() > INT32_MAX)
      fail<ComputeError>("a batch's strings are more than one Arrow array can hold");
    text.copy(bytes.extend(text.size()), text.size());
    offsets[row + 1] = static_cast<int32_t>(bytes.size());
  }
  parts.buffers.push_back(offsets.release());
  parts.buffers.push_back(bytes.release());
}

Buffer uuid_bytes(const Column& column) {
  Vector<char> bytes(column.size() * kUuidBytes, 0);
  for (size_t row = 0; row < column.size(); ++row) {
    if (!column.is_valid(row)) continue;
    const std::string_view value = column.string_at(row);
    if (value.size() != kUuidBytes) fail<ComputeError>("a UUID has {} bytes, not 16", value.size());
    value.copy(&bytes[row * kUuidBytes], kUuidBytes);
  }
  return bytes.release();
}

template <typename Offset>
void add_lists(const Column& column, ArrayParts& parts, StringLayout strings) {
  const size_t first = column.element_offset(0);
  const size_t count = column.element_offset(column.size()) - first;
  if (count > static_cast<size_t>(std::numeric_limits<Offset>::max())) {
    fail<ComputeError>("{} map entries are more than one Arrow array can hold", count);
  }
  if (first == 0 && sizeof(Offset) == sizeof(int64_t)) {
    parts.buffers.push_back(column.buffer());
  } else {
    Vector<Offset> offsets(column.size() + 1);
    for (size_t row = 0; row < offsets.size(); ++row) {
      offsets[row] = static_cast<Offset>(column.element_offset(row) - first);
    }
    parts.buffers.push_back(offsets.release());
  }
  export_column(column.elements().slice(first, count), parts.add_child(), strings);
}

struct Stream {
  std::function<void(ArrowSchema*)> schema;
  std::function<void(ArrowArray*)> next;  // Leaves its argument released at the end.
  std::string error;

  static Stream& of(ArrowArrayStream* stream) {
    return *static_cast<Stream*>(stream->private_data);
  }

  template <typename T>
  int call(const std::function<void(T*)>& produce, T* out) {
    try {
      out->release = nullptr;
      produce(out);
      return 0;
    } catch (const std::exception& failure) {
      error = failure.what();
      return EIO;
    }
  }
};

void publish_stream(Stream stream, ArrowArrayStream* out) {
  out->private_data = new Stream(std::move(stream));
  out->get_schema = [](ArrowArrayStream* self, ArrowSchema* schema) {
    return Stream::of(self).call(Stream::of(self).schema, schema);
  };
  out->get_next = [](ArrowArrayStream* self, ArrowArray* array) {
    return Stream::of(self).call(Stream::of(self).next, array);
  };
  out->get_last_error = [](ArrowArrayStream* self) { return Stream::of(self).error.c_str(); };
  out->release = [](ArrowArrayStream* self) {
    delete &Stream::of(self);
    self->release = nullptr;
  };
}

// An Enum's categories travel with its rows, so even without rows it needs an array.
bool holds_enum(const Field& field) {
  const DataType& type = field.type;
  if (type.id() == TypeId::Struct) return std::ranges::any_of(type.fields(), holds_enum);
  return type.is_nested() ? holds_enum({"", type.inner()}) : type.id() == TypeId::Enum;
}

}  // namespace

void export_field(const Field& field, ArrowSchema* out, StringLayout strings) {
  if (is_object(field.type)) {
    fail<ComputeError>("cannot write 'Object' datatype: column '{}' holds objects of this process",
                       field.name);
  }
  const DataType& type = storage_type(field.type);
  auto parts = std::make_unique<SchemaParts>();
  parts->format = is_uuid(field.type) ? "w:16" : format_of(type, strings);
  parts->name = field.name;
  if (const ExtensionLabel* label = extension_label(field.type)) {
    add_metadata(parts->metadata, kExtensionNameKey, label->name);
    if (label->metadata) add_metadata(parts->metadata, kExtensionMetadataKey, *label->metadata);
  }
  int64_t flags = ARROW_FLAG_NULLABLE;
  if (type.has_categories()) {
    add_category_metadata(parts->metadata, type);
    export_field({"", String}, &parts->dictionary, strings);
    if (type.id() == TypeId::Enum) flags |= ARROW_FLAG_DICTIONARY_ORDERED;
  } else if (type.id() == TypeId::Map) {
    ArrowSchema* entries = parts->add_child();
    export_field({"entries", type.inner()}, entries, strings);
    entries->flags = 0;
    entries->children[0]->flags &= ~ARROW_FLAG_NULLABLE;
  } else if (type.id() == TypeId::Struct) {
    for (const Field& child : type.fields()) export_field(child, parts->add_child(), strings);
  } else if (type.is_nested()) {
    export_field({"item", type.inner()}, parts->add_child(), strings);
  }
  publish_schema(std::move(parts), flags, out);
}

void export_schema(const Schema& schema, ArrowSchema* out, StringLayout strings) {
  auto parts = std::make_unique<SchemaParts>();
  parts->format = "+s";
  for (const Field& field : schema) export_field(field, parts->add_child(), strings);
  publish_schema(std::move(parts), 0, out);
}

void export_column(const Column& column, ArrowArray* out, StringLayout strings) {
  const Column flat = flatten(storage_of(column));
  const DataType& type = flat.type();
  const size_t nulls = flat.null_count();
  auto parts = std::make_unique<ArrayParts>();
  if (!type.is_null()) {
    parts->buffers.push_back(nulls > 0 ? flat.validity().aligned(flat.size()) : Buffer());
  }
  switch (type.storage()) {
    case Storage::Null: break;
    case Storage::Bit: parts->buffers.push_back(flat.bits().aligned(flat.size())); break;
    case Storage::View:
      if (is_uuid(column.type())) {
        parts->buffers.push_back(uuid_bytes(flat));
      } else {
        (strings == StringLayout::Views ? add_views : add_offsets_and_bytes)(flat, *parts);
      }
      break;
    case Storage::List:
      type.id() == TypeId::Map ? add_lists<int32_t>(flat, *parts, strings)
                               : add_lists<int64_t>(flat, *parts, strings);
      break;
    case Storage::Array: export_column(flat.elements(), parts->add_child(), strings); break;
    case Storage::Struct:
      for (const Column& field : flat.fields()) export_column(field, parts->add_child(), strings);
      break;
    default:
      type.has_categories() ? add_categories(flat, *parts, strings)
                            : parts->buffers.push_back(flat.buffer());
  }
  publish_array(std::move(parts), flat.size(), nulls, out);
}

void export_batch(const Batch& batch, ArrowArray* out, StringLayout strings) {
  auto parts = std::make_unique<ArrayParts>();
  parts->buffers.emplace_back();
  for (const Column& column : batch.columns) export_column(column, parts->add_child(), strings);
  publish_array(std::move(parts), batch.rows, 0, out);
}

void export_batches(Schema schema, std::function<std::optional<Batch>()> next,
                    ArrowArrayStream* out) {
  publish_stream({[schema = std::move(schema)](ArrowSchema* to) { export_schema(schema, to); },
                  [next = std::move(next)](ArrowArray* to) {
                    if (const auto batch = next()) export_batch(*batch, to);
                  }},
                 out);
}

void export_table(const Table& table, ArrowArrayStream* out) {
  std::vector<Batch> all = table.cut_at_pieces();
  if (all.empty() && std::ranges::any_of(table.schema(), holds_enum)) {
    all.emplace_back();
    for (const Field& field : table.schema()) all[0].columns.push_back(Column::empty(field.type));
  }
  auto next = [batches = std::move(all), done = size_t{0}]() mutable -> std::optional<Batch> {
    if (done == batches.size()) return std::nullopt;
    return std::move(batches[done++]);
  };
  export_batches(table.schema(), std::move(next), out);
}

void export_pieces(Field field, PiecedColumn column, ArrowArrayStream* out) {
  std::vector<Column> all(column.pieces().begin(), column.pieces().end());
  if (all.empty() && holds_enum(field)) all.push_back(Column::empty(field.type));
  publish_stream({[field = std::move(field)](ArrowSchema* to) { export_field(field, to); },
                  [pieces = std::move(all), done = size_t{0}](ArrowArray* to) mutable {
                    if (done < pieces.size()) export_column(pieces[done++], to);
                  }},
                 out);
}

}  // namespace frazil

#include "frazil/io/stored_types.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/column/uuid.h"

namespace frazil {
namespace {

// Just enough of FlatBuffers to find the integer types in Arrow's File, Message and Schema.fbs.
class SchemaMessage {
 public:
  struct Integer {
    size_t leaf;
    size_t width_position;
    int32_t width;
    bool is_signed;
  };

  SchemaMessage(std::string_view bytes, SchemaIn place) : bytes_(bytes) {
    // A message follows its length, and in all but old files a marker before that.
    const size_t schema =
        place == SchemaIn::Footer
            ? member(follow(0), kFooterSchema)
            : member(follow(read<uint32_t>(0) == UINT32_MAX ? 8 : 4), kMessageHeader);
    add_fields(member(follow(schema), kSchemaFields), 0);
  }

  const std::vector<Integer>& integers() const { return integers_; }

 private:
  // The numbers of tables' members, and of a union's alternative.
  static constexpr size_t kFooterSchema = 1;
  static constexpr size_t kMessageHeader = 2;
  static constexpr size_t kSchemaFields = 1;
  static constexpr size_t kFieldTypeTag = 2;
  static constexpr size_t kFieldType = 3;
  static constexpr size_t kFieldChildren = 5;
  static constexpr size_t kIntWidth = 0;
  static constexpr size_t kIntIsSigned = 1;
  static constexpr uint8_t kIntTag = 2;

  [[noreturn]] static void fail_malformed() { fail<ComputeError>("its Arrow schema is malformed"); }

  template <typename T>
  T read(size_t position) const {
    if (position > bytes_.size() || bytes_.size() - position < sizeof(T)) fail_malformed();
    return load<T>(bytes_.data() + position);
  }

  size_t follow(size_t position) const { return position + read<uint32_t>(position); }

  // Zero for a member that is left out.
  size_t member(size_t table, size_t number) const {
    const size_t directory = table - read<int32_t>(table);
    const size_t entry = 4 + 2 * number;
    const size_t offset = entry < read<uint16_t>(directory) ? read<uint16_t>(directory + entry) : 0;
    return offset == 0 ? 0 : table + offset;
  }

  uint8_t byte_member(size_t table, size_t number) const {
    const size_t position = member(table, number);
    return position == 0 ? 0 : read<uint8_t>(position);
  }

  // Returns how many fields the list has.
  size_t add_fields(size_t list_member, int depth) {
    if (list_member == 0) return 0;
    const size_t list = follow(list_member);
    const auto count = read<uint32_t>(list);
    // Lists that share their fields could otherwise spell a tree of any size.
    fields_ += count;
    if (depth > kMaxTypeDepth || fields_ > bytes_.size()) fail_malformed();
    for (size_t i = 1; i <= count; ++i) {
      const size_t field = follow(list + 4 * i);
      if (add_fields(member(field, kFieldChildren), depth + 1) > 0) continue;
      if (byte_member(field, kFieldTypeTag) == kIntTag) {
        const size_t type = follow(member(field, kFieldType));
        const size_t width = member(type, kIntWidth);
        integers_.push_back(
            {leaves_, width, read<int32_t>(width), byte_member(type, kIntIsSigned) != 0});
      }
      ++leaves_;
    }
    return count;
  }

  std::string_view bytes_;
  size_t fields_ = 0;
  size_t leaves_ = 0;
  std::vector<Integer> integers_;
};

const DataType& placeholder_struct() {
  static const DataType type = Struct({{"__no_fields__", Null}});
  return type;
}

bool is_empty_struct(const DataType& type) {
  return type.id() == TypeId::Struct && type.fields().empty();
}

}  // namespace

DataType with_placeholder_fields(const DataType& type) {
  return map_leaf_types(type, Null, [](const DataType& leaf, const DataType&) {
    return is_empty_struct(leaf) ? placeholder_struct() : leaf;
  });
}

DataType without_placeholder_fields(const DataType& type) {
  return map_leaf_types(type, Null, [](const DataType& leaf, const DataType&) {
    return leaf == placeholder_struct() ? Struct({}) : leaf;
  });
}

DataType map_leaf_types(const DataType& type, const DataType& other,
                        const std::function<DataType(const DataType&, const DataType&)>& convert) {
  if (!type.is_nested() || is_uuid(type) || is_empty_struct(type) || type == placeholder_struct())
    return convert(type, other);
  if (const ExtensionLabel* label = extension_label(type)) {
    const DataType storage = map_leaf_types(storage_type(type), storage_type(other), convert);
    return storage == storage_type(type) ? type : Extension(label->name, storage, label->metadata);
  }
  if (type.id() == TypeId::Struct) {
    const auto others = other.id() == TypeId::Struct ? other.fields() : std::span<const Field>();
    std::vector<Field> fields;
    for (const Field& field : type.fields()) {
      const bool is_in_place =
          fields.size() < others.size() && others[fields.size()].name == field.name;
      const auto same = is_in_place ? others.begin() + std::ssize(fields)
                                    : std::ranges::find(others, field.name, &Field::name);
      fields.push_back(
          {field.name,
           map_leaf_types(field.type, same != others.end() ? same->type : Null, convert)});
    }
    return Struct(std::move(fields));
  }
  const bool has_inner = other.is_nested() && other.id() != TypeId::Struct;
  const DataType inner = map_leaf_types(type.inner(), has_inner ? other.inner() : Null, convert);
  if (type.id() == TypeId::Map) return Map(inner.fields()[0].type, inner.fields()[1].type);
  return type.id() == TypeId::List ? List(inner) : Array(inner, type.array_size());
}

DataType with_uuids(const DataType& type, const std::vector<bool>& is_uuid) {
  if (std::ranges::count(is_uuid, true) == 0) return type;
  size_t next = 0;
  return map_leaf_types(type, Null, [&](const DataType& leaf, const DataType&) {
    const size_t number = next++;
    return leaf == Binary && number < is_uuid.size() && is_uuid[number] ? uuid_type() : leaf;
  });
}

Column map_leaves(const Column& column, const std::function<Column(const Column&)>& convert) {
  const DataType& type = column.type();
  if (!type.is_nested()) return convert(column);
  if (const ExtensionLabel* label = extension_label(type)) {
    const Column storage = map_leaves(storage_of(column), convert);
    return to_extension(storage, Extension(label->name, storage.type(), label->metadata));
  }
  if (type.id() == TypeId::Struct) {
    std::vector<Column> children;
    std::vector<Field> fields;
    for (const Field& field : type.fields()) {
      children.push_back(map_leaves(column.fields()[children.size()], convert));
      fields.push_back({field.name, children.back().type()});
    }
    return Column::of_structs(Struct(std::move(fields)), column.size(), std::move(children),
                              column.validity());
  }
  const Column own = trim_elements(column);
  const Column elements = map_leaves(own.elements(), convert);
  const DataType& inner = elements.type();
  if (type.id() == TypeId::Array) {
    return Column::of_arrays(Array(inner, type.array_size()), column.size(), elements,
                             column.validity());
  }

  return Column::of_lists(
      type.id() == TypeId::List ? List(inner) : Map(inner.fields()[0].type, inner.fields()[1].type),
      own.buffer(), elements, column.validity());
}

void for_each_leaf(ArrowSchema& schema, const std::function<void(ArrowSchema&)>& visit) {
  if (schema.n_children == 0) visit(schema);
  for (ArrowSchema* child : std::span(schema.children, schema.n_children)) {
    for_each_leaf(*child, visit);
  }
}

std::vector<WideInteger> narrow_integers(std::string& bytes, SchemaIn place) {
  const SchemaMessage parsed(bytes, place);
  std::vector<WideInteger> found;
  for (const auto& integer : parsed.integers()) {
    if (integer.width != 128) continue;
    store(bytes.data() + integer.width_position, int32_t{64});
    found.push_back({integer.leaf, integer.is_signed});
  }
  return found;
}

void widen_integers(std::string& bytes, SchemaIn place, std::span<const size_t> leaves) {
  const SchemaMessage parsed(bytes, place);
  for (const auto& integer : parsed.integers()) {
    if (std::ranges::binary_search(leaves, integer.leaf)) {
      store(bytes.data() + integer.width_position, int32_t{128});
    }
  }
}

}  // namespace frazil

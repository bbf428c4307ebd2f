#include "frazil/io/stored_types.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/column/uuid.h"
#include "frazil/io/flat_buffer.h"

namespace frazil {
namespace {

// Walks the fields of a schema in Arrow's Schema.fbs.
class SchemaMessage {
 public:
  struct Integer {
    size_t leaf;
    size_t width_position;
    int32_t width;
    bool is_signed;
  };

  SchemaMessage(std::string_view bytes, SchemaIn place) : most_fields_(bytes.size()) {
    // A message follows its length, and in all but old files a marker before that.
    const FlatTable schema =
        place == SchemaIn::Footer
            ? FlatTable(bytes).table(kFooterSchema)
            : FlatTable(bytes, bytes.starts_with("\xFF\xFF\xFF\xFF") ? 8 : 4).table(kMessageHeader);
    add_fields(schema, kSchemaFields, 0);
  }

  const std::vector<Integer>& integers() const { return integers_; }
  const SchemaOutline& outline() const { return outline_; }

 private:
  // The numbers of tables' members, and of a union's alternative.
  static constexpr size_t kFooterSchema = 1;
  static constexpr size_t kMessageHeader = 2;
  static constexpr size_t kSchemaFields = 1;
  static constexpr size_t kFieldTypeTag = 2;
  static constexpr size_t kFieldType = 3;
  static constexpr size_t kFieldDictionary = 4;
  static constexpr size_t kFieldChildren = 5;
  static constexpr size_t kDictionaryId = 0;
  static constexpr size_t kIntWidth = 0;
  static constexpr size_t kIntIsSigned = 1;
  static constexpr uint8_t kIntTag = 2;

  // Returns how many fields the list has.
  size_t add_fields(const FlatTable& parent, size_t member, int depth) {
    const FlatTable::Items fields = parent.items(member, sizeof(uint32_t));
    // Lists that share their fields could otherwise spell a tree of any size.
    fields_ += fields.count;
    FlatTable::require(depth <= kMaxTypeDepth && fields_ <= most_fields_);
    for (size_t i = 0; i < fields.count; ++i) {
      const FlatTable field = parent.table_at(fields, i);
      if (field.has(kFieldDictionary)) {
        outline_.dictionary_ids.push_back(
            field.table(kFieldDictionary).number<int64_t>(kDictionaryId));
      }
      if (add_fields(field, kFieldChildren, depth + 1) > 0) continue;
      if (field.number<uint8_t>(kFieldTypeTag) == kIntTag) {
        const FlatTable type = field.table(kFieldType);
        integers_.push_back({outline_.leaves, type.position_of(kIntWidth),
                             type.number<int32_t>(kIntWidth),
                             type.number<uint8_t>(kIntIsSigned) != 0});
      }
      ++outline_.leaves;
    }
    return fields.count;
  }

  size_t most_fields_;
  size_t fields_ = 0;
  SchemaOutline outline_;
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

SchemaOutline outline_schema(std::string_view bytes, SchemaIn place) {
  return SchemaMessage(bytes, place).outline();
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

#include "frazil/column/data_type.h"

#include <algorithm>
#include <ostream>
#include <unordered_set>

#include "frazil/base/check.h"
#include "frazil/base/hash.h"
#include "frazil/column/categories.h"
#include "frazil/column/extension.h"
#include "frazil/column/objects.h"

namespace frazil {

struct DataType::Details {
  std::string time_zone;
  std::shared_ptr<Categories> categories;
  std::vector<Field> fields;  // A List, Array or Map has one, without a name.
  size_t array_size = 0;
  std::optional<ExtensionLabel> extension;
  int depth = 0;
};

struct DataTypeFactory {
  using Details = DataType::Details;

  static DataType with_details(TypeId id, Details details) {
    for (const Field& field : details.fields) {
      const auto& inner = field.type.details_;
      details.depth = std::max(details.depth, 1 + (inner ? inner->depth : 0));
    }
    if (details.depth > kMaxTypeDepth) {
      fail<InvalidOperationError>("types can be nested at most {} deep", kMaxTypeDepth);
    }
    DataType type(id);
    type.details_ = std::make_shared<const Details>(std::move(details));
    return type;
  }

  static DataType temporal(TypeId id, TimeUnit unit, std::string zone) {
    DataType type = zone.empty() ? DataType(id) : with_details(id, {.time_zone = std::move(zone)});
    type.unit_ = unit;
    return type;
  }

  static const ExtensionLabel* extension(const DataType& type) {
    return type.details_ && type.details_->extension ? &*type.details_->extension : nullptr;
  }

  static DataType decimal(int precision, int scale) {
    DataType type(TypeId::Decimal);
    type.precision_ = static_cast<uint8_t>(precision);
    type.scale_ = static_cast<uint8_t>(scale);
    return type;
  }
};

namespace {

struct TypeTraits {
  const char* name;
  const char* short_name;
  Storage storage;
  uint8_t width;
};

// In the order of TypeId.
constexpr TypeTraits kTraits[] = {
    {"Null", "null", Storage::Null, 0},
    {"Boolean", "bool", Storage::Bit, 0},
    {"Int8", "i8", Storage::Int8, 1},
    {"Int16", "i16", Storage::Int16, 2},
    {"Int32", "i32", Storage::Int32, 4},
    {"Int64", "i64", Storage::Int64, 8},
    {"Int128", "i128", Storage::Int128, 16},
    {"UInt8", "u8", Storage::UInt8, 1},
    {"UInt16", "u16", Storage::UInt16, 2},
    {"UInt32", "u32", Storage::UInt32, 4},
    {"UInt64", "u64", Storage::UInt64, 8},
    {"UInt128", "u128", Storage::UInt128, 16},
    {"Float16", "f16", Storage::Float16, 2},
    {"Float32", "f32", Storage::Float32, 4},
    {"Float64", "f64", Storage::Float64, 8},
    {"Decimal", "decimal", Storage::Int128, 16},
    {"String", "str", Storage::View, 16},
    {"Binary", "binary", Storage::View, 16},
    {"Date", "date", Storage::Int32, 4},
    {"Time", "time", Storage::Int64, 8},
    {"Datetime", "datetime", Storage::Int64, 8},
    {"Duration", "duration", Storage::Int64, 8},
    {"Categorical", "cat", Storage::UInt32, 4},
    {"Enum", "enum", Storage::UInt32, 4},
    {"List", "list", Storage::List, 0},
    {"Array", "array", Storage::Array, 0},
    {"Struct", "struct", Storage::Struct, 0},
    {"Map", "map", Storage::List, 0},
};

const TypeTraits& traits(TypeId id) { return kTraits[static_cast<size_t>(id)]; }

const char* unit_name(TimeUnit unit, const char* microseconds) {
  if (unit == TimeUnit::Microseconds) return microseconds;
  return unit == TimeUnit::Milliseconds ? "ms" : "ns";
}

// Nested arrays print as one array with a shape: "2, 3".
std::pair<const DataType*, std::string> leaf_and_shape(const DataType& array) {
  const DataType* leaf = &array;
  std::string shape;
  for (; leaf->id() == TypeId::Array; leaf = &leaf->inner()) {
    shape += fmt::format("{}{}", shape.empty() ? "" : ", ", leaf->array_size());
  }
  return {leaf, shape};
}

}  // namespace

int64_t units_per_second(TimeUnit unit) {
  if (unit == TimeUnit::Microseconds) return 1'000'000;
  return unit == TimeUnit::Milliseconds ? 1'000 : 1'000'000'000;
}

Storage DataType::storage() const { return traits(id_).storage; }
size_t DataType::width() const { return traits(id_).width; }

DataType DataType::physical() const {
  switch (storage()) {
    case Storage::View: return *this;
    case Storage::List: return List(inner().physical());
    case Storage::Array: return Array(inner().physical(), array_size());
    case Storage::Struct: {
      std::vector<Field> plain;
      for (const Field& field : fields()) plain.push_back({field.name, field.type.physical()});
      return Struct(std::move(plain));
    }
    default:
      static_assert(static_cast<int>(Storage::Float64) == static_cast<int>(TypeId::Float64));
      return DataType(static_cast<TypeId>(storage()));
  }
}

const std::string& DataType::time_zone() const {
  static const std::string none;
  return details_ ? details_->time_zone : none;
}

const std::shared_ptr<Categories>& DataType::categories() const {
  FRAZIL_CHECK(has_categories());
  return details_->categories;
}

const DataType& DataType::inner() const {
  FRAZIL_CHECK(is_nested() && id_ != TypeId::Struct);
  return details_->fields[0].type;
}

size_t DataType::array_size() const { return details_ ? details_->array_size : 0; }

std::span<const Field> DataType::fields() const {
  FRAZIL_CHECK(id_ == TypeId::Struct);
  return details_->fields;
}

bool DataType::same_details(const DataType& other) const {
  if (!details_ || !other.details_) return false;
  if (has_categories()) return categories()->same_codes_as(*other.categories());
  return details_->time_zone == other.details_->time_zone &&
         details_->array_size == other.details_->array_size &&
         details_->fields == other.details_->fields &&
         details_->extension == other.details_->extension;
}

size_t DataType::hash() const {
  uint64_t hash = hash_combine(static_cast<uint64_t>(id_), static_cast<uint64_t>(unit_));
  if (!details_) return hash_combine(hash, scale_);
  for (const Field& field : details_->fields) hash = hash_combine(hash, field.type.hash());
  return hash;
}

std::string DataType::to_string() const {
  if (is_object(*this)) return "Object";
  if (const ExtensionLabel* label = extension_label(*this)) {
    return fmt::format("Extension('{}', {}{})", label->name, storage_type(*this).to_string(),
                       label->metadata ? ", '" + *label->metadata + "'" : "");
  }
  std::string items;
  switch (id_) {
    case TypeId::Decimal: return fmt::format("Decimal(precision={}, scale={})", precision_, scale_);
    case TypeId::Datetime:
      return fmt::format("Datetime(time_unit='{}', time_zone={})", unit_name(unit_, "us"),
                         time_zone().empty() ? "None" : "'" + time_zone() + "'");
    case TypeId::Duration: return fmt::format("Duration(time_unit='{}')", unit_name(unit_, "us"));
    case TypeId::Enum: {
      const Column labels = categories()->labels();
      for (size_t i = 0; i < labels.size(); ++i) {
        items += fmt::format("{}'{}'", i > 0 ? ", " : "", labels.string_at(i));
      }
      return fmt::format("Enum(categories=[{}])", items);
    }
    case TypeId::List: return fmt::format("List({})", inner().to_string());
    case TypeId::Array: {
      const auto [leaf, shape] = leaf_and_shape(*this);
      return fmt::format("Array({}, shape=({}{}))", leaf->to_string(), shape,
                         leaf == &inner() ? "," : "");
    }
    case TypeId::Struct:
      for (const Field& field : fields()) {
        items += fmt::format("{}'{}': {}", items.empty() ? "" : ", ", field.name,
                             field.type.to_string());
      }
      return fmt::format("Struct({{{}}})", items);
    case TypeId::Map:
      return fmt::format("Map({}, {})", inner().fields()[0].type.to_string(),
                         inner().fields()[1].type.to_string());
    default: return traits(id_).name;
  }
}

std::string DataType::short_name() const {
  if (is_object(*this)) return "object";
  if (const ExtensionLabel* label = extension_label(*this)) return "ext[" + label->name + "]";
  switch (id_) {
    case TypeId::Decimal: return fmt::format("decimal[{},{}]", precision_, scale_);
    case TypeId::Datetime:
    case TypeId::Duration:
      return fmt::format("{}[{}{}{}]", traits(id_).short_name, unit_name(unit_, "μs"),
                         time_zone().empty() ? "" : ", ", time_zone());
    case TypeId::List: return fmt::format("list[{}]", inner().short_name());
    case TypeId::Array: {
      const auto [leaf, shape] = leaf_and_shape(*this);
      return fmt::format("array[{}, {}]", leaf->short_name(),
                         leaf == &inner() ? shape : "(" + shape + ")");
    }
    case TypeId::Struct: return fmt::format("struct[{}]", fields().size());
    case TypeId::Map:
      return fmt::format("map[{}, {}]", inner().fields()[0].type.short_name(),
                         inner().fields()[1].type.short_name());
    default: return traits(id_).short_name;
  }
}

// NOLINTBEGIN(readability-identifier-naming)
DataType Decimal(int precision, int scale) {
  if (precision < 1 || precision > kMaxDecimalPrecision || scale < 0 || scale > precision) {
    fail<InvalidOperationError>(
        "a Decimal needs a precision from 1 to {} and a scale from 0 to that, not ({}, {})",
        kMaxDecimalPrecision, precision, scale);
  }
  return DataTypeFactory::decimal(precision, scale);
}

DataType Datetime(TimeUnit unit, std::string time_zone) {
  return DataTypeFactory::temporal(TypeId::Datetime, unit, std::move(time_zone));
}

DataType Duration(TimeUnit unit) { return DataTypeFactory::temporal(TypeId::Duration, unit, {}); }

DataType Categorical() { return Categorical(Categories::named("")); }

DataType Categorical(std::shared_ptr<Categories> categories) {
  return DataTypeFactory::with_details(TypeId::Categorical, {.categories = std::move(categories)});
}

DataType Enum(const std::vector<std::string>& labels) {
  return DataTypeFactory::with_details(TypeId::Enum, {.categories = Categories::frozen(labels)});
}

DataType List(DataType inner) {
  return DataTypeFactory::with_details(TypeId::List, {.fields = {{"", std::move(inner)}}});
}

DataType Array(DataType inner, size_t size) {
  return DataTypeFactory::with_details(TypeId::Array,
                                       {.fields = {{"", std::move(inner)}}, .array_size = size});
}

DataType Struct(std::vector<Field> fields) {
  std::unordered_set<std::string_view> names;
  for (const Field& field : fields) {
    if (!names.insert(field.name).second) {
      fail<DuplicateError>("a struct has more than one field named '{}'", field.name);
    }
  }
  return DataTypeFactory::with_details(TypeId::Struct, {.fields = std::move(fields)});
}

DataType Map(DataType key, DataType value) {
  DataType entry = Struct({{"key", std::move(key)}, {"value", std::move(value)}});
  return DataTypeFactory::with_details(TypeId::Map, {.fields = {{"", std::move(entry)}}});
}
DataType Extension(std::string name, DataType storage, std::optional<std::string> metadata) {
  if (is_extension(storage)) {
    fail<InvalidOperationError>("{} cannot be the storage of an extension type",
                                storage.to_string());
  }
  return DataTypeFactory::with_details(
      TypeId::Struct, {.fields = {{"storage", std::move(storage)}},
                       .extension = ExtensionLabel{std::move(name), std::move(metadata)}});
}
// NOLINTEND(readability-identifier-naming)

const ExtensionLabel* extension_label(const DataType& type) {
  return DataTypeFactory::extension(type);
}

std::ostream& operator<<(std::ostream& stream, const DataType& type) {
  return stream << type.to_string();
}

}  // namespace frazil

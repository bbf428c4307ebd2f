// Logical types. Each is a label on one physical Storage, and kernels dispatch on the storage.
// A DataType is a cheap, immutable value.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "frazil/base/export.h"

namespace frazil {

class Categories;
struct Field;

// clang-format off
enum class TypeId : uint8_t {
  Null, Boolean,
  Int8, Int16, Int32, Int64, Int128, UInt8, UInt16, UInt32, UInt64, UInt128,
  Float16, Float32, Float64,
  Decimal,      // Int128: the value times 10^scale
  String, Binary,
  Date,         // Int32: days since 1970
  Time,         // Int64: nanoseconds since midnight
  Datetime,     // Int64: units since 1970, in UTC if it has a zone
  Duration,     // Int64: units
  Categorical, Enum,  // UInt32: a code in the type's Categories
  List, Array, Struct,
  Map,          // a List of Struct{key, value}
};

enum class Storage : uint8_t {
  Null, Bit,
  Int8, Int16, Int32, Int64, Int128, UInt8, UInt16, UInt32, UInt64, UInt128,
  Float16, Float32, Float64,
  View, List, Array, Struct,
};
// clang-format on

enum class TimeUnit : uint8_t { Milliseconds, Microseconds, Nanoseconds };

FRAZIL_EXPORT int64_t units_per_second(TimeUnit unit);

// Types are walked recursively, so their depth is limited.
inline constexpr int kMaxTypeDepth = 128;
inline constexpr int kMaxDecimalPrecision = 38;

class FRAZIL_EXPORT DataType {
 public:
  constexpr DataType() = default;
  // For types without parameters; the functions below make the others.
  constexpr explicit DataType(TypeId id) : id_(id) {}

  TypeId id() const { return id_; }
  Storage storage() const;
  // Bytes for each value; zero unless the storage is a number or a View.
  size_t width() const;
  // The type without its label: Int32 for Date, List(Int32) for List(Date).
  DataType physical() const;

  bool is_null() const { return id_ == TypeId::Null; }
  bool is_signed_integer() const { return id_ >= TypeId::Int8 && id_ <= TypeId::Int128; }
  bool is_unsigned_integer() const { return id_ >= TypeId::UInt8 && id_ <= TypeId::UInt128; }
  bool is_integer() const { return id_ >= TypeId::Int8 && id_ <= TypeId::UInt128; }
  bool is_float() const { return id_ >= TypeId::Float16 && id_ <= TypeId::Float64; }
  bool is_decimal() const { return id_ == TypeId::Decimal; }
  bool is_numeric() const { return id_ >= TypeId::Int8 && id_ <= TypeId::Decimal; }
  bool is_temporal() const { return id_ >= TypeId::Date && id_ <= TypeId::Duration; }
  bool has_categories() const { return id_ == TypeId::Categorical || id_ == TypeId::Enum; }
  bool is_nested() const { return id_ >= TypeId::List; }

  int precision() const { return precision_; }
  int scale() const { return scale_; }
  TimeUnit time_unit() const { return unit_; }
  const std::string& time_zone() const;  // Empty for none.
  const std::shared_ptr<Categories>& categories() const;
  const DataType& inner() const;  // The elements of a List or Array; the entries of a Map.
  size_t array_size() const;
  std::span<const Field> fields() const;

  std::string to_string() const;   // As Python prints it: "List(Int64)".
  std::string short_name() const;  // As a table's header shows it: "list[i64]".
  size_t hash() const;

  bool operator==(const DataType& other) const {
    return id_ == other.id_ && unit_ == other.unit_ && precision_ == other.precision_ &&
           scale_ == other.scale_ && (details_ == other.details_ || same_details(other));
  }

 private:
  friend struct DataTypeFactory;
  struct Details;

  bool same_details(const DataType& other) const;

  TypeId id_ = TypeId::Null;
  TimeUnit unit_ = TimeUnit::Microseconds;
  uint8_t precision_ = 0;
  uint8_t scale_ = 0;
  std::shared_ptr<const Details> details_;
};

struct Field {
  std::string name;
  DataType type;

  bool operator==(const Field&) const = default;
};

// These carry Python's names.
// NOLINTBEGIN(readability-identifier-naming)
inline constinit const DataType Null{TypeId::Null}, Boolean{TypeId::Boolean};
inline constinit const DataType Int8{TypeId::Int8}, Int16{TypeId::Int16}, Int32{TypeId::Int32},
    Int64{TypeId::Int64}, Int128{TypeId::Int128};
inline constinit const DataType UInt8{TypeId::UInt8}, UInt16{TypeId::UInt16},
    UInt32{TypeId::UInt32}, UInt64{TypeId::UInt64}, UInt128{TypeId::UInt128};
inline constinit const DataType Float16{TypeId::Float16}, Float32{TypeId::Float32},
    Float64{TypeId::Float64};
inline constinit const DataType String{TypeId::String}, Binary{TypeId::Binary};
inline constinit const DataType Date{TypeId::Date}, Time{TypeId::Time};

FRAZIL_EXPORT DataType Decimal(int precision, int scale);
FRAZIL_EXPORT DataType Datetime(TimeUnit unit = TimeUnit::Microseconds, std::string time_zone = {});
FRAZIL_EXPORT DataType Duration(TimeUnit unit = TimeUnit::Microseconds);
FRAZIL_EXPORT DataType Categorical();  // On the process's default categories.
FRAZIL_EXPORT DataType Categorical(std::shared_ptr<Categories> categories);
FRAZIL_EXPORT DataType Enum(const std::vector<std::string>& labels);
FRAZIL_EXPORT DataType List(DataType inner);
FRAZIL_EXPORT DataType Array(DataType inner, size_t size);
FRAZIL_EXPORT DataType Struct(std::vector<Field> fields);
FRAZIL_EXPORT DataType Map(DataType key, DataType value);
// NOLINTEND(readability-identifier-naming)

FRAZIL_EXPORT std::ostream& operator<<(std::ostream& stream, const DataType& type);

}  // namespace frazil

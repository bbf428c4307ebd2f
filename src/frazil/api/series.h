// One named column. Immutable and cheap to copy.
#pragma once

#include <iosfwd>

#include "frazil/base/export.h"
#include "frazil/column/builder.h"
#include "frazil/column/table.h"
#include "frazil/syntax/expr_node.h"

namespace frazil {

class DataFrame;

// How close two floats must be to count as the same: within either bound.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

struct EqualsOptions {
  bool check_dtypes = false;
  bool check_names = false;
  bool null_equal = true;
};

class [[nodiscard]] FRAZIL_EXPORT Series {
 public:
  Series(std::string name, PiecedColumn values)
      : name_(std::move(name)), values_(std::move(values)) {}
  Series(std::string name, const Column& values) : Series(std::move(name), PiecedColumn(values)) {}
  // `Series("a", {1, std::nullopt}, Int64)`. Without `dtype`, the values' supertype.
  Series(std::string name, std::initializer_list<Scalar> values,
         const std::optional<DataType>& dtype = {});
  // From numbers, Booleans or strings, or optionals of these.
  template <typename T>
  Series(std::string name, const std::vector<T>& values)
      : Series(std::move(name), column_of(values)) {}

  const std::string& name() const { return name_; }
  const DataType& dtype() const { return values_.type(); }
  const PiecedColumn& values() const { return values_; }
  size_t len() const { return values_.size(); }
  bool is_empty() const { return len() == 0; }
  size_t null_count() const { return values_.null_count(); }
  size_t estimated_size() const;

  // Negative from the end. Throws OutOfBoundsError.
  Scalar item(int64_t index) const;
  Scalar operator[](int64_t index) const { return item(index); }
  // The values as a number type, bool or std::string, to which they are cast strictly.
  template <typename T>
  std::vector<std::optional<T>> to_vector() const;
  DataFrame to_frame() const;
  DataFrame unnest() const;  // The fields of a Struct.

  Series alias(std::string name) const { return {std::move(name), values_}; }
  Series slice(int64_t offset, std::optional<size_t> length = {}) const;
  Series head(size_t count = 10) const { return slice(0, count); }
  Series tail(size_t count = 10) const;
  Series gather(const Series& indices) const;
  // With `values`, one for each index or one for all, in those rows.
  Series scatter(const Series& indices, const Series& values) const;
  Series append(const Series& other) const;
  Series rechunk() const { return {name_, values_.contiguous()}; }
  Series cast(const DataType& dtype, bool strict = true) const;
  Series shrink_dtype() const;  // To the narrowest type of its kind that holds the values.
  Series filter(const Series& mask) const;
  Series sort(bool descending = false, bool nulls_last = false) const;
  Series unique(bool maintain_order = false) const;

  // Applies any expression function, by name, to this series and then `others`.
  Series call(const std::string& function, std::span<const ExprPtr> others = {},
              const Options& options = {}) const;
  ExprPtr to_literal() const;

  Scalar sum() const { return call("sum")[0]; }
  Scalar mean() const { return call("mean")[0]; }
  Scalar median() const { return call("median")[0]; }
  Scalar min() const { return call("min")[0]; }
  Scalar max() const { return call("max")[0]; }
  size_t count() const { return len() - null_count(); }
  size_t n_unique() const { return static_cast<size_t>(call("n_unique")[0].as_int()); }

  bool equals(const Series& other, const EqualsOptions& options = {}) const;
  // The first row at which two series of one length differ; null equals null, and NaN equals NaN.
  // Values of different types are compared in their supertype.
  std::optional<size_t> first_difference(const Series& other, Tolerance tolerance = {}) const;

  std::string to_string() const;

 private:
  template <typename T>
  struct Plain {
    using Type = T;
  };
  template <typename T>
  struct Plain<std::optional<T>> {
    using Type = T;
  };

  template <typename T>
  static DataType dtype_of() {
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      return String;
    } else {
      return type_of<T>();
    }
  }

  template <typename T>
  static Column column_of(const std::vector<T>& values);

  std::string name_;
  PiecedColumn values_;
};

FRAZIL_EXPORT std::ostream& operator<<(std::ostream& stream, const Series& series);
FRAZIL_EXPORT std::ostream& operator<<(std::ostream& stream, const Scalar& value);

template <typename T>
Column Series::column_of(const std::vector<T>& values) {
  using Value = typename Plain<T>::Type;
  ColumnBuilder builder(dtype_of<Value>(), values.size());
  const auto append = [&](const Value& value) {
    if constexpr (std::is_same_v<Value, bool>) {
      builder.append_bool(value);
    } else if constexpr (Number<Value>) {
      builder.append_value(value);
    } else {
      builder.append_string(value);
    }
  };
  for (const T& value : values) {
    if constexpr (std::is_same_v<T, Value>) {
      append(value);
    } else if (value) {
      append(*value);
    } else {
      builder.append_nulls();
    }
  }
  return builder.finish();
}

template <typename T>
std::vector<std::optional<T>> Series::to_vector() const {
  const Series converted = cast(dtype_of<T>());
  std::vector<std::optional<T>> result;
  result.reserve(len());
  for (const Column& piece : converted.values().pieces()) {
    for (size_t row = 0; row < piece.size(); ++row) {
      if (!piece.is_valid(row)) {
        result.emplace_back();
      } else if constexpr (std::is_same_v<T, bool>) {
        result.emplace_back(piece.bits()[row]);
      } else if constexpr (Number<T>) {
        result.emplace_back(piece.values<T>()[row]);
      } else {
        result.emplace_back(std::string(piece.string_at(row)));
      }
    }
  }
  return result;
}

}  // namespace frazil

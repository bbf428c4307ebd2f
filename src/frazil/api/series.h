// One named column. Immutable and cheap to copy.
#pragma once

#include <iosfwd>

#include "frazil/api/cpp_values.h"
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
  // From any of the types in cpp_values.h.
  template <typename T>
  Series(std::string name, const std::vector<T>& values)
      : Series(std::move(name), cpp_values::column_of(values)) {}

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
  // The values as one of those types, to which they are cast strictly.
  template <typename T>
  std::vector<std::optional<T>> to_vector() const;
  // The stored values themselves, valid while any series or frame shares them. T is the type's
  // storage, such as int32_t for a Date. There must be no nulls, and for span() only one piece.
  template <Number T>
  std::span<const T> span() const;
  template <Number T>
  std::vector<std::span<const T>> spans() const;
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
  // Throws unless the values are stored as `storage`, and none is null.
  void check_viewable(const DataType& storage) const;

  std::string name_;
  PiecedColumn values_;
};

FRAZIL_EXPORT std::ostream& operator<<(std::ostream& stream, const Series& series);
FRAZIL_EXPORT std::ostream& operator<<(std::ostream& stream, const Scalar& value);

template <typename T>
std::vector<std::optional<T>> Series::to_vector() const {
  static_assert(!std::is_same_v<T, std::string_view>, "the views would outlive a cast's result");
  const Series converted = cast(cpp_values::dtype_to_load<T>(dtype()));
  std::vector<std::optional<T>> result;
  result.reserve(len());
  for (const Column& stored : converted.values().pieces()) {
    const Column piece = PiecedColumn(stored).contiguous();
    for (size_t row = 0; row < piece.size(); ++row)
      result.push_back(cpp_values::load<std::optional<T>>(piece, row));
  }
  return result;
}

template <Number T>
std::vector<std::span<const T>> Series::spans() const {
  check_viewable(type_of<T>());
  std::vector<std::span<const T>> views;
  for (const Column& piece : values_.pieces()) views.emplace_back(piece.values<T>(), piece.size());
  return views;
}

template <Number T>
std::span<const T> Series::span() const {
  const std::vector<std::span<const T>> views = spans<T>();
  if (views.size() <= 1) return views.empty() ? std::span<const T>() : views[0];
  throw InvalidOperationError(
      "column '" + name_ + "' is in several pieces; use `spans`, or keep the result of `rechunk`");
}

}  // namespace frazil

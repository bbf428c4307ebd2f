// Builds a flat column of any type, from single values or from other columns. Not thread-safe.
#pragma once

#include "frazil/base/export.h"
#include "frazil/column/column.h"

namespace frazil {

class FRAZIL_EXPORT ColumnBuilder {
 public:
  explicit ColumnBuilder(DataType type, size_t expected_rows = 0);

  const DataType& type() const { return type_; }
  size_t size() const { return size_; }

  // `T` is the type's storage: int32_t for Date, uint32_t for a category's code.
  template <typename T>
  void append_value(T value) {
    store(values_.extend(sizeof(T)), value);
    ++size_;
  }
  void append_bool(bool value) {
    bits_.push_back(value);
    ++size_;
  }
  void append_string(std::string_view text) { append_value(heaps_.add(text)); }
  void append_nulls(size_t count = 1);
  // `column` may have any form. A string heap is shared if the rows use most of it, and otherwise
  // the strings are copied, so that a few rows do not keep a large heap alive.
  void append_column(const Column& column);

  // For a nested value, append to the elements or to each field, then call close_nested().
  ColumnBuilder& elements() { return children_[0]; }
  ColumnBuilder& field(size_t index) { return children_[index]; }
  void close_nested();

  // Leaves the builder empty.
  Column finish();

 private:
  void append_fixed_width(const Column& column);
  void take_over_strings(std::span<View> views, const Column& source, const Bitmap& validity,
                         bool sparse);
  void append_nested(const Column& flat);

  DataType type_;
  size_t size_ = 0;
  BitmapBuilder validity_;  // Stops at the last null, so that valid rows cost nothing.
  BitmapBuilder bits_;
  Vector<uint8_t> values_;
  Vector<int64_t> offsets_;
  HeapWriter heaps_;
  std::vector<ColumnBuilder> children_;
};

}  // namespace frazil

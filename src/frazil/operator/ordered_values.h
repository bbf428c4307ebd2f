// Values of any flat type, in a few forms that loops can be written for and that compare as the
// values do.
#pragma once

#include "frazil/function/segments.h"

namespace frazil {

// Takes any form. The result is flat: Binary, or one of the types that widen() gives.
inline Column to_ordered(const Column& column) {
  const DataType& type = column.type();
  if (type.is_null()) return Column::nulls(Int64, column.size());
  const Column flat = flatten(column);
  return type.storage() == Storage::View || type.id() == TypeId::Categorical ? order_keys(flat)
                                                                             : widen(flat);
}

template <typename T>
class OrderedValues {
 public:
  // The column comes from to_ordered(), and must outlive this.
  explicit OrderedValues(const Column& column)
      : data_(column.buffer().data()), heaps_(column.heap_data()) {}

  T operator[](size_t row) const {
    if constexpr (std::is_same_v<T, std::string_view>) {
      return reinterpret_cast<const View*>(data_)[row].text(heaps_);
    } else {
      return reinterpret_cast<const T*>(data_)[row];
    }
  }

 private:
  const uint8_t* data_;
  const Buffer* heaps_;
};

// NaN is the greatest number.
template <typename T>
bool precedes(T left, T right) {
  if constexpr (std::is_floating_point_v<T>) return !(left >= right) && left == left;
  return left < right;
}

// Calls `visit` with a value of the type that OrderedValues takes for this column.
template <typename Visit>
void dispatch_ordered(const Column& ordered, const Visit& visit) {
  if (ordered.type().storage() == Storage::View) return visit(std::string_view());
  dispatch_wide(ordered, visit);
}

}  // namespace frazil

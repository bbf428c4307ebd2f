// A run of Python values on its way to becoming a column. All of it needs the GIL.
#pragma once

#include "binding/module.h"
#include "frazil/column/column.h"

namespace frazil::binding {

enum class Kind : uint8_t {
  None,
  Bool,
  Int,
  Float,
  Decimal,
  String,
  Bytes,
  Date,
  Datetime,
  Time,
  Duration,
  Sequence,
  Column,  // A Series or a NumPy array, which knows its type.
  Dict,
  Object,  // Anything else.
};

constexpr uint32_t bit_of(Kind kind) { return 1U << static_cast<unsigned>(kind); }
constexpr uint32_t kLists = bit_of(Kind::Sequence) | bit_of(Kind::Column);

// Without its module.
std::string class_name_of(nb::handle value);

// Holds a reference to each value, since reading one may run code that changes its container.
class PythonValues {
 public:
  PythonValues() = default;
  PythonValues(PythonValues&&) = default;
  PythonValues& operator=(PythonValues&&) = delete;
  ~PythonValues();

  // NumPy scalars, members of Python enums and records become plain values.
  void push_back(PyObject* value) {
    if (Py_TYPE(value) != last_type_) return push_other_type(value);
    push(value, last_kind_);
  }
  // Returns how many items there were.
  size_t extend(nb::handle iterable);
  void reserve(size_t count);

  size_t size() const { return values_.size(); }
  PyObject* operator[](size_t i) const { return values_[i]; }
  Kind kind(size_t i) const { return kinds_[i]; }
  bool is_list(size_t i) const { return (bit_of(kinds_[i]) & kLists) != 0; }
  // The bits of all kinds present, but for None.
  uint32_t kinds() const { return present_ & ~bit_of(Kind::None); }
  bool has_only(Kind kind) const { return present_ == bit_of(kind); }
  // The first value of any of these kinds; size() if there is none.
  size_t find(uint32_t kinds) const;
  // Set where the value is of one of these kinds.
  Bitmap validity(uint32_t kinds) const;
  // The values as they were given, for an Object column.
  nb::list originals() const;
  // The type of the first value, if that was a scalar of NumPy or pandas; else Null.
  const DataType& declared_type() const { return declared_type_; }

 private:
  void push(PyObject* value, Kind kind) {
    kinds_.push_back(kind);
    values_.push_back(value);
    Py_INCREF(value);
  }
  void push_other_type(PyObject* value);

  Vector<PyObject*> values_;
  Vector<Kind> kinds_;
  std::vector<std::pair<size_t, nb::object>> replaced_;
  uint32_t present_ = 0;
  PyTypeObject* last_type_ = nullptr;
  Kind last_kind_ = Kind::None;
  DataType declared_type_;
};

}  // namespace frazil::binding

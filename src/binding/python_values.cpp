#include "binding/python_values.h"

#include "binding/python_times.h"
#include "binding/types.h"
#include "frazil/base/check.h"

namespace frazil::binding {
namespace {

Imported dataclass_fields("dataclasses", "fields");
Imported decimal_class("decimal", "Decimal");
Imported enum_class("enum", "Enum");
Imported mapping_class("collections.abc", "Mapping");
Imported sequence_class("collections.abc", "Sequence");
Imported numpy_dtype("frazil.interop.numpy", "dtype_from_numpy");
Imported numpy_time("frazil.interop.numpy", "plain_time");

bool is_numpy(nb::handle value) {
  return nb::hasattr(value, "__array_interface__") && nb::hasattr(value, "dtype");
}

// NaT passes for a datetime of the year 1.
bool is_missing_in_pandas(PyObject* value) {
  const std::string name = class_name_of(value);
  return name == "NaTType" || name == "NAType";
}

std::optional<Kind> kind_of(PyObject* value) {
  if (value == Py_None) return Kind::None;
  if (PyBool_Check(value)) return Kind::Bool;
  if (PyLong_Check(value)) return Kind::Int;
  if (PyFloat_Check(value)) return Kind::Float;
  if (PyUnicode_Check(value)) return Kind::String;
  if (PyBytes_Check(value)) return Kind::Bytes;
  if (PyList_Check(value) || PyTuple_Check(value)) return Kind::Sequence;
  if (PyDict_Check(value)) return Kind::Dict;
  if (is_missing_in_pandas(value)) return Kind::None;
  if (const std::optional<TimeClass> found = time_class_of(value)) {
    constexpr std::array kKinds = {Kind::Datetime, Kind::Date, Kind::Time, Kind::Duration};
    return kKinds[static_cast<size_t>(*found)];
  }
  if (PyType_Check(value)) return Kind::Object;
  if (nb::hasattr(value, "_series")) return Kind::Column;
  if (is_numpy(value)) {
    return nb::hasattr(value, "__len__") ? std::optional(Kind::Column) : std::nullopt;
  }
  if (nb::isinstance(value, *decimal_class)) return Kind::Decimal;
  if (!PyByteArray_Check(value) && nb::isinstance(value, *sequence_class)) return Kind::Sequence;
  return std::nullopt;
}

// NumPy gives a bare count for a time that Python's classes cannot hold.
nb::object plain_numpy_value(nb::handle value) {
  nb::object item = value.attr("item")();
  if (!PyLong_Check(item.ptr())) return item;
  const std::string name = class_name_of(value);
  return name == "timedelta64" || name == "datetime64" ? (*numpy_time)(value) : item;
}

// The type of a pandas Timestamp or Timedelta, but for its zone; else Null.
DataType pandas_type(PyObject* value, Kind kind) {
  const nb::object name = nb::getattr(value, "unit", nb::none());
  if (!nb::isinstance<nb::str>(name)) return Null;
  const std::string_view text = nb::borrow<nb::str>(name).c_str();
  TimeUnit unit = text == "us" ? TimeUnit::Microseconds : TimeUnit::Milliseconds;
  if (text == "ns") unit = TimeUnit::Nanoseconds;
  return kind == Kind::Datetime ? Datetime(unit) : Duration(unit);
}

nb::object plain_value(nb::handle value) {
  if (is_numpy(value)) return plain_numpy_value(value);
  if (PyByteArray_Check(value.ptr())) return checked(PyBytes_FromObject(value.ptr()));
  if (nb::isinstance(value, *enum_class)) return value.attr("value");
  if (nb::isinstance(value, *mapping_class)) return nb::handle(&PyDict_Type)(value);
  if (nb::hasattr(value.type(), "as_py")) return value.attr("as_py")();  // A pyarrow scalar.
  if (nb::hasattr(value.type(), "__dataclass_fields__")) {
    nb::dict fields;
    for (const nb::handle field : (*dataclass_fields)(value)) {
      const nb::object name = field.attr("name");
      fields[name] = value.attr(name);
    }
    return nb::object(std::move(fields));
  }
  const nb::object names = nb::getattr(value.type(), "model_fields", nb::none());
  if (names.is_none()) return {};
  nb::dict fields;
  for (const nb::handle name : names) fields[name] = value.attr(name);
  return nb::object(std::move(fields));
}

}  // namespace

std::string class_name_of(nb::handle value) {
  return nb::borrow<nb::str>(checked(PyType_GetName(Py_TYPE(value.ptr())))).c_str();
}

PythonValues::~PythonValues() {
  for (PyObject* value : values_) Py_DECREF(value);
}

void PythonValues::push_other_type(PyObject* value) {
  std::optional<Kind> kind = kind_of(value);
  nb::object plain;
  if (kinds() == 0 && (kind == Kind::Datetime || kind == Kind::Duration)) {
    declared_type_ = pandas_type(value, *kind);
  }
  if (!kind) {
    if (kinds() == 0 && is_numpy(value)) {
      declared_type_ = to_wanted_type((*numpy_dtype)(nb::handle(value).attr("dtype")));
    }
    plain = plain_value(value);
    if (plain) kind = kind_of(plain.ptr());
    if (kind) {
      replaced_.emplace_back(size(), nb::borrow(value));
      value = plain.ptr();
    } else {
      kind = Kind::Object;
    }
  }
  push(value, *kind);

  last_type_ = Py_TYPE(value);
  last_kind_ = *kind;
  present_ |= bit_of(*kind);
}

size_t PythonValues::extend(nb::handle iterable) {
  const size_t before = size();
  PyObject* items = iterable.ptr();
  if (PyList_CheckExact(items) || PyTuple_CheckExact(items)) {
    const auto item_at = PyList_CheckExact(items) ? PyList_GetItem : PyTuple_GetItem;
    reserve(before + static_cast<size_t>(Py_SIZE(items)));
    for (Py_ssize_t i = 0; i < Py_SIZE(items); ++i) push_back(item_at(items, i));
  } else {
    for (const nb::handle item : iterable) push_back(item.ptr());
  }
  return size() - before;
}

nb::list PythonValues::originals() const {
  nb::list items;
  for (PyObject* value : values_) items.append(nb::handle(value));
  for (const auto& [position, value] : replaced_) items[position] = value;
  return items;
}

void PythonValues::reserve(size_t count) {
  values_.reserve(count);
  kinds_.reserve(count);
}

size_t PythonValues::find(uint32_t kinds) const {
  const auto is_wanted = [&](Kind kind) { return (bit_of(kind) & kinds) != 0; };
  return static_cast<size_t>(std::ranges::find_if(kinds_, is_wanted) - kinds_.begin());
}

Bitmap PythonValues::validity(uint32_t kinds) const {
  if ((present_ & ~kinds) == 0) return {};
  return Bitmap::from_test(size(), [&](size_t i) { return bit_of(kinds_[i]) & kinds; });
}

}  // namespace frazil::binding

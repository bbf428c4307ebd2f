#include "binding/syntax.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding/from_python.h"
#include "binding/option_kinds.h"
#include "binding/to_python.h"
#include "binding/types.h"
#include "frazil/api/series.h"
#include "frazil/base/check.h"
#include "frazil/column/objects.h"
#include "frazil/display/terminal_text.h"
#include "frazil/function/cast.h"
#include "frazil/syntax/selector.h"

namespace frazil::binding {
namespace {

Imported series_class("frazil.series", "Series");
Imported enum_class("enum", "Enum");
Imported describe_type("frazil._keywords", "describe_type");

Option to_option(nb::handle value, int depth) {
  PyObject* object = value.ptr();
  if (value.is_none()) return {};
  if (PyBool_Check(object)) return object == Py_True;
  if (PyFloat_Check(object)) return PyFloat_AsDouble(object);
  if (PyUnicode_Check(object)) return nb::cast<std::string>(value);
  if (nb::isinstance<Expr>(value)) return nb::cast<const Expr&>(value).node();
  if ((PyList_Check(object) || PyTuple_Check(object)) && depth < kMaxTypeDepth) {
    Option::List items;
    for (const nb::handle item : value) items.push_back(to_option(item, depth + 1));
    return items;
  }
  if (PyIndex_Check(object) != 0) {
    const int64_t number = PyLong_AsLongLong(object);
    if (number == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
    return number;
  }
  if (nb::isinstance(value, *series_class)) {
    return nb::cast<const Series&>(value.attr("_series")).values().contiguous();
  }
  // NumPy's Booleans and narrow floats derive from none of Python's types.
  if (!PyType_Check(object) && nb::hasattr(value, "__array_interface__") &&
      !nb::hasattr(value, "__len__")) {
    const nb::object plain = value.attr("item")();
    if (PyBool_Check(plain.ptr()) || PyFloat_Check(plain.ptr())) return to_option(plain, depth);
  }
  return to_data_type(value);
}

ExprPtr cast_to(ExprPtr expression, nb::handle dtype) {
  if (dtype.is_none()) return expression;
  return make_expr("cast", {std::move(expression)},
                   {{"dtype", to_data_type(dtype)}, {"strict", true}});
}

// A naive datetime with a zoned type means that time on the zone's clocks.
bool needs_zone(Kind kind, nb::handle value, const DataType& type) {
  return kind == Kind::Datetime && !type.time_zone().empty() &&
         nb::object(value.attr("tzinfo")).is_none();
}

}  // namespace

Options to_options(nb::handle options) {
  Options result;
  if (options.is_none()) return result;
  for (const auto [name, value] : nb::cast<nb::dict>(options)) {
    result.set(nb::cast<std::string>(name), to_option(value, 0));
  }
  return result;
}

std::vector<ExprPtr> to_nodes(nb::handle nodes) {
  std::vector<ExprPtr> result;
  for (const nb::handle node : nodes) result.push_back(nb::cast<const Expr&>(node).node());
  return result;
}

ExprPtr to_literal(nb::handle value, nb::handle dtype) {
  if (dtype.is_none() && PyFloat_CheckExact(value.ptr())) {
    return make_literal(PyFloat_AsDouble(value.ptr()), true);
  }
  if (int32_t small = 0; dtype.is_none() && PyLong_Check(value.ptr()) &&
                         !PyBool_Check(value.ptr()) && nb::try_cast(value, small)) {
    return make_literal(small, true);
  }
  PythonValues values;
  values.push_back(value.ptr());
  const Kind kind = values.kind(0);
  if (kind == Kind::Column) {
    if (nb::isinstance(value, *series_class)) {
      if (has_open_decimal(to_wanted_type(dtype))) {
        return to_literal((*series_class)(value, nb::arg("dtype") = dtype), nb::none());
      }
      return cast_to(nb::cast<const Series&>(value.attr("_series")).to_literal(), dtype);
    }
    return to_literal((*series_class)("literal", value), dtype);
  }
  const DataType wanted = to_wanted_type(dtype);
  if (values[0] != value.ptr() && !is_object(wanted) && nb::isinstance(value, *enum_class)) {
    return to_literal(value.attr("value"), dtype);
  }
  if (kind == Kind::Object && !is_object(wanted)) {
    raise_python(PyExc_TypeError,
                 fmt::format("cannot create expression literal for value of type {}\n\nHint: with "
                             "`lit(value, allow_object=True)`, it is kept as an Object.",
                             text_of((*describe_type)(value))));
  }
  if (kind == Kind::Date && !wanted.time_zone().empty()) {
    const nb::object datetime = nb::module_::import_("datetime").attr("datetime");
    return to_literal(datetime.attr("fromordinal")(value.attr("toordinal")()), dtype);
  }
  if (needs_zone(kind, value, wanted)) {
    const nb::object zone = python_zone(wanted.time_zone());
    return to_literal(value.attr("replace")(nb::arg("tzinfo") = zone), dtype);
  }
  if (kind == Kind::Datetime && !wanted.is_null()) {
    const nb::object zone = value.attr("tzinfo");
    if (wanted == Date) return to_literal(value.attr("date")(), dtype);
    const std::string own = zone.is_none() ? "" : text_of(zone);
    if (!wanted.time_zone().empty() && nb::hasattr(zone, "key") && own != wanted.time_zone()) {
      throw nb::type_error(
          fmt::format("time zone of dtype ('{}') differs from time zone of value ('{}')",
                      wanted.time_zone(), own)
              .c_str());
    }
  }
  // These are read straight into their type, which a cast could not always reach.
  const bool is_direct =
      kind == Kind::None || wanted.is_nested() || (kind == Kind::Decimal && wanted.is_decimal()) ||
      is_open_decimal(wanted) || (kind == Kind::Datetime && wanted.id() == TypeId::Datetime) ||
      (kind == Kind::Duration && wanted.id() == TypeId::Duration);
  if (is_direct) return make_literal(Scalar::at(column_from_values(values, dtype, {}), 0));
  Scalar scalar = Scalar::at(column_from_values(values, Null, {}), 0);
  // Mixed units meet in the coarser, and NumPy's days or seconds are no reason to lose any digits.
  // pandas' scalars are in microseconds too, unless they need more.
  if (const DataType type = scalar.type();
      (type.id() == TypeId::Duration || type.id() == TypeId::Datetime) &&
      (type.time_unit() == TimeUnit::Milliseconds || values[0] == value.ptr())) {
    const DataType usual = type.id() == TypeId::Duration
                               ? Duration()
                               : Datetime(TimeUnit::Microseconds, type.time_zone());
    scalar = convert_exactly(scalar, usual).value_or(scalar);
  }
  const bool is_bare_list =
      PyList_Check(value.ptr()) && (scalar.type() == List(Int64) || scalar.type() == List(Float64));
  const bool is_bare_integer = kind == Kind::Int && values.declared_type().is_null();
  return cast_to(make_literal(scalar, dtype.is_none() && (is_bare_list || is_bare_integer)), dtype);
}

void bind_syntax(nb::module_& module) {
  nb::class_<Expr>(module, "Node")
      .def("__str__",
           [](const Expr& self) {
             return escape_controls(to_string(self.node()), Newlines::KeepWithTabs);
           })
      .def_prop_ro("name", [](const Expr& self) { return self.node()->name; })
      .def("equals", [](const Expr& self, const Expr& other) {
        return same_expression(self.node(), other.node());
      });
  module.def(
      "call",
      [](std::string name, nb::handle arguments, nb::handle options) {
        Options given = to_function_options(options, name);
        return Expr(make_expr(std::move(name), to_nodes(arguments), std::move(given)));
      },
      nb::arg("name"), nb::arg("arguments"), nb::arg("options") = nb::none());
  module.def("columns",
             [](const std::vector<std::string>& names) { return Expr(make_columns(names)); });
  module.def("column", [](std::string name) { return Expr(make_column(std::move(name))); });
  module.def(
      "literal", [](nb::handle value, nb::handle dtype) { return Expr(to_literal(value, dtype)); },
      nb::arg("value").none(), nb::arg("dtype") = nb::none());
}

}  // namespace frazil::binding

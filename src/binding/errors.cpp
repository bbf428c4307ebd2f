// From C++ errors to Python's exceptions, and from Ctrl-C to a stopped query.

#include "binding/module.h"
#include "frazil/base/error.h"

namespace frazil::binding {
namespace {

// A message may quote bytes that are not UTF-8.
nb::object message_of(const Error& error) {
  const std::string_view text = error.what();
  return checked(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

nb::object exception_class(const Error& error) {
  const std::string_view name = error.name();
  if (name == "ArgumentError") return nb::borrow(PyExc_ValueError);
  if (name == "NotImplementedError") return nb::borrow(PyExc_NotImplementedError);
  const nb::module_ exceptions = nb::module_::import_("frazil.exceptions");
  return nb::getattr(exceptions, error.name(), nb::object(exceptions.attr("PolarsError")));
}

void translate(const std::exception_ptr& pointer, void* /*payload*/) {
  try {
    std::rethrow_exception(pointer);
  } catch (const IoError& error) {
    // Given an errno, OSError makes the subclass for it.
    const nb::handle os_error = PyExc_OSError;
    const nb::object exception =
        error.code() == 0 ? os_error(message_of(error)) : os_error(error.code(), message_of(error));
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  } catch (const Error& error) {
    PyErr_SetObject(exception_class(error).ptr(), message_of(error).ptr());
  }
}

}  // namespace

void bind_errors() { nb::register_exception_translator(translate); }

void raise_python(PyObject* type, const std::string& message) {
  PyErr_SetString(type, message.c_str());
  throw nb::python_error();
}

QueryOptions interruptible(bool optimize) {
  return {.optimize = optimize, .check_interrupt = [] {
            const nb::gil_scoped_acquire gil;
            if (PyErr_CheckSignals() != 0) throw nb::python_error();
          }};
}

}  // namespace frazil::binding

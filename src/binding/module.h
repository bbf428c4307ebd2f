// The parts of the Python module `frazil._core`, and what they share.
#pragma once

#include <nanobind/nanobind.h>

#include "binding/gil.h"
#include "frazil/engine/engine.h"

namespace frazil::binding {

void bind_arrow(nb::module_& module);
void bind_callbacks(nb::module_& module);
void bind_composed(nb::module_& module);
void bind_config(nb::module_& module);
void bind_data_frame(nb::module_& module);
void bind_errors(nb::module_& module);
void bind_expressions(nb::module_& module);
void bind_lazy_frame(nb::module_& module);
void bind_nested_dicts(nb::module_& module);
void bind_pickling(nb::module_& module);
void bind_printing(nb::module_& module);
void bind_running(nb::module_& module);
void bind_series(nb::module_& module);
void bind_sql(nb::module_& module);
void bind_syntax(nb::module_& module);
void bind_types(nb::module_& module);

// Raises one of Python's own exceptions, such as PyExc_TypeError.
[[noreturn]] void raise_python(PyObject* type, const std::string& message);

// Takes over the result of a call to Python's C API, and throws the pending error if it failed.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

// For text that may quote bytes that are not UTF-8, which are replaced.
inline nb::object lossy_text(std::string_view text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

// `str(value)`, with escapes for what UTF-8 cannot hold, as in the names of some files.
inline std::string text_of(nb::handle value) {
  const nb::bytes text(
      checked(PyUnicode_AsEncodedString(nb::str(value).ptr(), "utf-8", "backslashreplace")));
  return {text.c_str(), text.size()};
}

// An attribute of a module, which is imported on first use. The reference is never given up.
class Imported {
 public:
  constexpr Imported(const char* module, const char* name) : module_(module), name_(name) {}

  nb::handle operator*() {
    if (object_ == nullptr) {
      object_ = nb::object(nb::module_::import_(module_).attr(name_)).release().ptr();
    }
    return object_;
  }

 private:
  const char* module_;
  const char* name_;
  PyObject* object_ = nullptr;
};

// For a query that runs without the GIL: lets Ctrl-C stop it.
QueryOptions interruptible(bool optimize = true);
// Likewise, from what `how_to_run` gives. Call it with the GIL.
QueryOptions to_query_options(nb::handle how);

}  // namespace frazil::binding

// From C++ errors to Python's exceptions.

#include "binding/module.h"
#include "frazil/base/error.h"
#include "frazil/display/terminal_text.h"

namespace frazil::binding {
namespace {

// A message quotes names and values from files, and a traceback prints it to a terminal.
nb::object shown(std::string_view message) {
  return lossy_text(escape_controls(message, Newlines::KeepWithTabs));
}

nb::object exception_class(const Error& error) {
  const std::string_view name = error.name();
  if (name == "ArgumentError") return nb::borrow(PyExc_ValueError);
  if (name == "NotImplementedError") return nb::borrow(PyExc_NotImplementedError);
  const nb::module_ exceptions = nb::module_::import_("frazil.exceptions");
  return nb::getattr(exceptions, error.name(), nb::object(exceptions.attr("PolarsError")));
}

void raise_with_context(const nb::object& exception, const ErrorContext& context) {
  const auto set_text = [&](const char* name, const std::string& text) {
    exception.attr(name) = text.empty() ? nb::none() : lossy_text(text);
  };
  set_text("expression", context.expression);
  set_text("column", context.column);
  set_text("value", context.value);
  set_text("file", context.location.file ? *context.location.file : "");
  exception.attr("line") = context.location.file ? nb::cast(context.location.line) : nb::none();
  nb::list suggestions;
  for (const std::string& name : context.suggestions) suggestions.append(lossy_text(name));
  exception.attr("suggestions") = suggestions;
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
}

void translate(const std::exception_ptr& pointer, void* /*payload*/) {
  sleep_if_left_behind();  // What ends such a thread arrives here as if it were an exception.
  try {
    std::rethrow_exception(pointer);
  } catch (const IoError& error) {
    // Given an errno, OSError makes the subclass for it.
    const nb::handle os_error = PyExc_OSError;
    const nb::object message = shown(error.what());
    raise_with_context(error.code() == 0 ? os_error(message) : os_error(error.code(), message),
                       error.context());
  } catch (const Error& error) {
    raise_with_context(exception_class(error)(shown(error.what())), error.context());
  }
}

}  // namespace

void bind_errors(nb::module_& module) {
  nb::register_exception_translator(translate);
  module.def("escape_controls", [](nb::handle text) { return shown(text_of(text)); });
}

void raise_python(PyObject* type, const std::string& message) {
  PyErr_SetObject(type, shown(message).ptr());
  throw nb::python_error();
}

}  // namespace frazil::binding

// `glimpse` and `from_repr`.
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <string>
#include <string_view>

#include "binding/module.h"
#include "binding/to_python.h"
#include "frazil/api/from_repr.h"
#include "frazil/base/error.h"
#include "frazil/display/glimpse.h"

namespace frazil::binding {
namespace {

// Values are spelled as Python spells them, with quotes around strings.
TextCells python_texts(const PiecedColumn& column) {
  TextCells texts;
  for (const nb::handle value : to_list(column)) {
    texts.emplace_back();
    if (value.is_none()) continue;
    texts.back() = column.type() == String ? text_of(nb::repr(value)) : text_of(value);
  }
  return texts;
}

nb::object read_printed(std::string_view text) {
  try {
    const auto read = without_gil([&] { return from_repr(text); });
    return std::visit([](const auto& each) { return nb::cast(each); }, read);
  } catch (const NotImplementedError& error) {
    raise_python(PyExc_TypeError, error.what());
  }
}

}  // namespace

void bind_printing(nb::module_& module) {
  nb::class_<Glimpse>(module, "Glimpse")
      .def("__init__",
           [](Glimpse* self, const DataFrame& first_rows, size_t height, int64_t max_name_length) {
             new (self) Glimpse(first_rows.table(), height, max_name_length, python_texts);
           })
      .def("to_string", &Glimpse::to_string)
      .def("to_frame", [](const Glimpse& self) { return DataFrame(self.to_table()); });
  module.def("from_repr", read_printed);
}

}  // namespace frazil::binding

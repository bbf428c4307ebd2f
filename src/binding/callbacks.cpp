// Python functions as the sources and sinks of queries.

#include "frazil/api/callbacks.h"

#include <nanobind/stl/optional.h>

#include "binding/serial.h"
#include "binding/types.h"

namespace frazil::binding {

void bind_callbacks(nb::module_& module) {
  module.def("pipe_with_schema", [](const LazyFrame& query, nb::object function) {
    return LazyFrame::from_plan(make_step("pipe_with_schema", {query.plan()},
                                          {{"function", python_callback(std::move(function))}}));
  });
  module.def("defer", [](nb::handle make, nb::handle schema, bool validate) {
    const auto make_frame = [function = share(nb::borrow(make))] {
      const HeldGil gil;
      return nb::cast<DataFrame>(call_python(*function));
    };
    return python_scan(defer(make_frame, to_schema(schema), validate),
                       nb::make_tuple("defer", nb::make_tuple(make, schema, validate)));
  });
  module.def(
      "sink_batches",
      [](const LazyFrame& query, nb::handle function, std::optional<size_t> rows, bool optimize) {
        const auto consume = [function](DataFrame part) {
          const HeldGil gil;
          return nb::cast<bool>(call_python(function, std::move(part)));
        };
        sink_batches(query, consume, rows, interruptible(optimize));
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), WithoutGil());
}

}  // namespace frazil::binding

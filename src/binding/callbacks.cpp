// Python functions as the sources and sinks of queries. nanobind's wrapper takes the GIL to call,
// copy or release one.

#include "frazil/api/callbacks.h"

#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>

#include "binding/serial.h"
#include "binding/types.h"

namespace frazil::binding {

void bind_callbacks(nb::module_& module) {
  module.def("defer", [](nb::handle make, nb::handle schema, bool validate) {
    return python_scan(
        defer(nb::cast<std::function<DataFrame()>>(make), to_schema(schema), validate),
        nb::make_tuple("defer", nb::make_tuple(make, schema, validate)));
  });
  module.def(
      "sink_batches",
      [](const LazyFrame& query, const std::function<bool(DataFrame)>& consume,
         std::optional<size_t> rows,
         bool optimize) { sink_batches(query, consume, rows, interruptible(optimize)); },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), WithoutGil());
}

}  // namespace frazil::binding

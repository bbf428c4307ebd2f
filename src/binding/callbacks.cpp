// Python functions as the sources and sinks of queries. nanobind's wrapper takes the GIL to call,
// copy or release one.

#include "frazil/api/callbacks.h"

#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>

#include "binding/types.h"

namespace frazil::binding {

void bind_callbacks(nb::module_& module) {
  module.def("defer", [](std::function<DataFrame()> make, nb::handle schema, bool validate) {
    return defer(std::move(make), to_schema(schema), validate);
  });
  module.def(
      "sink_batches",
      [](const LazyFrame& query, const std::function<bool(DataFrame)>& consume,
         std::optional<size_t> rows,
         bool optimize) { sink_batches(query, consume, rows, interruptible(optimize)); },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), WithoutGil());
}

}  // namespace frazil::binding

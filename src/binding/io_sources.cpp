// Python's readers, and other libraries' streams, as the sources of queries.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding/capsules.h"
#include "binding/io_keywords.h"
#include "binding/serial.h"
#include "frazil/api/scan_batches.h"

namespace frazil::binding {
namespace {

NextFrame start_reading(nb::handle function, const SourceRequest& request) {
  const HeldGil gil;
  return [next = share(call_python(function, request.with_columns, request.predicate,
                                   request.n_rows, request.batch_size))] {
    const HeldGil reading;
    return nb::cast<std::optional<DataFrame>>(call_python(*next));
  };
}

LazyFrame io_source(nb::handle function, nb::handle schema, bool validate,
                    const std::string& name) {
  const LazyFrame scan = register_io_source(
      [start = share(nb::borrow(function))](const SourceRequest& request) {
        return start_reading(*start, request);
      },
      to_schema(schema), {validate, name});
  return python_scan(scan,
                     nb::make_tuple("io_source", nb::make_tuple(function, schema, validate, name)));
}

void open_stream(ArrowStreamReader* self, nb::handle capsule) {
  auto* stream = capsule_contents<ArrowArrayStream>(capsule);
  const ReleasedGil released;
  new (self) ArrowStreamReader(stream);
}

}  // namespace

void bind_sources(nb::module_& module) {
  module.def("io_source", io_source);
  nb::class_<ArrowStreamReader>(module, "ArrowStreamReader")
      .def("__init__", open_stream)
      .def("schema", [](const ArrowStreamReader& self) { return from_schema(self.schema()); })
      .def("next", &ArrowStreamReader::next, WithoutGil());
}

}  // namespace frazil::binding

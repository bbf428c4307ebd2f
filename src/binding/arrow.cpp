// The Arrow PyCapsule protocol: the C interface's structs, in capsules that release what nobody
// has taken.

#include <nanobind/stl/string.h>

#include "binding/types.h"
#include "frazil/api/data_frame.h"
#include "frazil/column/arrow_export.h"
#include "frazil/column/arrow_import.h"

namespace frazil::binding {
namespace {

template <typename Struct>
constexpr const char* kCapsuleName = "arrow_array_stream";
template <>
constexpr const char* kCapsuleName<ArrowSchema> = "arrow_schema";
template <>
constexpr const char* kCapsuleName<ArrowArray> = "arrow_array";

template <typename Struct>
Struct* contents(nb::handle capsule) {
  auto* value = static_cast<Struct*>(PyCapsule_GetPointer(capsule.ptr(), kCapsuleName<Struct>));
  if (value == nullptr) throw nb::python_error();
  if (value->release == nullptr) raise_python(PyExc_ValueError, "the Arrow capsule is used up");
  return value;
}

template <typename Struct, typename Fill>
nb::capsule make_capsule(const Fill& fill) {
  auto* value = new Struct{};
  nb::capsule capsule(value, kCapsuleName<Struct>, [](void* pointer) noexcept {
    const std::unique_ptr<Struct> owned(static_cast<Struct*>(pointer));
    if (owned->release != nullptr) owned->release(owned.get());
  });
  fill(value);
  return capsule;
}

// The producer may need the GIL on threads of its own.
template <typename Import>
auto import_stream(nb::handle capsule, const Import& import) {
  ArrowArrayStream* stream = contents<ArrowArrayStream>(capsule);
  const nb::gil_scoped_release released;
  return import(stream);
}

}  // namespace

void bind_arrow(nb::module_& module) {
  module.def("export_frame", [](const DataFrame& frame) {
    return make_capsule<ArrowArrayStream>([&](auto* out) { export_table(frame.table(), out); });
  });
  module.def("export_series", [](const Series& series) {
    return make_capsule<ArrowArrayStream>(
        [&](auto* out) { export_pieces({series.name(), series.dtype()}, series.values(), out); });
  });
  module.def("export_schema", [](nb::handle schema) {
    return make_capsule<ArrowSchema>([&](auto* out) { export_schema(to_schema(schema), out); });
  });
  module.def("import_frame",
             [](nb::handle stream) { return DataFrame(import_stream(stream, import_table)); });
  module.def("import_series", [](nb::handle stream) {
    NamedPieces imported = import_stream(stream, import_pieces);
    return Series(std::move(imported.name), std::move(imported.column));
  });
  module.def("import_array", [](nb::handle schema, nb::handle array) {
    const ArrowSchema& field = *contents<ArrowSchema>(schema);
    return Series(field.name != nullptr ? field.name : "",
                  import_column(field, contents<ArrowArray>(array)));
  });
  module.def("import_schema", [](nb::handle schema) {
    return from_schema(import_schema(*contents<ArrowSchema>(schema)));
  });
}

}  // namespace frazil::binding

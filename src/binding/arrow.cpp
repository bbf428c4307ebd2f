// The Arrow PyCapsule protocol: the C interface's structs, in capsules that release what nobody
// has taken.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "binding/capsules.h"
#include "binding/types.h"
#include "frazil/api/batch_stream.h"
#include "frazil/api/data_frame.h"
#include "frazil/arrow/arrow_export.h"
#include "frazil/arrow/arrow_import.h"

namespace frazil::binding {
namespace {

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
  ArrowArrayStream* stream = capsule_contents<ArrowArrayStream>(capsule);
  const ReleasedGil released;
  return import(stream);
}

// A stream's query may need the GIL, so nobody may wait for it while holding that. Other libraries
// call from any thread, with or without it.
class SharedStream {
 public:
  explicit SharedStream(BatchStream stream)
      : stream_(new BatchStream(std::move(stream)), [](BatchStream* owned) {
          // At exit its query may never end, since it can no longer call Python.
          if (Py_IsInitialized() != 0) without_gil([&] { delete owned; });
        }) {}

  Schema schema() const {
    return without_gil([&] { return stream_->schema(); });
  }
  std::optional<DataFrame> next() const {
    return without_gil([&] { return stream_->next(); });
  }

 private:
  std::shared_ptr<BatchStream> stream_;
};

}  // namespace

void bind_arrow(nb::module_& module) {
  nb::class_<SharedStream>(module, "BatchStream")
      .def(
          "__init__",
          [](SharedStream* self, const LazyFrame& query, std::optional<size_t> rows,
             bool optimize) {
            new (self) SharedStream(query.collect_batches(rows, interruptible(optimize)));
          },
          nb::arg(), nb::arg().none(), nb::arg())
      .def("next", &SharedStream::next)
      .def("export", [](const SharedStream& self) {
        return make_capsule<ArrowArrayStream>(
            [&](auto* out) { export_frames(self.schema(), [self] { return self.next(); }, out); });
      });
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
    const ArrowSchema& field = *capsule_contents<ArrowSchema>(schema);
    return Series(field.name != nullptr ? field.name : "",
                  import_column(field, capsule_contents<ArrowArray>(array)));
  });
  module.def("import_schema", [](nb::handle schema) {
    return from_schema(import_schema(*capsule_contents<ArrowSchema>(schema)));
  });
}

}  // namespace frazil::binding

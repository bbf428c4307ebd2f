#include "binding/serial.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "frazil/api/data_frame.h"
#include "frazil/base/check.h"
#include "frazil/io/sink/target_state.h"
#include "frazil/plan/rewriting.h"
#include "frazil/plan/table_source.h"

namespace frazil::binding {
namespace {

class PythonSource final : public Source, public ReadsPaths {
 public:
  PythonSource(std::shared_ptr<const Source> source, std::shared_ptr<const Callback> remake)
      : source_(std::move(source)), remake_(std::move(remake)) {}

  // The same source, known to read only what `query` does.
  std::shared_ptr<const Source> reading_as(const StepPtr& query) const {
    auto copy = std::make_shared<PythonSource>(*this);
    copy->paths_ = paths_read_by(query);
    return copy;
  }

  // Opening files takes threads, which may need the GIL. So whoever asks for a schema must drop it.
  std::shared_ptr<const Dataset> open() const override {
    return without_gil([&] { return source_->open(); });
  }
  std::string describe() const override { return source_->describe(); }
  std::optional<std::vector<std::string>> paths() const override {
    if (const auto* files = dynamic_cast<const ReadsPaths*>(source_.get())) return files->paths();
    return remake_ ? paths_ : std::vector<std::string>();
  }
  Options recipe() const override {
    return remake_ ? Options{{"function", remake_}} : source_->recipe();
  }

  const Callback* remake() const { return remake_.get(); }

 private:
  std::shared_ptr<const Source> source_;
  std::shared_ptr<const Callback> remake_;
  std::optional<std::vector<std::string>> paths_;
};

template <typename Pointer>
nb::object serialized(Buffer (*serialize)(const Pointer&, const Host&), const Pointer& root) {
  const Buffer bytes = without_gil([&] { return serialize(root, PythonHost()); });
  return nb::bytes(bytes.data(), bytes.size());
}

template <typename Pointer>
Pointer deserialized(Pointer (*deserialize)(const Buffer&, const Host&), const nb::bytes& bytes,
                     bool allow_functions) {
  const Buffer copy = Buffer::copy_of(bytes.data(), bytes.size());
  const ReleasedGil released;
  return deserialize(copy, PythonHost(allow_functions));
}

}  // namespace

std::string PythonHost::save(const Callback& function) const {
  const HeldGil gil;
  const nb::object object = object_of(function);
  if (!object) return Host::save(function);
  static Imported dump("frazil.serial", "dump_function");
  const nb::bytes saved(call_python(*dump, object));
  return {saved.c_str(), saved.size()};
}

std::shared_ptr<const Callback> PythonHost::load(const std::string& saved) const {
  if (!allows_functions_) {
    fail<InvalidOperationError>(
        "this holds a Python function or a compiled plugin, and loading one can run any code; pass "
        "allow_functions=True if you trust where it came from");
  }
  const HeldGil gil;
  static Imported loads("pickle", "loads");
  return python_callback(call_python(*loads, nb::bytes(saved.data(), saved.size())));
}

std::shared_ptr<const Source> PythonHost::source(const Options& recipe) const {
  if (!recipe.has("function")) return std::make_shared<PythonSource>(Host::source(recipe), nullptr);
  const HeldGil gil;
  const nb::tuple remake(
      *python_function(*recipe.get<std::shared_ptr<const Callback>>("function")));
  static Imported make("frazil.serial", "remake_source");
  return nb::cast<LazyFrame>(call_python(*make, remake[0], remake[1])).plan()->source;
}

std::optional<int64_t> PythonHost::withhold(const StorageOptions& options) const {
  const HeldGil gil;
  static Imported keep("frazil.storage.secrets", "withhold");
  return nb::cast<std::optional<int64_t>>(call_python(*keep, options));
}

Host::StorageOptions PythonHost::supply(std::optional<int64_t> withheld) const {
  const HeldGil gil;
  static Imported find("frazil.storage.secrets", "engine_options");
  return nb::cast<StorageOptions>(call_python(*find, withheld));
}

LazyFrame python_scan(const LazyFrame& scan, nb::object remake) {
  return LazyFrame::from_plan(make_scan(std::make_shared<PythonSource>(
      scan.plan()->source, remake.is_none() ? nullptr : python_callback(std::move(remake)))));
}

const nb::object* remake_of(const Source* source) {
  const auto* own = dynamic_cast<const PythonSource*>(source);
  return own != nullptr && own->remake() != nullptr ? python_function(*own->remake()) : nullptr;
}

void bind_serial(nb::module_& module) {
  // Whoever unpickles already trusts the bytes to run code.
  nb::borrow<nb::class_<LazyFrame>>(nb::type<LazyFrame>())
      .def("__getstate__",
           [](const LazyFrame& self) { return serialized(serialize_query, self.plan()); })
      .def("__setstate__", [](LazyFrame& self, const nb::bytes& bytes) {
        new (&self) LazyFrame(LazyFrame::from_plan(deserialized(deserialize_query, bytes, true)));
      });
  module.def("reading_as", [](const LazyFrame& scan, const LazyFrame& query) {
    const auto& source = dynamic_cast<const PythonSource&>(*scan.plan()->source);
    return LazyFrame::from_plan(make_scan(source.reading_as(query.plan())));
  });
  module.def("serialize_query",
             [](const LazyFrame& query) { return serialized(serialize_query, query.plan()); });
  module.def("serialize_expression",
             [](const Expr& root) { return serialized(serialize_expression, root.node()); });
  module.def("deserialize_query", [](const nb::bytes& bytes, bool allow_functions) {
    return LazyFrame::from_plan(deserialized(deserialize_query, bytes, allow_functions));
  });
  module.def("deserialize_frame", [](const nb::bytes& bytes) {
    const StepPtr query = deserialized(deserialize_query, bytes, false);
    const Options recipe = query->source ? query->source->recipe() : Options();
    if (!recipe.has("height")) fail<ComputeError>("these bytes hold a query, not a DataFrame");
    return DataFrame(table_from_recipe(recipe));
  });
  module.def("deserialize_expression", [](const nb::bytes& bytes, bool allow_functions) {
    return Expr(deserialized(deserialize_expression, bytes, allow_functions));
  });
}

}  // namespace frazil::binding

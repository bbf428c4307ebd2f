// Compiled Polars plugins: their functions, their allocator, and the columns that their own Python
// functions take and return.
#include <nanobind/stl/string.h>

#include "binding/serial.h"
#include "frazil/api/series.h"
#include "frazil/function/plugin/plugin.h"
#include "frazil/function/plugin/plugin_allocator.h"

namespace frazil::binding {
namespace {

// The engine may drop a plugin on any thread, so Python's object does not own it.
struct PluginHandle {
  std::shared_ptr<const Plugin> plugin;
};

void load_plugin(PluginHandle* self, std::string library, std::string name,
                 const nb::bytes& keywords) {
  new (self) PluginHandle{std::make_shared<const Plugin>(
      std::move(library), std::move(name), std::string(keywords.c_str(), keywords.size()))};
  // An older plugin leaves an error behind if Python has no allocator for it.
  PyErr_Clear();
}

nb::tuple reduce_plugin(const PluginHandle& self) {
  const Plugin& plugin = *self.plugin;
  const nb::bytes keywords(plugin.keywords().data(), plugin.keywords().size());
  return nb::make_tuple(nb::type<PluginHandle>(),
                        nb::make_tuple(plugin.library(), plugin.name(), keywords));
}

PluginColumn& column_at(uintptr_t address) {
  return *reinterpret_cast<PluginColumn*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

std::shared_ptr<const Callback> plugin_in(nb::handle object) {
  return nb::isinstance<PluginHandle>(object) ? nb::cast<PluginHandle&>(object).plugin : nullptr;
}

nb::object handle_of_plugin(const Callback& callback) {
  const auto* plugin = dynamic_cast<const Plugin*>(&callback);
  return plugin != nullptr ? nb::cast(PluginHandle{std::make_shared<const Plugin>(*plugin)})
                           : nb::object();
}

void bind_plugins(nb::module_& module) {
  nb::class_<PluginHandle>(module, "Plugin")
      .def("__init__", load_plugin)
      .def("__reduce__", reduce_plugin);
  module.attr("plugin_allocator") = nb::capsule(&plugin_allocator(), "polars.polars._allocator");
  module.def("export_plugin_column", [](const Series& series, uintptr_t address) {
    column_at(address) = OutgoingColumn(series.name(), series.values().contiguous()).hand_over();
  });
  module.def("import_plugin_column", [](uintptr_t address) {
    NamedPieces imported = import_plugin_column(column_at(address));
    return Series(std::move(imported.name), std::move(imported.column));
  });
}

}  // namespace frazil::binding

#include "frazil/base/config.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "binding/module.h"

namespace frazil::binding {

void bind_config(nb::module_& module) {
  module.attr("__version__") = FRAZIL_VERSION;
  module.def("thread_pool_size", thread_pool_size);
  nb::class_<Config>(module, "Config")
      .def_static("batch_rows", Config::batch_rows)
      .def_static("set_batch_rows", Config::set_batch_rows)
      .def_static("max_threads", Config::max_threads)
      .def_static("set_max_threads", Config::set_max_threads)
      .def_static("optimize", Config::optimize)
      .def_static("set_optimize", Config::set_optimize)
      .def_static("simd", Config::simd)
      .def_static("set_simd", Config::set_simd)
      .def_static("maintain_order", Config::maintain_order)
      .def_static("set_maintain_order", Config::set_maintain_order)
      .def_static("memory_limit", Config::memory_limit)
      .def_static("set_memory_limit", nb::overload_cast<size_t>(Config::set_memory_limit))
      .def_static("set_memory_limit", nb::overload_cast<std::string_view>(Config::set_memory_limit))
      .def_static("spill_directory", Config::spill_directory)
      .def_static("set_spill_directory", Config::set_spill_directory)
      .def_static("force_spill", Config::force_spill)
      .def_static("set_force_spill", Config::set_force_spill)
      .def_static("restore_defaults", Config::restore_defaults);
}

}  // namespace frazil::binding

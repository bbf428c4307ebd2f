#include "binding/module.h"

#include "binding/io_keywords.h"
#include "binding/serial.h"

NB_MODULE(_core, module) {
  using namespace frazil::binding;
  module.doc() = "The engine behind frazil.";
  // Values that a program still holds when it ends are no fault.
  nb::set_leak_warnings(false);
  bind_errors(module);
  bind_config(module);
  bind_running(module);
  bind_types(module);
  bind_syntax(module);
  bind_expressions(module);
  bind_series(module);
  bind_lazy_frame(module);
  bind_data_frame(module);
  bind_composed(module);
  bind_callbacks(module);
  bind_arrow(module);
  bind_nested_dicts(module);
  bind_pickling(module);
  bind_printing(module);
  bind_scans(module);
  bind_sinks(module);
  bind_sources(module);
  bind_lake_scans(module);
  bind_plugins(module);
  bind_serial(module);
  bind_cluster(module);
  bind_sql(module);
}

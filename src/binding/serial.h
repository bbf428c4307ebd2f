// Python's functions and sources in serialised plans.
#pragma once

#include "binding/module.h"
#include "frazil/api/lazy_frame.h"
#include "frazil/serial/plan_format.h"

namespace frazil::binding {

// Functions go by cloudpickle. Loading one runs code, so it must be allowed.
class PythonHost final : public Host {
 public:
  explicit PythonHost(bool allows_functions = true) : allows_functions_(allows_functions) {}

  std::string save(const Callback& function) const override;
  std::shared_ptr<const Callback> load(const std::string& saved) const override;
  std::shared_ptr<const Source> source(const Options& recipe) const override;
  std::optional<int64_t> withhold(const StorageOptions& options) const override;
  StorageOptions supply(std::optional<int64_t> withheld) const override;

 private:
  bool allows_functions_;
};

// The same scan, made safe to open while holding the GIL. If it holds Python's objects, `remake` is
// the name of the function of this module that made it, and then its arguments.
LazyFrame python_scan(const LazyFrame& scan, nb::object remake = nb::none());
// That `remake`, or null.
const nb::object* remake_of(const Source* source);

// Any object as an option, and back. The second is null for another kind of callback.
std::shared_ptr<const Callback> python_callback(nb::object function);
const nb::object* python_function(const Callback& callback);

// Likewise for a `_core.Plugin`. Each gives nothing for any other object or callback.
std::shared_ptr<const Callback> plugin_in(nb::handle object);
nb::object handle_of_plugin(const Callback& callback);
// Python's object for either kind of callback, or nothing. Call it with the GIL.
nb::object object_of(const Callback& callback);

void bind_plugins(nb::module_& module);
void bind_serial(nb::module_& module);
void bind_cluster(nb::module_& module);
void bind_lake_scans(nb::module_& module);

}  // namespace frazil::binding

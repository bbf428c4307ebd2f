// Giving up Python's global lock, and holding Python's objects where it is not held.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <optional>

namespace frazil::binding {

namespace nb = nanobind;

// For calls that may take long and touch no Python object.
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

// Likewise for a part of a call. Any thread may call it, with the GIL or without.
template <typename Work>
auto without_gil(const Work& work) {
  std::optional<nb::gil_scoped_release> released;
  if (PyGILState_Check() != 0) released.emplace();
  return work();
}

// A Python object for engine code to hold, which may drop it on any thread.
inline std::shared_ptr<const nb::object> share(nb::object object) {
  return {new nb::object(std::move(object)), [](const nb::object* held) {
            // Taking the GIL while Python shuts down would end the thread.
            if (!nb::is_alive()) return;
            const nb::gil_scoped_acquire gil;
            delete held;
          }};
}

}  // namespace frazil::binding

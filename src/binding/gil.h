// Giving up and taking Python's global lock, and holding Python's objects where it is not held.
//
// Once Python has begun to shut down, it ends any other thread that asks for the lock, by unwinding
// its stack. That would run destructors without the lock, and abort at the first `noexcept`. So use
// these in place of nanobind's guards: such a thread sleeps until the process ends.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <optional>
#include <utility>

namespace frazil::binding {

namespace nb = nanobind;

// Never returns if Python is shutting down on another thread.
void sleep_if_left_behind();

inline bool holds_gil() {
#ifdef Py_LIMITED_API
  return PyThreadState_GetDict() != nullptr;  // Before 3.12, this may be another thread's.
#else
  return PyGILState_Check() != 0;
#endif
}

class ReleasedGil {
 public:
  ReleasedGil() : state_(PyEval_SaveThread()) {}
  ~ReleasedGil();
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

 private:
  PyThreadState* state_;
};

// Any thread may make one. Throws CancelledError if Python is shutting down on another thread.
class HeldGil {
 public:
  HeldGil();
  ~HeldGil();
  HeldGil(const HeldGil&) = delete;
  HeldGil& operator=(const HeldGil&) = delete;

 private:
  PyGILState_STATE state_;
};

// Calls Python from the engine, with the lock held. Python gives the lock up and asks for it again
// as it runs, so the thread may be ended within the call.
template <typename Function, typename... Arguments>
nb::object call_python(const Function& function, Arguments&&... arguments) {
  struct Guard {
    ~Guard() { sleep_if_left_behind(); }
  };
  const Guard guard;
  return function(std::forward<Arguments>(arguments)...);
}

// For destructors: runs `release` with the lock, unless Python is shutting down.
void release_with_gil(void (*release)(void*), void* object) noexcept;

// For calls that may take long and touch no Python object.
using WithoutGil = nb::call_guard<ReleasedGil>;

// Likewise for a part of a call. Any thread may call it, with the GIL or without.
template <typename Work>
auto without_gil(const Work& work) {
  std::optional<ReleasedGil> released;
  if (holds_gil()) released.emplace();
  return work();
}

// A Python object for engine code to hold, which may drop it on any thread.
inline std::shared_ptr<const nb::object> share(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object* held) {
            release_with_gil([](void* owned) { delete static_cast<nb::object*>(owned); }, held);
          }};
}

// Tells the engine when Python shuts down.
void watch_for_exit();

}  // namespace frazil::binding

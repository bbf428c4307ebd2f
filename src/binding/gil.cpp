#include "binding/gil.h"

#include <unistd.h>

#include <atomic>
#include <thread>

#include "frazil/base/error.h"
#include "frazil/context/shutdown.h"

namespace frazil::binding {
namespace {

// The thread that runs Python's exit functions goes on to shut it down.
std::atomic<std::thread::id> exiting_thread;

bool is_left_behind() {
  return Py_IsInitialized() == 0 && std::this_thread::get_id() != exiting_thread.load();
}

[[noreturn]] void sleep_for_good() {
  while (true) pause();
}

// Python's only way out of `take`, other than to return, is to end the thread.
template <typename Take>
auto taking_gil(const Take& take) {
  try {
    return take();
  } catch (...) {
    sleep_for_good();
  }
}

}  // namespace

void sleep_if_left_behind() {
  if (is_left_behind()) sleep_for_good();
}

ReleasedGil::~ReleasedGil() {
  sleep_if_left_behind();
  taking_gil([&] { PyEval_RestoreThread(state_); });
}

HeldGil::HeldGil() {
  if (is_left_behind()) throw CancelledError("Python is shutting down");
  state_ = taking_gil(PyGILState_Ensure);
}

HeldGil::~HeldGil() {
  sleep_if_left_behind();
  taking_gil([&] { PyGILState_Release(state_); });
}

void release_with_gil(void (*release)(void*), void* object) noexcept {
  if (Py_IsInitialized() == 0) return;
  const PyGILState_STATE state = taking_gil(PyGILState_Ensure);
  taking_gil([&] {
    release(object);
    PyGILState_Release(state);
  });
}

void watch_for_exit() {
  const auto note_thread = [] { exiting_thread = std::this_thread::get_id(); };
  note_thread();
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(note_thread));
  Py_AtExit(stop_queries_for_exit);
}

}  // namespace frazil::binding

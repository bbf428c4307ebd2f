// How a query runs under Python: its limits, Ctrl-C, progress, and the line that built each step.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding/module.h"
#include "frazil/api/data_frame.h"
#include "frazil/context/config.h"
#include "frazil/context/host_interrupt.h"
#include "frazil/engine/progress_bar.h"
#include "frazil/platform/task_log.h"

namespace frazil::binding {
namespace {

Imported write_progress("frazil.lazyframe.running", "write_progress");

std::string& package_folder() {
  static std::string folder;
  return folder;
}

// The innermost line outside frazil's own files. Steps made without the GIL have none.
SourceLocation users_line() {
  if (!holds_gil()) return {};
  static const nb::handle file_name = PyUnicode_InternFromString("co_filename");
  static const nb::handle caller = PyUnicode_InternFromString("f_back");
  for (nb::object frame = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
       frame && !frame.is_none(); frame = nb::getattr(frame, caller)) {
    auto* raw = reinterpret_cast<PyFrameObject*>(frame.ptr());
    const nb::object code = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetCode(raw)));
    const char* file = PyUnicode_AsUTF8AndSize(nb::getattr(code, file_name).ptr(), nullptr);
    if (file == nullptr) {
      PyErr_Clear();
      break;
    }
    if (!std::string_view(file).starts_with(package_folder())) {
      return {std::make_shared<const std::string>(file), PyFrame_GetLineNumber(raw)};
    }
  }
  return {};
}

void check_signals() {
  const HeldGil gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

// Each task is its time, its times under locks, and its loops.
nb::list logged_tasks() {
  nb::list tasks;
  for (const LoggedTask& task : finish_task_log()) {
    nb::dict locks;
    for (const auto& [lock, time] : task.time_under_locks) locks[nb::int_(lock)] = time;
    nb::list loops;
    for (const LoggedTask::Loop& loop : task.loops)
      loops.append(nb::make_tuple(loop.most_threads, loop.tasks));
    tasks.append(nb::make_tuple(task.time, locks, loops));
  }
  return tasks;
}

}  // namespace

QueryOptions interruptible(bool optimize) {
  return {.optimize = optimize, .check_interrupt = check_signals};
}

QueryOptions to_query_options(nb::handle how) {
  if (PyBool_Check(how.ptr())) return interruptible(how.ptr() == Py_True);
  QueryOptions options = interruptible(nb::cast<bool>(how.attr("optimize")));
  if (const nb::object limit = how.attr("memory_limit"); !limit.is_none()) {
    options.memory_limit = parse_memory_size(text_of(limit));
  }
  if (const nb::object threads = how.attr("n_threads"); !threads.is_none())
    options.n_threads = nb::cast<size_t>(threads);
  if (const nb::object timeout = how.attr("timeout"); !timeout.is_none())
    options.timeout = nb::cast<double>(timeout);
  if (const nb::object progress = how.attr("progress"); PyBool_Check(progress.ptr())) {
    options.progress = progress.ptr() == Py_True;
  } else if (!progress.is_none()) {
    options.progress = [report = share(progress)](double fraction) {
      const HeldGil gil;
      call_python(*report, fraction);
    };
  }
  return options;
}

void bind_running(nb::module_& module) {
  watch_for_exit();
  set_host_interrupt_check(check_signals);
  module.def("set_package_folder", [](std::string folder) {
    package_folder() = std::move(folder);
    set_step_locator(users_line);
  });
  module.def("start_task_log", start_task_log);
  module.def("finish_task_log", logged_tasks);
  set_progress_writer([](const std::string& text, bool is_forced) {
    const HeldGil gil;
    call_python(*write_progress, text, is_forced);
  });
}

}  // namespace frazil::binding

// A record of how a program's work divides into tasks, from which its time on more cores can be
// worked out. It is for benchmarks: while it is off, each class here costs one test of a flag.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "frazil/base/export.h"

namespace frazil {

// Times are the thread's processor time, in nanoseconds.
struct LoggedTask {
  // Tasks that may run side by side, and that their starter waits for.
  struct Loop {
    size_t most_threads;
    std::vector<size_t> tasks;  // Their places in the log, in the order in which they began.
  };

  int64_t time = 0;  // Apart from its loops.
  std::map<uintptr_t, int64_t> time_under_locks;
  std::vector<Loop> loops;
};

// The first task of a log is the thread that calls these. No query may be running at either call.
FRAZIL_EXPORT void start_task_log();
FRAZIL_EXPORT std::vector<LoggedTask> finish_task_log();

namespace detail {
inline std::atomic<bool> is_logging_tasks{false};
}

class LoggingLoop {
 public:
  explicit LoggingLoop(size_t most_threads);
  ~LoggingLoop();
  LoggingLoop(const LoggingLoop&) = delete;
  LoggingLoop& operator=(const LoggingLoop&) = delete;

  // Lives for one of the loop's tasks, on any thread.
  class Task {
   public:
    explicit Task(const LoggingLoop& loop);
    ~Task();
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;

   private:
    bool is_logged_;
  };

 private:
  LoggedTask* starter_;
};

// Notes how long a task keeps others out of something. Only its holder may use it.
class LockTimer {
 public:
  void start() {
    if (detail::is_logging_tasks.load(std::memory_order_relaxed)) read_clock();
  }
  void stop() {
    if (since_ != 0) note();
  }

 private:
  void read_clock();
  void note();

  int64_t since_ = 0;
};

class TimedMutex : public std::mutex {
 public:
  void lock() {
    std::mutex::lock();
    timer_.start();
  }
  void unlock() {
    timer_.stop();
    std::mutex::unlock();
  }

 private:
  LockTimer timer_;
};

}  // namespace frazil

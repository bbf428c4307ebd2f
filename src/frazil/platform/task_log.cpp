#include "frazil/platform/task_log.h"

#include <algorithm>
#include <ctime>
#include <deque>
#include <thread>
#include <utility>

namespace frazil {
namespace {

struct TaskLog {
  std::mutex mutex;
  std::deque<LoggedTask> tasks;
  int64_t clock_cost = 0;  // Reading the clock takes longer than most locks are held.
};

TaskLog& task_log() {
  static TaskLog& instance = *new TaskLog;
  return instance;
}

thread_local LoggedTask* running_task = nullptr;
thread_local int64_t running_since = 0;

int64_t processor_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

// Returns the task that this thread's time went to so far.
LoggedTask* switch_to(LoggedTask* task) {
  const int64_t now = processor_time();
  if (running_task != nullptr) running_task->time += now - running_since;
  running_since = now;
  return std::exchange(running_task, task);
}

}  // namespace

void start_task_log() {
  TaskLog& log = task_log();
  constexpr int kReadings = 100;
  // The least, since one interrupted reading would be taken off every task's time many times over.
  log.clock_cost = INT64_MAX;
  for (int i = 0; i < kReadings; ++i) {
    const int64_t start = processor_time();
    log.clock_cost = std::min(log.clock_cost, processor_time() - start);
  }
  switch_to(nullptr);
  log.tasks.clear();
  switch_to(&log.tasks.emplace_back());
  detail::is_logging_tasks = true;
}

std::vector<LoggedTask> finish_task_log() {
  detail::is_logging_tasks = false;
  switch_to(nullptr);
  const std::deque<LoggedTask> tasks = std::exchange(task_log().tasks, {});
  return {tasks.begin(), tasks.end()};
}

LoggingLoop::LoggingLoop(size_t most_threads)
    : starter_(detail::is_logging_tasks.load(std::memory_order_relaxed) ? switch_to(nullptr)
                                                                        : nullptr) {
  if (starter_ != nullptr) starter_->loops.push_back({most_threads, {}});
}

LoggingLoop::~LoggingLoop() {
  if (starter_ != nullptr) switch_to(starter_);
}

LoggingLoop::Task::Task(const LoggingLoop& loop) : is_logged_(loop.starter_ != nullptr) {
  if (!is_logged_) return;
  TaskLog& log = task_log();
  const std::scoped_lock lock(log.mutex);
  loop.starter_->loops.back().tasks.push_back(log.tasks.size());
  switch_to(&log.tasks.emplace_back());
}

LoggingLoop::Task::~Task() {
  if (!is_logged_) return;
  switch_to(nullptr);
  // With more threads than cores, this lets each take part and build its own tables, as it would.
  std::this_thread::yield();
}

void LockTimer::read_clock() { since_ = processor_time(); }

void LockTimer::note() {
  const int64_t held = processor_time() - std::exchange(since_, 0);
  if (running_task == nullptr) return;
  const int64_t cost = task_log().clock_cost;
  running_task->time_under_locks[reinterpret_cast<uintptr_t>(this)] +=
      std::max<int64_t>(held - cost, 0);
  running_task->time -= 2 * cost;
}

}  // namespace frazil

#include "frazil/parallel/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <exception>
#include <optional>
#include <system_error>
#include <thread>

#include "frazil/context/operator_metrics.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/memory/allowance.h"
#include "frazil/memory/mappings.h"
#include "frazil/memory/pressure.h"
#include "frazil/platform/machine.h"
#include "frazil/platform/task_log.h"

namespace frazil {
namespace {

// Waking a sleeping thread takes longer than the gap between two pipelines, so threads spin first.
constexpr std::chrono::microseconds kSpinTime{200};
constexpr std::chrono::milliseconds kInterruptInterval{25};

std::atomic<size_t> waiting_workers{0};

struct Job {
  const std::function<void()>& work;
  QueryContext& context;
  OperatorMetrics* metrics;
  size_t wanted;                   // Workers that may still join.
  std::atomic<size_t> running{0};  // Workers inside `work`.
};

void run_guarded(QueryContext& context, OperatorMetrics* metrics,
                 const std::function<void()>& work) noexcept {
  const QueryContext::Scope scope(context);
  const OperatorMetrics::Scope working(metrics);
  // Shared work cannot be tried again, as any exception stops the query.
  const Allowance unbounded;
  try {
    work();
  } catch (...) {
    context.stop(std::current_exception());
  }
}

template <typename Condition>
void spin_until(const Condition& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (!condition() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

class Pool {
 public:
  void run(Job& job) {
    offer(job);
    run_guarded(job.context, job.metrics, job.work);
    std::unique_lock lock(mutex_);
    std::erase(jobs_, &job);
    has_jobs_ = !jobs_.empty();
    lock.unlock();
    spin_until([&] { return job.running == 0; });
    lock.lock();
    while (!job_left_.wait_for(lock, kInterruptInterval, [&] { return job.running == 0; })) {
      lock.unlock();
      run_guarded(job.context, nullptr, check_stop);
      lock.lock();
    }
  }

 private:
  void offer(Job& job) {
    const std::scoped_lock lock(mutex_);
    try {
      for (; workers_ < job.wanted + waiting_workers && has_room_for_thread(workers_); ++workers_)
        std::thread(&Pool::serve, this).detach();
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
      // The system has no more threads to give; the ones that we have do the work.
    }
    // A worker that started late might find that the room for it has gone.
    while (ready_workers_ < workers_) std::this_thread::yield();
    jobs_.push_back(&job);
    has_jobs_ = true;
    // On a large machine, waking all for a job that wants few would only crowd the lock.
    if (job.wanted >= workers_) return job_added_.notify_all();
    for (size_t i = 0; i < job.wanted; ++i) job_added_.notify_one();
  }

  [[noreturn]] void serve() {
    sigset_t interrupts;  // These are for the host program's own threads.
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    pthread_sigmask(SIG_BLOCK, &interrupts, nullptr);
    // The C library allocates thread-local data on first use, and aborts if it cannot.
    prepare_to_throw();
    flush_thread_cache();
    ++ready_workers_;
    while (true) {
      spin_until([&] { return has_jobs_.load(); });
      if (!has_jobs_) flush_thread_cache();
      std::unique_lock lock(mutex_);
      job_added_.wait(lock, [&] { return !jobs_.empty(); });
      Job& job = *jobs_.front();
      ++job.running;
      if (--job.wanted == 0) jobs_.pop_front();
      has_jobs_ = !jobs_.empty();
      lock.unlock();
      run_guarded(job.context, job.metrics, job.work);
      lock.lock();
      --job.running;
      job_left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable job_added_;
  std::condition_variable job_left_;
  std::deque<Job*> jobs_;
  std::atomic<bool> has_jobs_{false};
  size_t workers_ = 0;
  std::atomic<size_t> ready_workers_{0};
};

// Never destroyed: its threads are detached, and after a fork they no longer exist.
Pool& pool() {
  static Pool* instance = [] {
    pthread_atfork(nullptr, nullptr, [] { instance = new Pool; });
    return new Pool;
  }();
  return *instance;
}

}  // namespace

WaitingWorkers::WaitingWorkers() : count_(settings().threads - 1) { waiting_workers += count_; }
WaitingWorkers::~WaitingWorkers() { waiting_workers -= count_; }

void run_on_threads(size_t threads, const std::function<void()>& work) {
  if (threads <= 1) {
    work();
    return;
  }
  std::optional<QueryContext> own;
  QueryContext& context = QueryContext::current() ? *QueryContext::current() : own.emplace();
  Job job{work, context, OperatorMetrics::current(), threads - 1};
  pool().run(job);
  if (context.is_stopped()) context.check_stop();
}

void parallel_for(size_t count, const std::function<void(size_t)>& task) {
  const size_t threads = settings().threads;
  std::atomic<size_t> next{0};
  const LoggingLoop loop(threads);
  run_on_threads(std::min(threads, count), [&] {
    for (size_t i = next++; i < count; i = next++) {
      check_stop();
      const LoggingLoop::Task logged(loop);
      task(i);
    }
  });
}

}  // namespace frazil

// The process's worker threads, shared by all queries.
//
// The caller always works too and never waits for a worker to start, so nested and concurrent
// queries make progress. A forked child starts with a fresh pool.
#pragma once

#include <cstddef>
#include <functional>

namespace frazil {

// Runs `work` on the caller, and on up to `threads - 1` workers that become free before the caller
// has finished; so `work` must take its tasks from a shared supply. Returns when all are done.
// Workers run under the caller's QueryContext. The first exception stops the query and is rethrown.
void run_on_threads(size_t threads, const std::function<void()>& work);

// Calls `task(i)` for each `i` below `count`, on as many threads as the query may use.
void parallel_for(size_t count, const std::function<void(size_t)>& task);

// Held by a streaming query whose workers may block on a slow consumer. While it lives, the pool
// grows by that query's number of workers, so that other queries are not starved.
class WaitingWorkers {
 public:
  WaitingWorkers();
  ~WaitingWorkers();
  WaitingWorkers(const WaitingWorkers&) = delete;
  WaitingWorkers& operator=(const WaitingWorkers&) = delete;

 private:
  size_t count_;
};

}  // namespace frazil

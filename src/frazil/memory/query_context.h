// What one running query owns: its settings, its stop flag and its spill file.
//
// The thread that runs a query, and each worker while it helps, has the context installed, so any
// code can reach it through current(). Thread-safe.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace frazil {

class SpillFile;

class QueryContext {
 public:
  // Installs a context on this thread for as long as it lives.
  class Scope {
   public:
    explicit Scope(QueryContext& context);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    QueryContext* outer_;
  };

  // `check_interrupt` is polled on the constructing thread, and stops the query by throwing.
  explicit QueryContext(std::function<void()> check_interrupt = {});

  // Null outside a query.
  static QueryContext* current();

  size_t batch_rows() const { return batch_rows_; }
  size_t threads() const { return threads_; }

  // Stops the query. Only the first error is kept.
  void stop(std::exception_ptr error);
  bool is_stopped() const { return stopped_.load(std::memory_order_acquire); }
  // Throws the error that stopped the query, if any. Call it once a batch, holding no lock.
  void check_stop();

  // Threads mostly get different files, since writes to one file wait for each other.
  std::shared_ptr<SpillFile> spill_file();

 private:
  size_t batch_rows_;
  size_t threads_;
  std::function<void()> check_interrupt_;
  std::thread::id caller_;
  std::chrono::steady_clock::time_point next_poll_;
  std::atomic<bool> stopped_{false};
  std::mutex mutex_;
  std::exception_ptr error_;
  std::vector<std::pair<std::thread::id, std::shared_ptr<SpillFile>>> spill_files_;
};

// QueryContext::check_stop, for long loops that may also run outside a query.
void check_stop();

}  // namespace frazil

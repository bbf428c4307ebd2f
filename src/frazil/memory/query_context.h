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
#include <optional>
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

  using Clock = std::chrono::steady_clock;

  // A limit that is missing is that of the query which this one runs within, if any.
  struct Settings {
    // Both are polled on the constructing thread, and stop the query by throwing.
    std::function<void()> check_interrupt;
    std::function<void(double)> report_progress;
    std::optional<size_t> memory_limit;
    std::optional<size_t> threads;
    std::optional<double> timeout;  // In seconds.
    bool is_profiled;
  };

  QueryContext() : QueryContext(Settings{}) {}
  explicit QueryContext(Settings settings);

  // Null outside a query.
  static QueryContext* current();

  size_t batch_rows() const { return batch_rows_; }
  size_t threads() const { return threads_; }

  Clock::time_point start_time() const { return start_time_; }
  bool is_profiled() const { return settings_.is_profiled; }

  // What the query's threads have allocated and not freed; and its own limit, or SIZE_MAX.
  size_t held_bytes() const { return static_cast<size_t>(std::max<ptrdiff_t>(held_bytes_, 0)); }
  size_t memory_limit() const { return memory_limit_; }
  void add_held_bytes(ptrdiff_t bytes) { held_bytes_ += bytes; }

  // Set when all rows come from tables in memory. Their strings stay there anyway, so copying out
  // those that a filter or join keeps would free nothing.
  bool reads_only_tables = false;

  // From 0 to 1. It never goes back.
  void advance_to(double fraction);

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
  Settings settings_;
  size_t memory_limit_ = SIZE_MAX;
  Clock::time_point start_time_;
  Clock::time_point deadline_ = Clock::time_point::max();
  std::atomic<ptrdiff_t> held_bytes_{0};
  std::atomic<double> fraction_done_{0};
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

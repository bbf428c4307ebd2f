// What one running query owns: its copy of the settings, its account of memory, its stop flag and
// its spill files.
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

#include "frazil/context/settings.h"
#include "frazil/memory/account.h"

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

  // A nested query inherits each limit that is not given from the enclosing query.
  struct Request {
    // Both are polled on the constructing thread, and stop the query by throwing.
    std::function<void()> check_interrupt;
    std::function<void(double)> report_progress;
    std::optional<size_t> memory_limit;
    std::optional<size_t> threads;
    std::optional<double> timeout;  // In seconds.
    bool is_profiled;
    const Settings* settings;  // Overrides the process's settings, as in a cluster task.
  };

  QueryContext() : QueryContext(Request{}) {}
  explicit QueryContext(Request request);

  // Null outside a query.
  static QueryContext* current();

  const Settings& settings() const { return settings_; }
  // Whether Config has changed since it started, as a user's function within it may have done.
  bool is_config_newer() const { return started_under_ != &process_settings(); }

  Clock::time_point start_time() const { return start_time_; }
  bool is_profiled() const { return request_.is_profiled; }

  const MemoryAccount& memory() const { return memory_; }

  // Set when all rows come from tables in memory. Their strings stay there anyway, so copying out
  // those that a filter or join keeps would free nothing.
  bool reads_only_tables = false;

  // Reports progress, from 0 to 1. A value below an earlier one is ignored.
  void advance_to(double fraction);

  // Stops the query. Only the first error is kept.
  void stop(std::exception_ptr error);
  bool is_stopped() const { return stopped_.load(std::memory_order_acquire); }
  // Throws the error that stopped the query, if any. Call it once a batch, holding no lock.
  void check_stop();

  // Threads mostly get different files, since writes to one file wait for each other.
  std::shared_ptr<SpillFile> spill_file();

 private:
  Request request_;
  const Settings* started_under_;
  Settings settings_;
  MemoryAccount memory_;
  Clock::time_point start_time_;
  Clock::time_point deadline_ = Clock::time_point::max();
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

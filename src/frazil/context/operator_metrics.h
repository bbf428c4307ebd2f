// What one operator of a profiled query did. Any thread may add to it.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>

#include "frazil/memory/account.h"

namespace frazil {

class OperatorMetrics : public MemoryFigures {
 public:
  using Clock = std::chrono::steady_clock;

  // While it lives, this thread's work is attributed to `metrics`, or to no operator if null.
  class Scope {
   public:
    explicit Scope(OperatorMetrics* metrics);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    OperatorMetrics* outer_;
  };

  // Null unless this thread works for a profiled operator.
  static OperatorMetrics* current();

  // When it first and last worked; zero if it never did.
  std::atomic<Clock::rep> start{0};
  std::atomic<Clock::rep> end{0};
  std::atomic<size_t> rows{0};  // Output rows.
};

}  // namespace frazil

// The bar that shows how far a long query has come.
#pragma once

#include <chrono>
#include <string>

#include "frazil/base/export.h"

namespace frazil {

// Shows text that rewrites one line. Unless `is_forced`, it does so only if a person is watching.
// The default writes to standard error, if that and standard output are a terminal.
using ProgressWriter = void (*)(const std::string& text, bool is_forced);
FRAZIL_EXPORT void set_progress_writer(ProgressWriter writer);

class FRAZIL_EXPORT ProgressBar {
 public:
  // One that was not asked for appears only once the query has taken a while.
  explicit ProgressBar(bool is_forced) : is_forced_(is_forced) {}

  void show(double fraction);
  // Leaves the line as it was found. Never throws.
  void clear() noexcept;

 private:
  using Clock = std::chrono::steady_clock;

  bool is_forced_;
  Clock::time_point start_ = Clock::now();
  std::string shown_;
};

}  // namespace frazil

#include "frazil/engine/progress_bar.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>

#include "frazil/base/check.h"

namespace frazil {
namespace {

constexpr std::chrono::seconds kDelay{2};
// With its figures, the line fits 60 columns.
constexpr size_t kCells = 40;

void write_to_terminal(const std::string& text, bool is_forced) {
  if (is_forced || (isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0))
    std::fputs(text.c_str(), stderr);
}

std::atomic<ProgressWriter> current_writer{write_to_terminal};

}  // namespace

void set_progress_writer(ProgressWriter writer) { current_writer = writer; }

void ProgressBar::show(double fraction) {
  const auto elapsed = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - start_);
  if (!is_forced_ && elapsed < kDelay) return;
  const auto filled = static_cast<size_t>(fraction * kCells);
  std::string line = fmt::format("\r{:3}% [{}{}] {}:{:02}", static_cast<int>(fraction * 100),
                                 std::string(filled, '#'), std::string(kCells - filled, '.'),
                                 elapsed.count() / 60, elapsed.count() % 60);
  if (line == shown_) return;
  shown_ = std::move(line);
  current_writer.load()(shown_, is_forced_);
}

void ProgressBar::clear() noexcept {
  try {
    if (!shown_.empty())
      current_writer.load()("\r" + std::string(shown_.size() - 1, ' ') + "\r", is_forced_);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the query's own outcome matters more
  }
}

}  // namespace frazil

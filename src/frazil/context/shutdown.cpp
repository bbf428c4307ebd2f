#include "frazil/context/shutdown.h"

#include <atomic>
#include <chrono>
#include <thread>

#include "frazil/memory/account.h"

namespace frazil {
namespace {

// A thread that waits in a user's function never leaves, and does no harm.
constexpr std::chrono::milliseconds kLongestWaitAtExit{500};

std::atomic<bool> has_exit_begun{false};

}  // namespace

void stop_queries_for_exit() {
  has_exit_begun = true;
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitAtExit;
  while (running_queries() > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

bool is_exiting() { return has_exit_begun.load(std::memory_order_relaxed); }

}  // namespace frazil

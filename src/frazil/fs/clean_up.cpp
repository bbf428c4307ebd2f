#include "frazil/fs/clean_up.h"

#include <pthread.h>

#include <atomic>
#include <thread>

#include "frazil/base/error.h"
#include "frazil/context/query_context.h"
#include "frazil/fs/http/io_pool.h"

namespace frazil {
namespace {

// A query that is told to stop must end within 200 ms.
constexpr std::chrono::milliseconds kHurriedWait{100};
constexpr std::chrono::milliseconds kPatientWait{5000};
constexpr std::chrono::milliseconds kWaitAtExit{2000};

std::atomic<size_t>& running_clean_ups() {
  static std::atomic<size_t> count = 0;
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { count = 0; });
  return count;
}

// By Ctrl-C or its timeout, rather than by an error.
bool is_told_to_stop() {
  QueryContext* query = QueryContext::current();
  if (query == nullptr) return false;
  try {
    query->check_stop();
    return false;
  } catch (const Error& error) {
    return dynamic_cast<const QueryTimeoutError*>(&error) != nullptr ||
           dynamic_cast<const CancelledError*>(&error) != nullptr;
  } catch (...) {
    return true;
  }
}

void pause_briefly() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

}  // namespace

void clean_up(std::function<void()> work) noexcept {
  try {
    ++running_clean_ups();
    std::shared_ptr<void> running(nullptr, [](void* /*none*/) { --running_clean_ups(); });
    const std::weak_ptr<void> watched = running;
    http::start_thread([running = std::move(running), work = std::move(work)]() mutable {
      try {
        std::exchange(work, nullptr)();
      } catch (...) {  // NOLINT(bugprone-empty-catch): the write has failed already
      }
    });
    const auto start = QueryContext::Clock::now();
    auto longest = kPatientWait;
    for (; !watched.expired() && QueryContext::Clock::now() < start + longest; pause_briefly()) {
      if (is_told_to_stop()) longest = kHurriedWait;
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): there is no memory or thread to do it with
  }
}

void finish_clean_ups() {
  const auto deadline = QueryContext::Clock::now() + kWaitAtExit;
  while (running_clean_ups() > 0 && QueryContext::Clock::now() < deadline) pause_briefly();
}

}  // namespace frazil

// Waits that may be as long as a network's, and that Ctrl-C or a timeout must end. Only a query's
// own thread hears of Ctrl-C, so it must not block unheard behind a worker that waits.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace frazil {

inline constexpr std::chrono::milliseconds kStopPollInterval{10};

// check_stop(), which outside a query asks the host program about Ctrl-C.
void check_interrupt();

// A mutex whose holder may wait for a remote file. Locking it throws if the query stops meanwhile.
class InterruptibleMutex {
 public:
  void lock() {
    if (!mutex_.try_lock()) wait_for_lock();
  }
  bool try_lock() { return mutex_.try_lock(); }
  void unlock() { mutex_.unlock(); }

 private:
  void wait_for_lock();

  std::timed_mutex mutex_;
};

// If it throws, the lock is not held.
template <typename Condition>
void wait_interruptibly(std::condition_variable& changed, std::unique_lock<std::mutex>& lock,
                        const Condition& condition) {
  while (!changed.wait_for(lock, kStopPollInterval, condition)) {
    lock.unlock();
    check_interrupt();
    lock.lock();
  }
}

}  // namespace frazil

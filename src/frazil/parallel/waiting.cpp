#include "frazil/parallel/waiting.h"

#include "frazil/context/host_interrupt.h"
#include "frazil/context/query_context.h"

namespace frazil {

void check_interrupt() {
  QueryContext* const query = QueryContext::current();
  if (query == nullptr) {
    if (const InterruptCheck check = host_interrupt_check()) check();
    return;
  }
  try {
    query->check_stop();
  } catch (...) {
    // Ctrl-C is heard only once, and what is unwound next must not begin a long wait of its own.
    query->stop(std::current_exception());
    throw;
  }
}

void InterruptibleMutex::wait_for_lock() {
  // The system's clock, since the thread sanitizer does not know of waits by the steady one.
  while (!mutex_.try_lock_until(std::chrono::system_clock::now() + kStopPollInterval)) {
    check_interrupt();
  }
}

}  // namespace frazil

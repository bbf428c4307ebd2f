// The threads that move the bytes of all HTTP requests, apart from the workers. Each drives dozens
// of connections through libcurl's multi interface, and keeps them open for later requests.
//
// They start on first use. A forked child starts its own, and at exit they halt before the
// libraries below them are shut down.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>

#include "frazil/fs/http/transfer.h"

namespace frazil::http {

class IoThread;

// What a Transfer shares with the thread that runs it.
struct Exchange {
  std::mutex mutex;
  std::condition_variable finished;
  Request request;    // Under the mutex. It is emptied when the transfer is dropped.
  Response response;  // The thread's until `is_done`, as is `error`.
  std::exception_ptr error;
  std::atomic<bool> is_done = false;
  std::atomic<bool> is_dropped = false;
  std::atomic<bool> is_awaited = false;  // It then need not wait for a free connection.
  pid_t process = 0;
  IoThread* thread = nullptr;
};

// Throws IoError if libcurl is missing.
void submit(const std::shared_ptr<Exchange>& exchange);
// Call it after a change to an exchange's flags.
void wake_thread_of(const Exchange& exchange);

// Starts a detached thread that gets no signals. Throws IoError if the system has none to give.
void start_thread(std::function<void()> work);

}  // namespace frazil::http

#include "frazil/fs/http/transfer.h"

#include <unistd.h>

#include "frazil/base/error.h"
#include "frazil/fs/http/io_pool.h"
#include "frazil/parallel/waiting.h"

namespace frazil::http {

std::string Response::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

Transfer::Transfer(Request request) : exchange_(std::make_shared<Exchange>()) {
  for (const auto& [name, value] : request.headers) {
    if ((name + value).find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
      throw ArgumentError("a header or a credential cannot hold a line break");
    }
  }
  exchange_->request = std::move(request);
  exchange_->process = getpid();
  submit(exchange_);
}

Transfer::~Transfer() {
  // In a forked child, the thread that may hold the lock is gone.
  if (exchange_->process != getpid()) return;
  {
    const std::scoped_lock lock(exchange_->mutex);
    exchange_->request = {};
    exchange_->is_dropped = true;
  }
  if (!exchange_->is_done) wake_thread_of(*exchange_);
}

bool Transfer::is_done() const { return exchange_->is_done; }

const Response& Transfer::wait() const {
  if (!exchange_->is_done) {
    if (exchange_->process != getpid()) throw IoError("a request began before the process forked");
    if (!exchange_->is_awaited.exchange(true)) wake_thread_of(*exchange_);
    std::unique_lock lock(exchange_->mutex);
    wait_interruptibly(exchange_->finished, lock, [&] { return exchange_->is_done.load(); });
  }
  if (exchange_->error) std::rethrow_exception(exchange_->error);
  return exchange_->response;
}

}  // namespace frazil::http

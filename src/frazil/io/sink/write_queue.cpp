#include "frazil/io/sink/write_queue.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "frazil/context/query_context.h"
#include "frazil/memory/allocator.h"

namespace frazil {

size_t room_for_sink() {
  const MemoryUse use = tightest_memory_use();
  return std::max(use.free(), use.limit / 16);
}

void WriteQueue::add(size_t number, size_t bytes, const std::function<Write()>& encode) {
  std::unique_lock lock(mutex_);
  bytes_ += bytes;
  wait_until(lock, [&] { return number == next_ || bytes_ <= max_bytes_; });
  lock.unlock();
  Write write = encode();
  lock.lock();
  encoded_.emplace(number, Piece{bytes, std::move(write)});
  // Only one thread finds the next piece, and it writes without the lock, as a pipe may block.
  while (auto next = encoded_.extract(next_)) {
    lock.unlock();
    std::exchange(next.mapped().write, {})();
    lock.lock();
    bytes_ -= next.mapped().bytes;
    ++next_;
    written_.notify_all();
  }
}

void WriteQueue::wait_for_room() {
  std::unique_lock lock(mutex_);
  wait_until(lock, [&] { return bytes_ <= max_bytes_; });
}

void WriteQueue::wait_until(std::unique_lock<std::mutex>& lock,
                            const std::function<bool()>& condition) {
  constexpr std::chrono::milliseconds kBetweenStops{10};
  while (!written_.wait_for(lock, kBetweenStops, condition)) {
    lock.unlock();
    check_stop();
    lock.lock();
  }
}

}  // namespace frazil

// Lets a writer's jobs encode pieces of a file side by side, and writes the pieces in order.
//
// The pieces between encoding and writing are bounded in bytes, so a slow target or a stalled
// thread holds the query back rather than filling memory. Every wait notices a stop. Thread-safe.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>

namespace frazil {

// What a sink's buffers are sized by: the memory that was free when it opened.
size_t room_for_sink();

class WriteQueue {
 public:
  // Puts an encoded piece in the file. Called one at a time.
  using Write = std::function<void()>;

  // Encodes piece `number`, which takes about `bytes`, and sees that it is written after those
  // before it. It may first wait for those, so each thread must bring its pieces in order.
  void add(size_t number, size_t bytes, const std::function<Write()>& encode);

  // Waits until the pieces that were added leave room for more.
  void wait_for_room();

 private:
  struct Piece {
    size_t bytes;
    Write write;
  };

  void wait_until(std::unique_lock<std::mutex>& lock, const std::function<bool()>& condition);

  // An encoded piece lies beside its rows for a while, and a query needs most of the room itself.
  size_t max_bytes_ = room_for_sink() / 8;
  std::mutex mutex_;
  std::condition_variable written_;
  size_t bytes_ = 0;
  size_t next_ = 0;
  std::map<size_t, Piece> encoded_;
};

}  // namespace frazil

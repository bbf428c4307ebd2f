// What a table's deletes are loaded into. All of it may not fit in memory, so a scan keeps what it
// used last, and loads the rest again. Thread-safe.
#pragma once

#include <deque>
#include <memory>
#include <mutex>

namespace frazil::lake {

// Keeps things alive: the largest, and beside it a share of the memory limit.
class RecentlyUsed {
 public:
  void keep(std::shared_ptr<const void> thing, size_t bytes, bool is_new);

 private:
  struct Entry {
    std::shared_ptr<const void> thing;
    size_t bytes;
  };

  std::mutex mutex_;
  std::deque<Entry> entries_;
  size_t bytes_ = 0;
};

// `T` has a byte_size().
template <typename T>
class Reloadable {
 public:
  template <typename Load>
  std::shared_ptr<const T> get(RecentlyUsed& recent, const Load& load) const {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const T> value = loaded_.lock();
    const bool is_new = !value;
    if (is_new) loaded_ = value = std::make_shared<const T>(load());
    recent.keep(value, value->byte_size(), is_new);
    return value;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::weak_ptr<const T> loaded_;
};

}  // namespace frazil::lake

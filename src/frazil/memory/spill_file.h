// A private file for data that does not fit in memory. It has no name, so it vanishes with the
// process however that ends. Thread-safe.
#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "frazil/memory/buffer.h"

namespace frazil {

class SpillFile {
 public:
  struct Extent {
    size_t offset = 0;
    size_t size = 0;
  };

  // Each piece starts at a multiple of this within its extent, which suits any value type.
  static constexpr size_t kPieceAlignment = 16;

  explicit SpillFile(std::string directory);
  ~SpillFile();
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;

  Extent write(std::span<const Buffer> pieces);
  Buffer read(Extent extent) const;  // Any part of what was written.
  // All that was written, as read-only pages that the system may drop. It outlives this object.
  Buffer map() const;
  // Lets a later write use the place, which keeps the file short and its pages in the cache.
  void release(Extent extent) noexcept;

 private:
  size_t find_room(size_t size);

  std::string directory_;
  int descriptor_;
  std::mutex mutex_;
  size_t end_ = 0;
  std::map<size_t, size_t> gaps_;  // Free ranges, from offset to size. Adjacent ones are merged.
  size_t last_gap_ = 0;
};

}  // namespace frazil

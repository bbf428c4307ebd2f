// For feeds whose workers each need much memory.
#pragma once

#include <cstddef>

namespace frazil {

// A Feed may be this too.
class LimitsWorkers {
 public:
  virtual ~LimitsWorkers() = default;

  // Asked after prepare(). At least one.
  virtual size_t most_workers() const = 0;
};

}  // namespace frazil

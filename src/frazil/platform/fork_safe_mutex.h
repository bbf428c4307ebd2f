// A mutex for process-wide state. fork() waits until no thread holds any of them, so that a child
// never inherits one locked, or the state behind it half changed.
//
// Do not create or destroy one while holding another. Nesting them is fine.
#pragma once

#include <mutex>

#include "frazil/platform/task_log.h"

namespace frazil {

class ForkSafeMutex : public TimedMutex {
 public:
  ForkSafeMutex();
  ~ForkSafeMutex();
  ForkSafeMutex(const ForkSafeMutex&) = delete;
  ForkSafeMutex& operator=(const ForkSafeMutex&) = delete;
};

}  // namespace frazil

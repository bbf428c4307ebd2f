// What any call to the Arrow C++ library needs: its errors as ours, and our allocator as its pool.
// Arrow's headers are slow to compile, so only the few source files that call it include this.
#pragma once

#include <arrow/result.h>
#include <arrow/type_fwd.h>

#include "frazil/base/check.h"

namespace frazil {

arrow::MemoryPool* arrow_pool();

// Throws MemoryLimitError or ComputeError.
void check_arrow(const arrow::Status& status);

template <typename T>
T unwrap(arrow::Result<T> result) {
  check_arrow(result.status());
  return std::move(result).ValueUnsafe();
}

// For our code that Arrow calls, which must not throw.
template <typename Action>
arrow::Status to_status(const Action& action) {
  try {
    action();
    return arrow::Status::OK();
  } catch (const MemoryLimitError& error) {
    return arrow::Status::OutOfMemory(error.what());
  } catch (const std::exception& error) {
    return arrow::Status::IOError(error.what());
  }
}

}  // namespace frazil

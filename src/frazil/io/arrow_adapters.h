// What calling the Arrow C++ library takes: its errors as ours, and our allocator as its pool.
// Arrow's headers are slow to compile, so only the few source files that call it include this.
#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/result.h>
#include <arrow/type_fwd.h>

#include "frazil/base/check.h"

namespace frazil {

class InputFile;
class Schema;

arrow::MemoryPool* arrow_pool();

std::shared_ptr<arrow::io::RandomAccessFile> arrow_input(std::shared_ptr<const InputFile> file);

// The types that a file should state. 128-bit integers are 64-bit ones here, and their places are
// added to `wide_leaves`, for widen_integers().
std::shared_ptr<arrow::Schema> stated_schema(const Schema& schema, bool string_views,
                                             std::vector<size_t>& wide_leaves);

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

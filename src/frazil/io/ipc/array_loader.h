// Makes Arrow arrays of a message's columns, or of some of their rows. The arrays are not
// validated.
#pragma once

#include <arrow/type_fwd.h>

#include <functional>
#include <vector>

#include "frazil/io/ipc/body.h"

namespace frazil::ipc {

// How an array of some type lies in a message.
struct ArrayShape {
  std::shared_ptr<arrow::DataType> type;
  std::vector<ArrayShape> children = {};  // Of a dictionary array: its values, which lie elsewhere.
  std::optional<int64_t> dictionary_id = {};
  bool is_wide_integer = false;  // It has 128 bits, where `type` says 64.
};

// Where an array starts in the lists of a message.
struct ArrayPlace {
  size_t node = 0;
  size_t buffer = 0;
  size_t heap_count = 0;

  // Moves past an array and its children.
  void pass(const ArrayShape& shape, const Message& message);
};

struct ArrayRows {
  size_t first;
  size_t count;
};

// Thrown instead of reading more than was allowed.
struct TooManyBytes {};

using ArrayPtr = std::shared_ptr<arrow::ArrayData>;

// Throws ComputeError unless it is safe to read.
std::shared_ptr<arrow::Array> validated(const ArrayPtr& data);

struct ArrayLoader {
  // Without `rows`, the buffers are taken as they are, so their byte order does not matter.
  ArrayPtr load(const ArrayShape& shape, ArrayPlace place, std::optional<ArrayRows> rows);

  const Message& message;
  Body& body;
  std::function<ArrayPtr(const ArrayShape&)> dictionary_of;
  size_t allowed_bytes = SIZE_MAX;  // What it may still read.
};

}  // namespace frazil::ipc

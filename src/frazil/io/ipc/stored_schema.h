// The schema of an Arrow IPC file or stream, and where its messages are.
#pragma once

#include <map>
#include <string>

#include "frazil/column/column.h"
#include "frazil/column/schema.h"
#include "frazil/io/ipc/array_loader.h"
#include "frazil/io/stored_types.h"

namespace frazil::ipc {

// Immutable, so files with the same schema can share one.
struct StoredColumns {
  // Validates the array. Throws ComputeError.
  Column import(size_t column, const ArrayPtr& data) const;
  bool is_like(const StoredColumns& other) const;

  Schema schema;
  std::map<size_t, std::string> refusals;  // Why a column, which is then Binary, cannot be read.
  std::shared_ptr<arrow::Schema> stored;
  std::vector<ArrayShape> shapes;
  std::vector<WideInteger> wide_integers;
  std::vector<size_t> first_leaves;
  std::vector<int64_t> dictionary_ids;
  bool is_swapped = false;  // Its byte order is not this machine's.
};

struct Contents {
  std::shared_ptr<const StoredColumns> columns;
  bool is_stream = false;
  // In a file, the offsets of its messages.
  Vector<size_t> dictionaries;
  Vector<size_t> batches;
};

// Throws ComputeError.
Contents read_contents(const std::shared_ptr<const InputFile>& file);

}  // namespace frazil::ipc

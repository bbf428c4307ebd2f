// From JSON records to columns.
// Records lie in allocated buffers. Nothing here is thread-safe.
#pragma once

#include "frazil/column/batch.h"
#include "frazil/column/schema.h"
#include "frazil/io/text/bad_lines.h"

namespace frazil::json {

class Shape;

// What is known of the records, beside their schema.
struct Expectations {
  const Shape* shape = nullptr;   // Of those that were looked at.
  std::vector<bool> is_inferred;  // For each column.
  // Whether a key is an error if the schema, or an inferred struct type in it, lacks that key.
  bool refuses_new_keys = false;
};

struct RecordFault {
  enum class Kind : uint8_t { Syntax, Value, NewKey };

  Kind kind;
  BadLine bad;  // Without its line.
};

class RowBuilder {
 public:
  // Builds `columns` of the schema.
  RowBuilder(const Schema& schema, std::span<const size_t> columns, const Expectations& expected);
  ~RowBuilder();

  // Always adds a row, with nulls for what it could not read. Returns the most serious error.
  std::optional<RecordFault> add(std::string_view record);
  // The rows since the last call, with placeholders for the columns that are not built.
  Batch finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace frazil::json

// From JSON records to types and columns.
// Records lie in allocated buffers. Nothing here is thread-safe.
#pragma once

#include "frazil/column/batch.h"
#include "frazil/column/schema.h"
#include "frazil/io/text/bad_lines.h"

namespace frazil::json {

class SchemaInference {
 public:
  SchemaInference();
  ~SchemaInference();

  // False, with no effect, unless the record is a valid object.
  bool add(std::string_view record);
  // Keys in the order of their first appearance. Values of mixed kinds are String.
  Schema schema() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct RecordFault {
  enum class Kind : uint8_t { Syntax, Value, NewKey };

  Kind kind;
  BadLine bad;  // Without its line.
};

class RowBuilder {
 public:
  // Builds `columns` of the schema. Where `closed` has a column, a key within it that its type
  // lacks is a fault; and a key that the schema lacks, unless `closed` is null.
  RowBuilder(const Schema& schema, std::span<const size_t> columns,
             const std::vector<bool>* closed);
  ~RowBuilder();

  // Always adds a row, with nulls for what it could not read. Returns the gravest fault.
  std::optional<RecordFault> add(std::string_view record);
  // The rows since the last call, with placeholders for the columns that are not built.
  Batch finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace frazil::json

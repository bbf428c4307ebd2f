// How a Parquet file's columns are stored: their types, and the leaves that hold their values.
// libparquet interprets the schema. Immutable, so files with the same schema share one.
//
// A leaf stores two *levels* for each value or gap. The definition level counts how many of the
// optional and repeated nodes above the value are present. The repetition level is 0 where a row
// starts, and else the depth of the list that the value continues:
//
//   rows        [7, null]   []   null
//   definition   3  2       1    0
//   repetition   0  1       0    0
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "frazil/column/schema.h"
#include "frazil/io/parquet/format.h"

namespace frazil::parquet_io {

// INT96 timestamps have no unit of their own. They take that of the given schema, or else of the
// stored one, or else `usual_unit`.
struct Int96Rules {
  std::shared_ptr<const Schema> given = {};
  TimeUnit usual_unit = TimeUnit::Nanoseconds;
  bool may_truncate = false;  // Whether digits beyond that unit are dropped, as for a given one.
};

// Which of a chunk's two pairs of bounds are in the order of the leaf's type.
enum class SoundBounds : uint8_t { Neither, Old, New };

struct StoredLeaf {
  FlatColumn column;
  SoundBounds bounds = SoundBounds::Neither;
  bool has_sound_null_count = false;

  bool operator==(const StoredLeaf&) const = default;
};

// A column, a struct's field or a list's elements.
struct StoredField {
  DataType type;
  DataType decoded_type;   // Without extension types, and with placeholders in empty structs.
  uint8_t definition = 0;  // From this level on, it is not null.
  size_t first_leaf = 0;
  size_t end_leaf = 0;
  std::vector<size_t> children = {};  // Positions among the layout's fields.
  std::string refusal = {};           // Why a column cannot be read, if so. It is then Binary.
  // For a struct of several leaves outside lists: the position of one with only its first field,
  // or that field's head. It tells where the struct is null, so the others can be read apart.
  std::optional<size_t> head = {};
  std::optional<int32_t> id = {};  // By which Delta and Iceberg know it.

  bool operator==(const StoredField&) const = default;
};

struct FileLayout {
  Schema schema;
  std::vector<StoredField> fields;  // The schema's columns come first.
  std::vector<StoredLeaf> leaves;

  bool operator==(const FileLayout&) const = default;
};

// The parts of a footer that decide the layout. The lists are in Thrift's form.
struct StoredSchema {
  std::string elements;
  std::string column_orders;
  std::string arrow_schema;
  std::string created_by;

  bool operator==(const StoredSchema&) const = default;
};

// Gives the files of one scan their layouts, and the same object where those are equal.
// Thread-safe.
class LayoutCache {
 public:
  explicit LayoutCache(Int96Rules int96) : int96_(std::move(int96)) {}

  std::shared_ptr<const FileLayout> layout_of(StoredSchema stored);

 private:
  Int96Rules int96_;
  std::mutex mutex_;
  std::deque<std::pair<StoredSchema, std::shared_ptr<const FileLayout>>> recent_;
};

}  // namespace frazil::parquet_io

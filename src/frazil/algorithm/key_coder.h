// Turns one key column into arrays of small numbers, its lanes, and back.
//
// A fixed-width key has a lane that marks nulls, and one for each of its words. A string or nested
// key has a single lane: zero for null, and else one more than its id in a StringTable.
#pragma once

#include <array>
#include <optional>

#include "frazil/column/builder.h"
#include "frazil/column/string_table.h"

namespace frazil {

class KeyCoder {
 public:
  // One worker's buffers, and its memory of the last dictionary.
  struct Scratch {
    Vector<uint64_t> lanes[3];
    Vector<uint32_t> ids;
    Column dictionary;
    Vector<uint32_t> dictionary_codes;
    size_t table_size = 0;
  };

  explicit KeyCoder(const DataType& type);

  size_t lane_count() const { return words_ + 1; }
  size_t byte_size() const { return strings_.byte_size(); }

  // Both set one pointer for each lane, null for a lane of zeros. `find` leaves the coder as it is,
  // and gives a string that it has never seen a value above those of all that it has.
  void insert(const Column& column, Scratch& scratch, const uint64_t** lanes);
  void find(const Column& column, Scratch& scratch, const uint64_t** lanes) const;

  // Uses the coder up.
  Column decode(std::span<const Vector<uint64_t>> lanes, size_t rows);

 private:
  void encode_words(const Column& column, Scratch& scratch, const uint64_t** lanes) const;
  void insert_strings(const Column& flat, uint32_t* ids);

  DataType type_;
  size_t words_;
  // What null rows carry in their word lanes: a value from the data, so as not to widen its range.
  std::optional<std::array<uint64_t, 2>> null_words_;
  StringTable strings_;
  ColumnBuilder nested_values_;  // By id, since their encoding cannot be read back.
};

}  // namespace frazil

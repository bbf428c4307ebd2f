// Encodes one key column as arrays of integers, called lanes, and decodes it again.
//
// A fixed-width key has a lane that marks nulls, and one for each of its words. A string or nested
// key has a single lane: its id in a StringTable, or -1 for null.
#pragma once

#include <array>
#include <optional>

#include "frazil/column/string_table.h"

namespace frazil {

// All zeros unless one of the two is set.
struct Lane {
  uint64_t operator[](size_t row) const {
    return wide != nullptr ? wide[row] : narrow != nullptr ? static_cast<uint64_t>(narrow[row]) : 0;
  }
  bool is_zero() const { return wide == nullptr && narrow == nullptr; }

  const uint64_t* wide = nullptr;
  const int32_t* narrow = nullptr;
};

class KeyCoder {
 public:
  // One worker's buffers, and the cached codes of the last dictionary that it saw.
  struct Scratch {
    Vector<uint64_t> lanes[3];
    Vector<uint32_t> ids;
    Column dictionary;
    Vector<uint32_t> dictionary_codes;
    size_t table_size = 0;
  };

  explicit KeyCoder(const DataType& type);

  size_t lane_count() const { return words_ + 1; }
  size_t byte_size() const { return strings_.byte_size() + nested_bytes_; }

  bool has_strings() const { return words_ == 0 && !type_.is_null(); }
  size_t string_count() const { return strings_.size(); }

  // Both fill lane_count() lanes. `find` leaves the coder as it is, and gives -2 for a string never
  // seen.
  void insert(const Column& column, Scratch& scratch, Lane* lanes);
  void find(const Column& column, Scratch& scratch, Lane* lanes) const;

  // The coder is unusable after either of these.
  Column strings_by_id();
  Column decode(std::span<const Vector<uint64_t>> lanes, size_t rows);

 private:
  void encode_words(const Column& column, Scratch& scratch, Lane* lanes) const;
  void insert_strings(const Column& flat, uint32_t* ids);

  DataType type_;
  size_t words_;
  // What null rows carry in their word lanes: a value from the data, so as not to widen its range.
  std::optional<std::array<uint64_t, 2>> null_words_;
  StringTable strings_;
  // By id, since their encoding cannot be read back. In pieces, as growing one would take thrice.
  std::vector<Column> nested_values_;
  size_t nested_bytes_ = 0;
};

}  // namespace frazil

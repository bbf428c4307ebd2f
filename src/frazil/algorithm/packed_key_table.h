// Dense ids for keys of a fixed number of words: through a direct-mapped array while the range of
// the keys is small for their count, and else through a hash table with open addressing.
//
// Keys are passed word by word: all rows' first words, then all their second words.
#pragma once

#include "frazil/column/string_table.h"

namespace frazil {

class PackedKeyTable {
 public:
  PackedKeyTable(size_t words, size_t bits) : words_(words), bits_(bits) {}

  size_t size() const { return keys_.size() / words_; }
  size_t byte_size() const;
  // Key by key, in the order of their ids.
  const uint64_t* keys() const { return keys_.data(); }

  // Starts an empty table from distinct keys. An insert must follow before any find.
  void restore(const uint64_t* keys, size_t rows);
  void insert(const uint64_t* keys, size_t rows, uint32_t* ids, size_t expected_size);
  void find(const uint64_t* keys, size_t rows, uint32_t* ids) const;

 private:
  struct [[gnu::packed]] Slot {
    uint64_t tag;  // A key of one word, or the hash of a longer one.
    uint32_t id;
  };

  void reserve(size_t count);
  uint64_t tag_of(const uint64_t* key, size_t stride) const;
  template <bool kOneWord, typename Missing>
  void probe(const uint64_t* keys, size_t rows, uint32_t* ids, const Missing& missing) const;

  size_t words_;
  size_t bits_;
  Vector<uint64_t> keys_;
  Vector<uint32_t> direct_;
  Vector<Slot> slots_;
  int shift_ = 0;
};

}  // namespace frazil

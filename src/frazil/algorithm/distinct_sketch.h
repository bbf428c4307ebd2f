// Counts distinct hashes in at most 16 KiB: exactly up to kMostExact of them, and from there on as
// a HyperLogLog, whose standard error is 0.8%.
//
// The estimate depends only on the set of hashes, not on their order or on how sketches were
// merged. Not thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "frazil/memory/vector.h"

namespace frazil {

class DistinctSketch {
 public:
  static constexpr size_t kMostExact = 1024;

  // The hashes need not be well mixed.
  void add(uint64_t hash);
  void add(std::span<const uint64_t> hashes);
  void merge(const DistinctSketch& other) { merge(other.bytes()); }
  size_t estimate() const;

  // The state, which is valid until the next change, and merging a state that was copied out.
  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(uint64_t)};
  }
  void merge(std::string_view bytes);

 private:
  bool is_exact() const { return count_ <= kMostExact; }
  uint8_t* registers() { return reinterpret_cast<uint8_t*>(words_.data()); }
  void add_mixed(uint64_t hash);
  void grow();
  void switch_to_registers();

  // While it is exact, a hash table in which zero is a free slot. Then, one byte for each register.
  Vector<uint64_t> words_;
  size_t count_ = 0;
};

}  // namespace frazil

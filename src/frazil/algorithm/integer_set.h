// A set of integer keys that is quick to test: an exact bitmap where their span allows, and else a
// Bloom filter, which has a few false positives. Joins index with it and pass it to scans.
// Immutable once built.
#pragma once

#include "frazil/column/scalar.h"

namespace frazil {

class IntegerSet {
 public:
  static bool supports(const DataType& type);

  // The values of a flat column that are not null. `expected_tests` is the number of probes to
  // come: the more there are, the larger a bitmap is worth building.
  IntegerSet(const Column& keys, size_t expected_tests);

  bool is_exact() const { return exact_; }
  bool may_overlap(const Scalar& lower, const Scalar& upper) const;

  // For each row of a column of any form, whether its value may be in the set. A null gives
  // anything.
  Bitmap contains(const Column& column, Vector<uint64_t>& scratch) const;

  // For an exact set: how many values it has, and each row's position among them or kNoId.
  size_t size() const { return size_; }
  void rank(const Column& column, uint32_t* ranks, Vector<uint64_t>& scratch) const;

 private:
  void build_bitmap(std::span<const uint64_t> values);
  void build_bloom_filter(std::span<const uint64_t> values);

  bool is_signed_;
  bool exact_ = true;
  uint64_t low_ = 0;
  uint64_t span_ = 0;  // The highest value less the lowest.
  size_t size_ = 0;
  int bloom_shift_ = 0;
  Vector<uint64_t> words_;
  Vector<uint32_t> ranks_;  // The bits set before each word.
};

}  // namespace frazil

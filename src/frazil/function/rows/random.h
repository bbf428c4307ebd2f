// Random numbers for sampling and for breaking ties.
#pragma once

#include <optional>

#include "frazil/base/export.h"
#include "frazil/base/hash.h"
#include "frazil/function/segmented.h"
#include "frazil/syntax/declared_options.h"

namespace frazil {

// Fixes the seeds that calls without one draw from now on.
FRAZIL_EXPORT void set_random_seed(uint64_t seed);
uint64_t draw_seed();
std::optional<int64_t> seed_of(const DeclaredOptions& options);

// A UInt64 for each row, from its segment's generator. The function "random_words" gives the same.
Column random_words(const Segmented& rows, std::optional<int64_t> seed);

// A Weyl sequence through a mixing function: the same numbers on every platform.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(hash_word(seed)) {}

  uint64_t next() {
    state_ += kGoldenRatio;
    return fold_multiply(state_, state_ ^ kFractionOfE);
  }
  size_t below(size_t bound) { return scaled(next(), bound); }
  // Turns a result of next() into a number below `bound`.
  static size_t scaled(uint64_t word, size_t bound) {
    return static_cast<size_t>((uint128_t{word} * bound) >> 64);
  }

 private:
  uint64_t state_;
};

// A sample of rows. Without replacement it is the start of a Fisher-Yates shuffle: step `i` swaps
// the rows at `i` and at `i + random.below(rows - i)`.
struct Draw {
  size_t count;
  bool with_replacement;
  bool keeps_order;
  Random random;
};

// Hands each segment its generator. With a seed, all start alike, so that a segment's result does
// not depend on which others share its batch.
class SegmentRandom {
 public:
  explicit SegmentRandom(std::optional<int64_t> seed)
      : seed_(seed), seeds_(seed ? 0 : draw_seed()) {}
  Random next() { return Random(seed_ ? *seed_ : seeds_.next()); }

 private:
  std::optional<int64_t> seed_;
  Random seeds_;
};

}  // namespace frazil

#include "frazil/algorithm/integer_set.h"

#include <bit>
#include <mutex>

#include "frazil/algorithm/key_words.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/gather.h"
#include "frazil/column/string_table.h"
#include "frazil/context/long_loop.h"
#include "frazil/parallel/ranges.h"
#include "frazil/platform/cpu.h"

namespace frazil {
namespace {

constexpr uint64_t kMaxBitmapSpan = uint64_t{1} << 28;
// Clearing and ranking this many bits takes about as long as hashing one key.
constexpr uint64_t kBitsPerHash = 128;
// The bits and ranks of a wider span are mostly outside the processor's caches.
constexpr uint64_t kCachedSpan = uint64_t{1} << 25;
constexpr size_t kRowsAhead = 32;
constexpr size_t kBloomBitsPerKey = 16;
constexpr uint64_t kSignBit = uint64_t{1} << 63;

// Three bits within one word, so that a test touches one cache line.
uint64_t bloom_pattern(uint64_t hash) {
  const auto bit = [hash](int shift) { return uint64_t{1} << ((hash >> shift) & 63); };
  return bit(8) | bit(14) | bit(20);
}

// Returns `count` words, in which `mark(words, value)` has set bits for each value. Threads would
// fight over shared words, so each fills its own, as long as that is little beside its values.
template <typename Mark>
Vector<uint64_t> mark_all(std::span<const uint64_t> values, size_t count, Mark mark) {
  const size_t copies = std::clamp<size_t>(values.size() / (count + 2 * settings().batch_rows), 1,
                                           settings().threads);
  std::vector<Vector<uint64_t>> words(copies);
  parallel_for(copies, [&](size_t copy) {
    words[copy].resize(count, 0);
    const size_t first = copy * values.size() / copies;
    vectorized([=, own = words[copy].data()] {
      long_loop((copy + 1) * values.size() / copies - first,
                [=](size_t i) { mark(own, values[first + i]); });
    });
  });
  Ranges(copies > 1 ? count : 0).for_each([&](size_t, size_t first, size_t end) {
    for (const Vector<uint64_t>& other : std::span(words).subspan(1))
      std::transform(&other[first], other.data() + end, &words[0][first], &words[0][first],
                     std::bit_or());
  });
  return std::move(words[0]);
}

}  // namespace

bool IntegerSet::supports(const DataType& type) {
  return is_integer_storage(type.storage()) && type.width() <= sizeof(uint64_t);
}

IntegerSet::IntegerSet(const Column& keys, size_t expected_tests)
    : is_signed_(keys.type().physical().is_signed_integer()) {
  const Column valid =
      keys.validity() ? take(keys, Indices::of_set_bits(keys.validity(), keys.size())) : keys;
  Vector<uint64_t> scratch;
  const std::span<const uint64_t> values(key_words(valid, 0, scratch), valid.size());
  const uint64_t flip = is_signed_ ? 0 : kSignBit;
  int64_t low = INT64_MAX;
  int64_t high = INT64_MIN;
  std::mutex mutex;
  Ranges(values.size()).for_each([&](size_t, size_t first, size_t end) {
    const auto [least, most] = vectorized([=] {
      std::pair<int64_t, int64_t> found{INT64_MAX, INT64_MIN};
      for (size_t i = first; i < end; ++i) {
        const auto value = static_cast<int64_t>(values[i] ^ flip);
        found = {std::min(found.first, value), std::max(found.second, value)};
      }
      return found;
    });
    const std::scoped_lock lock(mutex);
    low = std::min(low, least);
    high = std::max(high, most);
  });
  if (!values.empty()) {
    low_ = low ^ flip;
    span_ = static_cast<uint64_t>(high) - low;
  }
  exact_ = span_ <= std::min(kMaxBitmapSpan, kBitsPerHash * (values.size() + expected_tests));
  exact_ ? build_bitmap(values) : build_bloom_filter(values);
}

void IntegerSet::build_bitmap(std::span<const uint64_t> values) {
  // One clear bit past the end stands for every value out of range.
  words_ = mark_all(values, (span_ + 1) / 64 + 1, [low = low_](uint64_t* words, uint64_t value) {
    words[(value - low) / 64] |= uint64_t{1} << ((value - low) % 64);
  });
  ranks_.resize(words_.size());
  size_ = vectorized([words = words_.data(), ranks = ranks_.data(), count = words_.size()] {
    uint32_t before = 0;
    for (size_t w = 0; w < count; ++w) {
      ranks[w] = before;
      before += std::popcount(words[w]);
    }
    return before;
  });
}

void IntegerSet::build_bloom_filter(std::span<const uint64_t> values) {
  const size_t count = std::bit_ceil(values.size() * kBloomBitsPerKey / 64 + 64);
  bloom_shift_ = 64 - std::countr_zero(count);
  size_ = values.size();
  words_ = mark_all(values, count, [shift = bloom_shift_](uint64_t* words, uint64_t value) {
    const uint64_t hash = hash_word(value);
    words[hash >> shift] |= bloom_pattern(hash);
  });
}

bool IntegerSet::may_overlap(const Scalar& lower, const Scalar& upper) const {
  if (size_ == 0) return false;
  Vector<uint64_t> scratch;
  const uint64_t flip = is_signed_ ? kSignBit : 0;
  const uint64_t from = lower.is_null() ? 0 : *key_words(lower.column(), 0, scratch) ^ flip;
  const uint64_t to = upper.is_null() ? UINT64_MAX : *key_words(upper.column(), 0, scratch) ^ flip;
  return to >= (low_ ^ flip) && from <= (low_ ^ flip) + span_;
}

Bitmap IntegerSet::contains(const Column& column, Vector<uint64_t>& scratch) const {
  const uint64_t* values = key_words(column, 0, scratch);
  const uint64_t* words = words_.data();
  if (exact_) {
    const size_t rows = column.size();
    Vector<uint32_t> bits(rows);
    vectorized([=, out = bits.data(), low = low_, beyond = span_ + 1] {
      for (size_t row = 0; row < rows; ++row) {
        out[row] = static_cast<uint32_t>(std::min(values[row] - low, beyond));
      }
    });
    return gather_bits(Bitmap(words_.share()), std::move(bits));
  }
  return vectorized([=, rows = column.size(), shift = bloom_shift_] {
    return Bitmap::from_test(rows, [=](size_t row) {
      const uint64_t hash = hash_word(values[row]);
      return (bloom_pattern(hash) & ~words[hash >> shift]) == 0;
    });
  });
}

void IntegerSet::rank(const Column& column, uint32_t* ranks, Vector<uint64_t>& scratch) const {
  FRAZIL_CHECK(exact_);
  const size_t rows = column.size();
  const uint64_t* values = key_words(column, 0, scratch);
  vectorized([=, words = words_.data(), before = ranks_.data(), low = low_, beyond = span_ + 1,
              is_full = size_ == span_ + 1] {
    if (is_full) {
      for (size_t row = 0; row < rows; ++row) {
        ranks[row] = values[row] - low < beyond ? static_cast<uint32_t>(values[row] - low) : kNoId;
      }
      return;
    }
    const auto rank_row = [=](size_t row) {
      const uint64_t bit = std::min(values[row] - low, beyond);
      const uint64_t up_to_bit = words[bit / 64] << (63 - bit % 64);
      const auto absent = static_cast<uint32_t>((up_to_bit >> 63) - 1);
      ranks[row] = (before[bit / 64] + std::popcount(up_to_bit) - 1) | absent;
    };
    if (beyond <= kCachedSpan) return long_loop(rows, rank_row);
    long_loop(rows, [=](size_t row) {
      const uint64_t coming = values[std::min(row + kRowsAhead, rows - 1)];
      const uint64_t word = std::min(coming - low, beyond) / 64;
      __builtin_prefetch(words + word);
      __builtin_prefetch(before + word);
      rank_row(row);
    });
  });
  if (const Bitmap validity = column.row_validity()) {
    for (size_t row = 0; row < rows; ++row) ranks[row] = validity[row] ? ranks[row] : kNoId;
  }
}

}  // namespace frazil

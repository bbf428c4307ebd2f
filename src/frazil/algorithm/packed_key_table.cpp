#include "frazil/algorithm/packed_key_table.h"

#include <bit>

#include "frazil/base/check.h"
#include "frazil/context/long_loop.h"
#include "frazil/platform/cpu.h"

namespace frazil {
namespace {

// An array with this many entries for each key takes a few times the memory of a hash table, and is
// still quicker.
constexpr size_t kDirectEntriesPerKey = 32;
constexpr size_t kMaxDirectBits = 28;
// The entries of more keys do not stay in a core's cache.
constexpr size_t kCachedKeys = 200'000;
// Rows hashed and prefetched together.
constexpr size_t kBlockRows = 64;

bool has_missing(const uint32_t* ids, size_t rows) {
  return vectorized([=] {
    uint32_t greatest = 0;
    for (size_t row = 0; row < rows; ++row) greatest = std::max(greatest, ids[row]);
    return greatest == kNoId;
  });
}

}  // namespace

size_t PackedKeyTable::byte_size() const {
  return keys_.capacity() * sizeof(uint64_t) + direct_.size() * sizeof(uint32_t) +
         slots_.size() * sizeof(Slot);
}

uint64_t PackedKeyTable::tag_of(const uint64_t* key, size_t stride) const {
  uint64_t tag = key[0];
  for (size_t word = 1; word < words_; ++word) tag = hash_word(tag) + key[word * stride];
  return tag;
}

void PackedKeyTable::restore(const uint64_t* keys, size_t rows) {
  keys_.resize(rows * words_);
  for (size_t word = 0; word < words_; ++word) {
    for (size_t row = 0; row < rows; ++row) keys_[row * words_ + word] = keys[word * rows + row];
  }
}

void PackedKeyTable::reserve(size_t count) {
  if (!direct_.empty() || count * 2 <= slots_.size()) return;
  if (count > kMaxColumnRows) fail<ComputeError>("more than {} distinct keys", kMaxColumnRows);
  slots_ = {};
  const auto stored = static_cast<uint32_t>(size());
  if (bits_ <= kMaxDirectBits && (size_t{1} << bits_) <= count * kDirectEntriesPerKey) {
    direct_.resize(size_t{1} << bits_);
    long_loop(direct_.size(), [all = direct_.data()](size_t i) { all[i] = kNoId; });
    long_loop(stored, [&](size_t id) { direct_[keys_[id]] = id; });
    return;
  }
  const size_t capacity = std::bit_ceil(count * 2 + 2);
  slots_.resize(capacity);
  long_loop(capacity, [all = slots_.data()](size_t i) { all[i] = {UINT64_MAX, kNoId}; });
  shift_ = 64 - std::countr_zero(capacity);
  long_loop(stored, [&](uint32_t id) {
    const uint64_t tag = tag_of(&keys_[id * words_], 1);
    size_t position = hash_word(tag) >> shift_;
    while (slots_[position].id != kNoId) position = (position + 1) & (capacity - 1);
    slots_[position] = {tag, id};
  });
}

template <bool kOneWord, typename Missing>
void PackedKeyTable::probe(const uint64_t* keys, size_t rows, uint32_t* ids,
                           const Missing& missing) const {
  const Slot* slots = slots_.data();
  const size_t mask = slots_.size() - 1;
  const int shift = shift_;
  const auto same_key = [&](uint32_t id, size_t row) {
    for (size_t word = 0; word < words_ && !kOneWord; ++word) {
      if (keys_[id * words_ + word] != keys[word * rows + row]) return false;
    }
    return true;
  };
  uint64_t tags[kBlockRows];
  size_t positions[kBlockRows];
  for (size_t start = 0; start < rows; start += kBlockRows) {
    const size_t count = std::min(kBlockRows, rows - start);
    for (size_t i = 0; i < count; ++i) {
      tags[i] = kOneWord ? keys[start + i] : tag_of(keys + start + i, rows);
      positions[i] = hash_word(tags[i]) >> shift;
      __builtin_prefetch(slots + positions[i]);
    }
    for (size_t i = 0; i < count; ++i) {
      for (size_t position = positions[i];; position = (position + 1) & mask) {
        const Slot slot = slots[position];
        if (slot.id == kNoId) {
          ids[start + i] = missing(start + i, position, tags[i]);
          break;
        }
        if (slot.tag == tags[i] && same_key(slot.id, start + i)) {
          ids[start + i] = slot.id;
          break;
        }
      }
    }
  }
}

void PackedKeyTable::insert(const uint64_t* keys, size_t rows, uint32_t* ids,
                            size_t expected_size) {
  reserve(std::max(size() + rows, expected_size));
  auto next = static_cast<uint32_t>(size());
  keys_.reserve((next + rows) * words_);
  uint64_t* stored = keys_.data();
  if (!direct_.empty()) {
    uint32_t* direct = direct_.data();
    // Looking all keys up first lets the cache misses overlap, and usually leaves few to insert.
    find(keys, rows, ids);
    const uint32_t* end = ids + (has_missing(ids, rows) ? rows : 0);
    for (uint32_t* id = ids; id != end; ++id) {
      if (*id != kNoId) continue;
      const uint64_t key = keys[id - ids];
      const bool is_new = direct[key] == kNoId;
      *id = direct[key] = is_new ? next : direct[key];
      stored[next] = key;
      next += is_new ? 1 : 0;
    }
  } else {
    const auto add = [&, words = words_, slots = slots_.data()](size_t row, size_t position,
                                                                uint64_t tag) {
      for (size_t word = 0; word < words; ++word) {
        stored[next * words + word] = keys[word * rows + row];
      }
      slots[position] = {tag, next};
      return next++;
    };
    words_ == 1 ? probe<true>(keys, rows, ids, add) : probe<false>(keys, rows, ids, add);
  }
  keys_.resize(next * words_);
}

void PackedKeyTable::find(const uint64_t* keys, size_t rows, uint32_t* ids) const {
  const auto absent = [](size_t, size_t, uint64_t) { return kNoId; };
  if (keys_.empty()) {
    std::fill_n(ids, rows, kNoId);
  } else if (!direct_.empty()) {
    const uint32_t* direct = direct_.data();
    size_t row = 0;
    for (; size() > kCachedKeys && row + kBlockRows < rows; ++row) {
      __builtin_prefetch(direct + keys[row + kBlockRows]);
      ids[row] = direct[keys[row]];
    }
#pragma GCC unroll 4
    for (; row < rows; ++row) ids[row] = direct[keys[row]];
  } else if (words_ == 1) {
    probe<true>(keys, rows, ids, absent);
  } else {
    probe<false>(keys, rows, ids, absent);
  }
}

}  // namespace frazil

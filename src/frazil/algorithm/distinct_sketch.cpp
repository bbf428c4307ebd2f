#include "frazil/algorithm/distinct_sketch.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "frazil/base/hash.h"

namespace frazil {
namespace {

constexpr int kRegisterBits = 14;
constexpr size_t kRegisters = size_t{1} << kRegisterBits;
// A state of registers has one more word, so that its odd length tells it from a table.
constexpr size_t kRegisterWords = kRegisters / sizeof(uint64_t) + 1;
constexpr size_t kHighestRank = 64 - kRegisterBits + 1;

// Never zero. The estimate needs better mixing than a hash table does.
uint64_t mixed_for_sketch(uint64_t hash) {
  hash = (hash ^ (hash >> 32)) * kGoldenRatio;
  hash = (hash ^ (hash >> 29)) * kFractionOfE;
  hash = (hash ^ (hash >> 32)) * kFractionOfPi;
  return hash == 0 ? kGoldenRatio : hash;
}

void raise_register(uint8_t* registers, uint64_t hash) {
  constexpr uint64_t kStop = uint64_t{1} << (kRegisterBits - 1);
  const auto rank = static_cast<uint8_t>(std::countl_zero(hash << kRegisterBits | kStop) + 1);
  uint8_t& held = registers[hash >> (64 - kRegisterBits)];
  held = std::max(held, rank);
}

// What the empty registers add to the harmonic sum, given their share of all: x + the sum of
// x^(2^k) 2^(k-1). It removes the bias for small counts (Ertl, 2017).
double weight_of_empty(double share) {
  double sum = share;
  for (double power = share * share, factor = 1; sum + power * factor != sum; factor *= 2) {
    sum += power * factor;
    power *= power;
  }
  return sum;
}

}  // namespace

void DistinctSketch::add(uint64_t hash) { add_mixed(mixed_for_sketch(hash)); }

void DistinctSketch::add(std::span<const uint64_t> hashes) {
  size_t done = 0;
  while (done < hashes.size() && is_exact()) add(hashes[done++]);
  uint8_t* held = registers();
  for (const uint64_t hash : hashes.subspan(done)) raise_register(held, mixed_for_sketch(hash));
}

void DistinctSketch::add_mixed(uint64_t hash) {
  if (!is_exact()) return raise_register(registers(), hash);
  if (count_ * 2 >= words_.size() && count_ < kMostExact) grow();
  const size_t mask = words_.size() - 1;
  size_t slot = (hash >> 32) & mask;
  for (; words_[slot] != 0; slot = (slot + 1) & mask) {
    if (words_[slot] == hash) return;
  }
  words_[slot] = hash;
  if (++count_ > kMostExact) switch_to_registers();
}

void DistinctSketch::grow() {
  const Vector<uint64_t> old =
      std::exchange(words_, Vector<uint64_t>(std::max<size_t>(16, words_.size() * 2), 0));
  count_ = 0;
  for (const uint64_t hash : old) {
    if (hash != 0) add_mixed(hash);
  }
}

void DistinctSketch::switch_to_registers() {
  const Vector<uint64_t> old = std::exchange(words_, Vector<uint64_t>(kRegisterWords, 0));
  count_ = kMostExact + 1;
  for (const uint64_t hash : old) {
    if (hash != 0) raise_register(registers(), hash);
  }
}

void DistinctSketch::merge(std::string_view bytes) {
  if (bytes.size() != kRegisterWords * sizeof(uint64_t)) {
    for (size_t i = 0; i < bytes.size(); i += sizeof(uint64_t)) {
      if (const auto hash = load<uint64_t>(bytes.data() + i); hash != 0) add_mixed(hash);
    }
    return;
  }
  if (is_exact()) switch_to_registers();
  uint8_t* held = registers();
  for (size_t i = 0; i < kRegisters; ++i)
    held[i] = std::max(held[i], static_cast<uint8_t>(bytes[i]));
}

size_t DistinctSketch::estimate() const {
  if (is_exact()) return count_;
  std::array<uint32_t, kHighestRank + 1> with_rank{};
  for (const char rank : bytes().substr(0, kRegisters)) ++with_rank[static_cast<uint8_t>(rank)];
  constexpr auto kCount = static_cast<double>(kRegisters);
  double harmonic = 0;
  for (size_t rank = kHighestRank; rank > 0; --rank) harmonic = (harmonic + with_rank[rank]) / 2;
  harmonic += kCount * weight_of_empty(with_rank[0] / kCount);
  const double estimate = kCount * kCount / (2 * std::numbers::ln2) / harmonic;
  return std::max(count_, static_cast<size_t>(std::llround(estimate)));
}

}  // namespace frazil

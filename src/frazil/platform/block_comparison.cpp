#include "frazil/platform/block_comparison.h"

#include <type_traits>

#include "frazil/platform/lanes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "frazil/platform/block_comparison.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if FRAZIL_HAS_LANES
HWY_BEFORE_NAMESPACE();
namespace frazil::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <BlockTest kTest, typename Lanes>
HWY_INLINE auto test_lanes(Lanes a, Lanes b) {
  if constexpr (!std::is_floating_point_v<hn::TFromV<Lanes>>) {
    if constexpr (kTest == BlockTest::Equal) {
      return hn::Eq(a, b);
    } else {
      return hn::Lt(a, b);
    }
  } else if constexpr (kTest == BlockTest::Equal) {
    return hn::Or(hn::Eq(a, b), hn::And(hn::IsNaN(a), hn::IsNaN(b)));
  } else {
    return hn::AndNot(hn::Ge(a, b), hn::Eq(a, a));
  }
}

template <typename Tag>
HWY_INLINE uint64_t bits_of(Tag tag, hn::Mask<Tag> mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

template <BlockTest kTest, typename T>
size_t compare_blocks(BlockSequence<T> left, BlockSequence<T> right, size_t blocks, uint64_t flip,
                      uint64_t* words) {
  const hn::ScalableTag<T> tag;
  const size_t left_stride = left.repeats ? 0 : 64;
  const size_t right_stride = right.repeats ? 0 : 64;
  for (size_t w = 0; w < blocks; ++w) {
    const T* left_block = left.values + w * left_stride;
    const T* right_block = right.values + w * right_stride;
    uint64_t word = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < 64; i += hn::Lanes(tag)) {
      read_ahead(left_block + i);
      word |= bits_of(tag, test_lanes<kTest>(hn::LoadU(tag, left_block + i),
                                             hn::LoadU(tag, right_block + i)))
              << i;
    }
    words[w] = word ^ flip;
  }
  return blocks;
}

size_t compare_halves(const uint64_t* left, const uint64_t* right, EqualHalves& halves) {
  const hn::ScalableTag<uint64_t> tag;
#pragma GCC unroll 8
  for (size_t i = 0; i < 64; i += hn::Lanes(tag)) {
    hn::Vec<decltype(tag)> heads[2];
    hn::Vec<decltype(tag)> tails[2];
    read_ahead(left + 2 * i);
    hn::LoadInterleaved2(tag, left + 2 * i, heads[0], tails[0]);
    hn::LoadInterleaved2(tag, right + 2 * i, heads[1], tails[1]);
    halves.heads |= bits_of(tag, hn::Eq(heads[0], heads[1])) << i;
    halves.tails |= bits_of(tag, hn::Eq(tails[0], tails[1])) << i;
  }
  return 64;
}

}  // namespace frazil::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace frazil {

template <BlockTest kTest, typename T>
size_t compare_blocks_with_simd(BlockSequence<T> left, BlockSequence<T> right, size_t blocks,
                                uint64_t flip, uint64_t* words) {
  return FRAZIL_IN_LANES(compare_blocks<kTest>(left, right, blocks, flip, words));
}

EqualHalves equal_halves(const void* left, const void* right, size_t count) {
  const auto* own = static_cast<const uint64_t*>(left);
  const auto* other = static_cast<const uint64_t*>(right);
  EqualHalves halves;
  for (size_t i = count == 64 ? FRAZIL_IN_LANES(compare_halves(own, other, halves)) : 0; i < count;
       ++i) {
    halves.heads |= uint64_t{load<uint64_t>(own + 2 * i) == load<uint64_t>(other + 2 * i)} << i;
    halves.tails |= uint64_t{load<uint64_t>(own + 2 * i + 1) == load<uint64_t>(other + 2 * i + 1)}
                    << i;
  }
  return halves;
}

#define FRAZIL_COMPARES(Test, T)                                                                   \
  template size_t compare_blocks_with_simd<BlockTest::Test, T>(BlockSequence<T>, BlockSequence<T>, \
                                                               size_t, uint64_t, uint64_t*)
FRAZIL_COMPARES(Equal, uint8_t);
FRAZIL_COMPARES(Equal, uint16_t);
FRAZIL_COMPARES(Equal, uint32_t);
FRAZIL_COMPARES(Equal, uint64_t);
FRAZIL_COMPARES(Equal, float);
FRAZIL_COMPARES(Equal, double);
FRAZIL_COMPARES(Less, uint8_t);
FRAZIL_COMPARES(Less, uint16_t);
FRAZIL_COMPARES(Less, uint32_t);
FRAZIL_COMPARES(Less, uint64_t);
FRAZIL_COMPARES(Less, int8_t);
FRAZIL_COMPARES(Less, int16_t);
FRAZIL_COMPARES(Less, int32_t);
FRAZIL_COMPARES(Less, int64_t);
FRAZIL_COMPARES(Less, float);
FRAZIL_COMPARES(Less, double);
#undef FRAZIL_COMPARES

}  // namespace frazil
#endif

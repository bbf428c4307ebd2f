#include "frazil/platform/few_keys.h"

#include "frazil/base/numbers.h"
#include "frazil/platform/lanes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "frazil/platform/few_keys.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if FRAZIL_HAS_LANES
HWY_BEFORE_NAMESPACE();
namespace frazil::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

size_t find_among_few(const uint64_t* keys, size_t count, const uint64_t* known, size_t known_count,
                      uint32_t* places) {
  const hn::ScalableTag<uint64_t> tag;
  const hn::Rebind<uint32_t, decltype(tag)> narrow;
  if (known_count > hn::Lanes(tag)) return 0;
  const auto absent = hn::Set(tag, known_count);
  size_t row = 0;
  for (; row + hn::Lanes(tag) <= count; row += hn::Lanes(tag)) {
    auto heads = absent;
    auto tails = absent;
    read_ahead(keys + 2 * row);
    read_ahead(keys + 2 * row + 8);
    hn::LoadInterleaved2(tag, keys + 2 * row, heads, tails);
    auto found = absent;
    for (size_t i = 0; i < known_count; ++i) {
      const auto same = hn::And(hn::Eq(heads, hn::Set(tag, load<uint64_t>(known + 2 * i))),
                                hn::Eq(tails, hn::Set(tag, load<uint64_t>(known + 2 * i + 1))));
      found = hn::IfThenElse(same, hn::Set(tag, i), found);
    }
    if (!hn::AllFalse(tag, hn::Eq(found, absent))) break;
    hn::StoreU(hn::TruncateTo(narrow, found), narrow, places + row);
  }
  return row;
}

}  // namespace frazil::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace frazil {

size_t find_among_few_with_simd(const void* keys, size_t count, const void* known,
                                size_t known_count, uint32_t* places) {
  return FRAZIL_IN_LANES(find_among_few(static_cast<const uint64_t*>(keys), count,
                                        static_cast<const uint64_t*>(known), known_count, places));
}

}  // namespace frazil
#endif

#include "frazil/platform/selection.h"

#include <array>
#include <bit>

#include "frazil/base/numbers.h"
#include "frazil/platform/lanes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "frazil/platform/selection.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if FRAZIL_HAS_LANES
HWY_BEFORE_NAMESPACE();
namespace frazil::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// For each byte, the positions of its set bits.
constexpr auto kBitPositions = [] {
  std::array<std::array<uint32_t, 8>, 256> table{};
  for (size_t byte = 0; byte < 256; ++byte) {
    for (uint32_t bit = 0, count = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte][count++] = bit;
    }
  }
  return table;
}();

// Appends the lanes that the lowest bits of `word` mark, and writes a whole vector.
template <typename Tag>
HWY_INLINE void append_marked(Tag tag, hn::Vec<Tag> values, uint64_t word, hn::TFromD<Tag>*& out) {
  const uint64_t bits = word & low_bits(hn::Lanes(tag));
  // Below 16 lanes, Highway's Compress builds its table anew for each call.
  if constexpr (hn::MaxLanes(Tag()) > 8) {
    hn::StoreU(hn::Compress(values, hn::LoadMaskBits(tag, reinterpret_cast<const uint8_t*>(&bits))),
               tag, out);
  } else {
    const auto positions = hn::LoadU(hn::Rebind<uint32_t, Tag>(), kBitPositions[bits].data());
    if constexpr (sizeof(*out) == sizeof(uint32_t)) {
      hn::StoreU(hn::TableLookupLanes(values, hn::IndicesFromVec(tag, positions)), tag, out);
    } else {
      hn::StoreU(
          hn::TableLookupLanes(values, hn::IndicesFromVec(tag, hn::PromoteTo(tag, positions))), tag,
          out);
    }
  }
  out += std::popcount(bits);
}

// Gives each of 32 bits a twin beside it.
HWY_INLINE uint64_t doubled_bits(uint64_t bits) {
  bits = (bits | bits << 16) & 0x0000ffff0000ffff;
  bits = (bits | bits << 8) & 0x00ff00ff00ff00ff;
  bits = (bits | bits << 4) & 0x0f0f0f0f0f0f0f0f;
  bits = (bits | bits << 2) & 0x3333333333333333;
  return ((bits | bits << 1) & 0x5555555555555555) * 3;
}

// A value takes `kParts` lanes.
template <typename T, size_t kParts>
size_t select_values(const void* values, Selection rows, void* target) {
  const hn::ScalableTag<T> tag;
  // Where a vector would give fewer than two values, copying them singly is quicker.
  if (rows.count * hn::Lanes(tag) < 2 * kParts * rows.end) return 0;
  const T* in = static_cast<const T*>(values);
  T* const first = static_cast<T*>(target);
  T* out = first;
  const T* end = first + rows.count * kParts;
  // With so many results to come, a whole block of values is there to read, and room to write it.
  for (const uint64_t* next = rows.words; static_cast<size_t>(end - out) >= 64 * kParts; ++next) {
    for (size_t part = 0; part < kParts; ++part) {
      const uint64_t word = kParts == 1 ? *next : doubled_bits(*next >> (32 * part) & UINT32_MAX);
#pragma GCC unroll 16
      for (size_t i = 0; i < 64; i += hn::Lanes(tag), in += hn::Lanes(tag)) {
        read_ahead(in);
        append_marked(tag, hn::LoadU(tag, in), word >> i, out);
      }
    }
  }
  return static_cast<size_t>(out - first) / kParts;
}

size_t list_rows(Selection rows, uint32_t* out) {
  // With fewer bits than this in a word, visiting each is quicker.
  constexpr size_t kSparseWordBits = 3;
  if (rows.count * 64 < rows.end * kSparseWordBits) return 0;
  const hn::ScalableTag<uint32_t> tag;
  auto numbers = hn::Iota(tag, 0);
  for (size_t w = 0; w * 64 < rows.end; ++w) {
    const uint64_t word = rows.words[w];
#pragma GCC unroll 16
    for (size_t i = 0; i < 64; i += hn::Lanes(tag)) {
      append_marked(tag, numbers, word >> i, out);
      numbers = hn::Add(numbers, hn::Set(tag, hn::Lanes(tag)));
    }
  }
  return rows.count;
}

}  // namespace frazil::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace frazil {

#if FRAZIL_X86
namespace {

FRAZIL_AVX2 size_t select_bits_avx2(const uint8_t* bytes, size_t shift, Selection rows,
                                    uint64_t* out) {
  uint64_t pending = 0;
  size_t done = 0;
  for (size_t w = 0; w * 64 < rows.end; ++w) {
    const uint64_t source = (load<uint64_t>(bytes + 8 * w) >> shift) |
                            (uint64_t{bytes[8 * w + 8]} << 1 << (63 - shift));
    const uint64_t kept = _pext_u64(source, rows.words[w]);
    const size_t used = done % 64;
    const size_t count = std::popcount(rows.words[w]);
    out[done / 64] = pending |= kept << used;
    pending = used + count < 64 ? pending : kept >> 1 >> (63 - used);
    done += count;
  }
  out[done / 64] = pending;
  return done;
}

}  // namespace
#endif

size_t select_values_with_simd(const void* values, size_t width, Selection rows, void* out) {
  if (width == 4) return FRAZIL_IN_LANES(select_values<uint32_t, 1>(values, rows, out));
  if (width == 8) return FRAZIL_IN_LANES(select_values<uint64_t, 1>(values, rows, out));
  return width == 16 ? FRAZIL_IN_LANES(select_values<uint64_t, 2>(values, rows, out)) : 0;
}

size_t select_bits_with_simd([[maybe_unused]] const uint8_t* bytes, [[maybe_unused]] size_t offset,
                             [[maybe_unused]] Selection rows, [[maybe_unused]] uint64_t* out) {
#if FRAZIL_X86
  if (use_avx2()) return select_bits_avx2(bytes + offset / 8, offset % 8, rows, out);
#endif
  return 0;
}

size_t list_rows_with_simd(Selection rows, uint32_t* out) {
  return FRAZIL_IN_LANES(list_rows(rows, out));
}

}  // namespace frazil
#endif

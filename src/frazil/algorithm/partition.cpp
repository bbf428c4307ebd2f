#include "frazil/algorithm/partition.h"

#include <bit>

#include "frazil/algorithm/key_words.h"
#include "frazil/column/gather.h"
#include "frazil/column/row_bytes.h"
#include "frazil/column/string_table.h"
#include "frazil/context/long_loop.h"
#include "frazil/parallel/ranges.h"
#include "frazil/platform/block_comparison.h"
#include "frazil/platform/cpu.h"
#include "frazil/platform/selection.h"

namespace frazil {
namespace {

constexpr size_t kShortSegment = 8;
// With fewer ranges of rows than this, a single pass on one thread is faster.
constexpr size_t kFewestRanges = 8;
constexpr int kBucketBits = 8;
constexpr size_t kPrefetchDistance = 16;

Column string_hashes(const Column& column) {
  if (!column.is_flat() && column.base().size() < column.size()) {
    const Column of_base = string_hashes(column.base());
    return column.is_constant() ? Column::constant(of_base, column.size())
                                : take(of_base, column.indices());
  }
  const Column flat =
      column.type().is_nested() ? encode_rows(column, RowBytes::Key) : flatten(column);
  Vector<uint64_t> hashes(flat.size());
  const View* views = flat.views();
  const Buffer* heaps = flat.heap_data();
  for (size_t row = 0; row < hashes.size(); ++row) {
    // Rows that were gathered have their strings all over the heaps.
    if (heaps != nullptr && row + kPrefetchDistance < hashes.size())
      __builtin_prefetch(views[row + kPrefetchDistance].text(heaps).data());
    hashes[row] = hash_view(views[row], heaps);
  }
  return Column::of_values(UInt64, hashes.release());
}

GroupedRows group_rows_in_passes(std::span<const uint32_t> ids, size_t groups) {
  Vector<uint32_t> rows(ids.size());
  Vector<uint32_t> offsets(groups + 1, 0);
  Vector<uint64_t> words(ids.size() / 64);
  for (uint32_t group = 0; group < groups; ++group) {
    std::array<uint32_t, 64> wanted;
    wanted.fill(group);
    const size_t blocks = compare_blocks_with_simd<BlockTest::Equal, uint32_t>(
        {ids.data(), false}, {wanted.data(), true}, words.size(), 0, words.data());
    uint32_t* out = rows.data() + offsets[group];
    const size_t count = Bitmap(words.share()).count_set(blocks * 64);
    if (list_rows_with_simd({words.data(), blocks * 64, count}, out) == count) {
      out += count;
    } else {
      for (uint32_t w = 0; w < blocks; ++w) {
        for (uint64_t word = words[w]; word != 0; word &= word - 1)
          *out++ = w * 64 + std::countr_zero(word);
      }
    }
    // The last write may land in the padding.
    for (size_t row = blocks * 64; row < ids.size(); ++row) {
      *out = static_cast<uint32_t>(row);
      out += ids[row] == group ? 1 : 0;
    }
    offsets[group + 1] = static_cast<uint32_t>(out - rows.data());
  }
  rows.resize(offsets.back());
  return {std::move(rows), std::move(offsets)};
}

}  // namespace

Vector<uint64_t> hash_rows(std::span<const Column> keys, size_t rows, uint64_t seed) {
  Vector<uint64_t> hashes(rows, hash_word(seed));
  Vector<uint64_t> scratch;
  uint64_t* out = hashes.data();
  for (const Column& key : keys) {
    if (key.type().is_null()) continue;
    const Bitmap validity = key.row_validity();
    const Indices nulls = validity ? Indices::of_set_bits(invert(validity, rows), rows) : Indices();
    Vector<uint64_t> of_nulls = nulls.empty() ? Vector<uint64_t>() : Vector<uint64_t>(nulls.size());
    const Column words = key_word_count(key.type()) > 0 ? key : string_hashes(key);
    for (size_t part = 0; part < key_word_count(words.type()); ++part) {
      const uint64_t* values = key_words(words, part, scratch);
      // Nulls are hashed on their own, which leaves no branch in the long loop.
      for (size_t i = 0; i < nulls.size(); ++i)
        of_nulls[i] = hash_combine(out[nulls[i]], kFractionOfE);
      vectorized([=] {
#pragma GCC unroll 4
        for (size_t row = 0; row < rows; ++row) out[row] = hash_combine(out[row], values[row]);
      });
      for (size_t i = 0; i < nulls.size(); ++i) out[nulls[i]] = of_nulls[i];
    }
  }
  return hashes;
}

GroupedRows group_rows(std::span<const uint32_t> ids, size_t groups) {
  if (groups == 1 && std::ranges::find(ids, kNoId) == ids.end()) {
    Vector<uint32_t> whole(2, 0);
    whole[1] = static_cast<uint32_t>(ids.size());
    return {Indices::range(0, ids.size()), std::move(whole)};
  }
  if (groups <= kHandfulOfGroups && ids.size() <= kRowsBetweenStops)
    return group_rows_in_passes(ids, groups);
  // Shifted by two, so that kNoId counts at 1, and filling leaves the offsets in place.
  Vector<uint32_t> offsets(groups + 2, 0);
  uint32_t* next = offsets.data();
  long_loop(ids.size(), [=](size_t row) { ++next[static_cast<uint32_t>(ids[row] + 2)]; });
  next[1] = 0;
  for (size_t i = 2; i < groups + 2; ++i) next[i] += next[i - 1];
  Vector<uint32_t> rows(offsets.back());
  uint32_t* out = rows.data();
  long_loop(ids.size(), [=](size_t row) {
    if (ids[row] != kNoId) out[next[ids[row] + 1]++] = row;
  });
  offsets.resize(groups + 1);
  return {std::move(rows), std::move(offsets)};
}

// Rows go first to buckets of neighbouring ids, each of which one thread then sorts in its cache.
GroupedRows group_rows_in_parallel(std::span<const uint32_t> ids, size_t groups) {
  const Ranges ranges(ids.size());
  if (ranges.count() < kFewestRanges || groups == 0) return group_rows(ids, groups);
  const int shift = std::max<int>(std::bit_width(groups - 1) - kBucketBits, 0);
  const size_t buckets = ((groups - 1) >> shift) + 1;
  const auto for_each_kept = [ids](size_t first, size_t end, auto visit) {
    for (size_t row = first; row < end; ++row) {
      if (ids[row] != kNoId) visit(ids[row], static_cast<uint32_t>(row));
    }
  };

  Vector<uint32_t> places(ranges.count() * buckets, 0);
  ranges.for_each([&](size_t range, size_t first, size_t end) {
    for_each_kept(first, end, [shift, counts = &places[range * buckets]](uint32_t id, uint32_t) {
      ++counts[id >> shift];
    });
  });
  Vector<uint32_t> starts(buckets + 1, 0);
  for (size_t bucket = 0, total = 0; bucket < buckets; starts[++bucket] = total) {
    for (size_t i = bucket; i < places.size(); i += buckets)
      total += std::exchange(places[i], total);
  }
  Vector<uint32_t> rows(starts.back());
  Vector<uint32_t> moved_ids(shift > 0 ? rows.size() : 0);
  ranges.for_each([&](size_t range, size_t first, size_t end) {
    for_each_kept(first, end,
                  [shift, next = &places[range * buckets], to_rows = rows.data(),
                   to_ids = moved_ids.data()](uint32_t id, uint32_t row) {
                    const uint32_t place = next[id >> shift]++;
                    to_rows[place] = row;
                    if (shift > 0) to_ids[place] = id & ((1U << shift) - 1);
                  });
  });
  if (shift == 0) return {std::move(rows), std::move(starts)};

  Vector<uint32_t> offsets(groups + 1);
  offsets[groups] = rows.size();
  parallel_for(buckets, [&](size_t bucket) {
    const size_t first_id = bucket << shift;
    const size_t id_count = std::min(size_t{1} << shift, groups - first_id);
    const uint32_t start = starts[bucket];
    const size_t size = starts[bucket + 1] - start;
    const GroupedRows inner = group_rows({moved_ids.data() + start, size}, id_count);
    for (size_t i = 0; i < id_count; ++i) offsets[first_id + i] = start + inner.offsets[i];
    uint32_t* own = rows.data() + start;
    uint32_t* sorted = moved_ids.data() + start;
    long_loop(size, [=, order = inner.rows.data()](size_t i) { sorted[i] = own[order[i]]; });
    std::copy_n(sorted, size, own);
  });
  return {std::move(rows), std::move(offsets)};
}

Vector<uint32_t> segment_ids(const Indices& offsets) {
  Vector<uint32_t> ids(offsets[offsets.size() - 1]);
  if (ids.size() < offsets.size() * kShortSegment) {
    // A loop for each segment would mispredict its end. This writes a fixed number, and lets the
    // next segment overwrite the excess, or the buffer's padding take it.
    static_assert(kShortSegment * sizeof(uint32_t) <= Buffer::kPadding);
    for (uint32_t segment = 0; segment + 1 < offsets.size(); ++segment) {
      uint32_t* out = ids.data() + offsets[segment];
      const uint32_t* end = ids.data() + offsets[segment + 1];
      do {
        out = std::fill_n(out, kShortSegment, segment);
      } while (out < end);
    }
    return ids;
  }
  for (uint32_t segment = 0; segment + 1 < offsets.size(); ++segment) {
    std::fill(ids.data() + offsets[segment], ids.data() + offsets[segment + 1], segment);
  }
  return ids;
}

}  // namespace frazil

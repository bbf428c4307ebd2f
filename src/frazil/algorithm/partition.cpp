#include "frazil/algorithm/partition.h"

#include "frazil/algorithm/key_words.h"
#include "frazil/column/gather.h"
#include "frazil/column/row_bytes.h"
#include "frazil/column/string_table.h"
#include "frazil/memory/long_loop.h"

namespace frazil {
namespace {

constexpr size_t kShortSegment = 8;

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
  for (size_t row = 0; row < hashes.size(); ++row) hashes[row] = hash_view(views[row], heaps);
  return Column::of_values(UInt64, hashes.release());
}

}  // namespace

Vector<uint64_t> hash_rows(std::span<const Column> keys, size_t rows, uint64_t seed) {
  Vector<uint64_t> hashes(rows, hash_word(seed));
  Vector<uint64_t> scratch;
  uint64_t* out = hashes.data();
  for (const Column& key : keys) {
    if (key.type().is_null()) continue;
    const Bitmap validity = key.row_validity();
    const Column words = key_word_count(key.type()) > 0 ? key : string_hashes(key);
    for (size_t part = 0; part < key_word_count(words.type()); ++part) {
      const uint64_t* values = key_words(words, part, scratch);
      for (size_t row = 0; row < rows; ++row) {
        out[row] = hash_combine(out[row], !validity || validity[row] ? values[row] : kFractionOfE);
      }
    }
  }
  return hashes;
}

GroupedRows group_rows(std::span<const uint32_t> ids, size_t groups) {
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

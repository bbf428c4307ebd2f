#include "frazil/column/string_table.h"

#include <bit>
#include <numeric>

#include "frazil/base/check.h"
#include "frazil/platform/cpu.h"
#include "frazil/platform/few_keys.h"

namespace frazil {
namespace {

// Rows hashed and prefetched together.
constexpr size_t kBlockRows = 256;
// Up to this many strings stay in cache, and can afford a sparser table with fewer collisions.
constexpr size_t kCachedStrings = 4096;
// Beyond this many, a table is in no cache of one core.
constexpr size_t kNearStrings = 32768;
constexpr size_t kMaxSlots = size_t{1} << 32;

}  // namespace

size_t StringTable::byte_size() const {
  size_t bytes = slots_.capacity() * sizeof(Slot) + views_.capacity() * sizeof(View);
  for (const Buffer& heap : heaps_.heaps()) bytes += heap.size();
  return bytes;
}

void StringTable::reserve(size_t count) {
  const size_t wanted = std::max(count * 2, std::min(count, kCachedStrings) * 8);
  if (wanted <= slots_.size()) return;
  const size_t size = std::bit_ceil(std::max(wanted, count * 3));
  if (size > kMaxSlots) fail<ComputeError>("more than {} distinct strings", kMaxSlots / 4);
  Vector<Slot> larger(size, {0, kNoId});
  shift_ = 32 - std::countr_zero(size);
  for (const Slot slot : slots_) {
    if (slot.id == kNoId) continue;
    size_t position = slot.tag >> shift_;
    while (larger[position].id != kNoId) position = (position + 1) & (size - 1);
    larger[position] = slot;
  }
  slots_ = std::move(larger);
}

// Finds, without a branch, the short strings that are in their home slot. Lists the other rows.
size_t StringTable::find_short_strings(const View* views, size_t count, uint32_t* ids,
                                       uint32_t* others) const {
  const Slot* slots = slots_.data();
  const View* known = views_.data();
  const auto last = static_cast<uint32_t>(size() - 1);
  const int shift = shift_ + 32;
  return vectorized([=] {
    if (last < kNearStrings) {
#pragma GCC unroll 2
      for (size_t row = 0; row < count; ++row)
        ids[row] = std::min(slots[hash_short_view(views[row]) >> shift].id, last);
    } else {
      for (size_t row = 0; row < count; ++row) {
        ids[row] = static_cast<uint32_t>(hash_short_view(views[row]) >> shift);
        __builtin_prefetch(slots + ids[row]);
      }
      for (size_t row = 0; row < count; ++row) {
        ids[row] = std::min(slots[ids[row]].id, last);
        __builtin_prefetch(known + ids[row]);
      }
    }
    size_t listed = 0;
#pragma GCC unroll 2
    for (size_t row = 0; row < count; ++row) {
      const View& view = views[row];
      const View& other = known[ids[row]];
      // The next block arrives while this one is compared.
      __builtin_prefetch(&view + kBlockRows);
      others[listed] = static_cast<uint32_t>(row);
      listed += ((view.head() ^ other.head()) | (view.tail() ^ other.tail()) |
                 (view.is_inline() ? 0 : 1)) != 0
                    ? 1
                    : 0;
    }
    return listed;
  });
}

template <typename Missing>
void StringTable::look_up(const Column& strings, size_t first, size_t count, uint32_t* ids,
                          const Missing& missing) const {
  const View* views = strings.views() + first;
  const Buffer* heaps = strings.heap_data();
  const Bitmap& validity = strings.validity();
  const Slot* slots = slots_.data();
  const size_t mask = slots_.size() - 1;
  uint32_t rows[kBlockRows];
  size_t left = count;
  // Without a heap the known strings are short, and so equal to no view but their own.
  if (heaps_.heaps().empty() &&
      find_among_few_with_simd(views, count, views_.data(), size(), ids) == count) {
    left = 0;
  } else if (size() > 0 && views[0].is_inline()) {
    left = find_short_strings(views, count, ids, rows);
  } else {
    std::iota(rows, rows + count, 0U);
  }
  uint32_t tags[kBlockRows];
  for (size_t i = 0; i < left; ++i) {
    tags[i] = static_cast<uint32_t>(hash_view(views[rows[i]], heaps) >> 32);
    __builtin_prefetch(slots + (tags[i] >> shift_));
  }
  for (size_t i = 0; i < left && size() > kCachedStrings; ++i) {
    const Slot slot = slots[tags[i] >> shift_];
    __builtin_prefetch(views_.data() + (slot.tag == tags[i] && slot.id != kNoId ? slot.id : 0));
  }
  for (size_t i = 0; i < left; ++i) {
    const size_t row = rows[i];
    if (validity && !validity[first + row]) continue;
    const View& view = views[row];
    for (size_t position = tags[i] >> shift_;; position = (position + 1) & mask) {
      const Slot slot = slots[position];
      if (slot.id == kNoId) {
        ids[row] = missing(view, heaps, position, tags[i]);
        break;
      }
      if (slot.tag != tags[i]) continue;
      const View& known = views_[slot.id];
      if (known.head() == view.head() &&
          (view.is_inline() ? known.tail() == view.tail()
                            : known.text(heaps_.heaps().data()) == view.text(heaps))) {
        ids[row] = slot.id;
        break;
      }
    }
  }
  for (size_t row = 0; validity && row < count; ++row)
    ids[row] = validity[first + row] ? ids[row] : kNoId;
}

void StringTable::insert(const Column& strings, uint32_t* ids) {
  for (size_t start = 0; start < strings.size(); start += kBlockRows) {
    const size_t count = std::min(kBlockRows, strings.size() - start);
    reserve(size() + count);
    look_up(strings, start, count, ids + start,
            [this](const View& view, const Buffer* heaps, size_t position, uint32_t tag) {
              views_.push_back(view.is_inline() ? view : heaps_.add(view.text(heaps)));
              slots_[position] = {tag, static_cast<uint32_t>(size() - 1)};
              return slots_[position].id;
            });
  }
}

void StringTable::find(const Column& strings, uint32_t* ids) const {
  if (slots_.empty()) {
    std::fill_n(ids, strings.size(), kNoId);
    return;
  }
  for (size_t start = 0; start < strings.size(); start += kBlockRows) {
    look_up(strings, start, std::min(kBlockRows, strings.size() - start), ids + start,
            [](const View&, const Buffer*, size_t, uint32_t) { return kNoId; });
  }
}

Column StringTable::strings(const DataType& type) const {
  const Heaps& heaps = heaps_.heaps();
  return Column::of_views(type, views_.share(),
                          heaps.empty() ? nullptr : std::make_shared<const Heaps>(heaps));
}

}  // namespace frazil

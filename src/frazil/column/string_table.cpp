#include "frazil/column/string_table.h"

#include <bit>

#include "frazil/base/check.h"

namespace frazil {
namespace {

// Rows hashed and prefetched together.
constexpr size_t kBlockRows = 256;
constexpr size_t kMaxSlots = size_t{1} << 32;

}  // namespace

size_t StringTable::byte_size() const {
  size_t bytes = slots_.capacity() * sizeof(Slot) + views_.capacity() * sizeof(View);
  for (const Buffer& heap : heaps_.heaps()) bytes += heap.size();
  return bytes;
}

void StringTable::reserve(size_t count) {
  if (count * 2 <= slots_.size()) return;
  const size_t size = std::bit_ceil(count * 4);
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

template <typename Missing>
void StringTable::look_up(const Column& strings, uint32_t* ids, const Missing& missing) const {
  const View* views = strings.views();
  const Buffer* heaps = strings.heap_data();
  const Bitmap& validity = strings.validity();
  const Slot* slots = slots_.data();
  const size_t mask = slots_.size() - 1;
  uint32_t tags[kBlockRows];
  for (size_t row = 0; row < strings.size(); ++row) {
    tags[row] = static_cast<uint32_t>(hash_view(views[row], heaps) >> 32);
    __builtin_prefetch(slots + (tags[row] >> shift_));
  }
  for (size_t row = 0; row < strings.size(); ++row) {
    if (validity && !validity[row]) {
      ids[row] = kNoId;
      continue;
    }
    const View& view = views[row];
    for (size_t position = tags[row] >> shift_;; position = (position + 1) & mask) {
      const Slot slot = slots[position];
      if (slot.id == kNoId) {
        ids[row] = missing(view, heaps, position, tags[row]);
        break;
      }
      if (slot.tag != tags[row]) continue;
      const View& known = views_[slot.id];
      if (known.head() == view.head() &&
          (view.is_inline() ? known.tail() == view.tail()
                            : known.text(heaps_.heaps().data()) == view.text(heaps))) {
        ids[row] = slot.id;
        break;
      }
    }
  }
}

void StringTable::insert(const Column& strings, uint32_t* ids) {
  for (size_t start = 0; start < strings.size(); start += kBlockRows) {
    const size_t count = std::min(kBlockRows, strings.size() - start);
    reserve(size() + count);
    look_up(strings.slice(start, count), ids + start,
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
    look_up(strings.slice(start, std::min(kBlockRows, strings.size() - start)), ids + start,
            [](const View&, const Buffer*, size_t, uint32_t) { return kNoId; });
  }
}

Column StringTable::strings(const DataType& type) const {
  const Heaps& heaps = heaps_.heaps();
  return Column::of_views(type, views_.share(),
                          heaps.empty() ? nullptr : std::make_shared<const Heaps>(heaps));
}

}  // namespace frazil

// Gives each distinct byte string a dense id, in order of first appearance.
// `find` may run on many threads at once; anything else needs the table to itself.
#pragma once

#include "frazil/base/hash.h"
#include "frazil/column/column.h"

namespace frazil {

inline constexpr uint32_t kNoId = UINT32_MAX;

inline uint64_t hash_short_view(const View& view) {
  return fold_multiply(view.head() ^ kFractionOfPi, view.tail() ^ kFractionOfE) * kGoldenRatio;
}

inline uint64_t hash_view(const View& view, const Buffer* heaps) {
  return view.is_inline() ? hash_short_view(view) : hash_bytes(view.text(heaps));
}

class StringTable {
 public:
  size_t size() const { return views_.size(); }
  size_t byte_size() const;

  // Both take a flat column of views and fill one id for each row, kNoId for a null.
  void insert(const Column& strings, uint32_t* ids);
  void find(const Column& strings, uint32_t* ids) const;  // kNoId if absent.

  // The strings by id. Later inserts leave the result as it is.
  Column strings(const DataType& type) const;

 private:
  struct Slot {
    uint32_t tag;  // The hash's top bits, so that growing the table needs no rehashing.
    uint32_t id;
  };

  template <typename Missing>
  void look_up(const Column& strings, size_t first, size_t count, uint32_t* ids,
               const Missing& missing) const;
  size_t find_short_strings(const View* views, size_t count, uint32_t* ids, uint32_t* others) const;
  void reserve(size_t count);

  Vector<Slot> slots_;
  int shift_ = 0;
  Vector<View> views_;
  HeapWriter heaps_;
};

}  // namespace frazil

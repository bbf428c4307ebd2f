// Arrow's 16-byte string view, and the heaps that hold the strings too long for it.
//
// A short string is inline and padded with zeros, so two short strings are equal exactly when
// their views are. The view of a null row is arbitrary but safe to read.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "frazil/base/export.h"
#include "frazil/base/numbers.h"
#include "frazil/memory/buffer.h"

namespace frazil {

using Heaps = std::vector<Buffer>;

struct FRAZIL_EXPORT alignas(16) View {
  static constexpr size_t kInlineSize = 12;
  static constexpr size_t kMaxSize = INT32_MAX;

  uint32_t size = 0;
  uint32_t prefix = 0;  // The first four bytes.
  uint32_t heap = 0;    // With `offset`, the next eight bytes of a short string.
  uint32_t offset = 0;

  // A view of `text`, which if long lies at `offset` in heap number `heap`.
  static View of(std::string_view text, uint32_t heap = 0, uint32_t offset = 0) {
    const auto size = static_cast<uint32_t>(text.size());
    if (size > kInlineSize) return {size, load<uint32_t>(text.data()), heap, offset};
    View view{size};
    if (size > 0) std::memcpy(reinterpret_cast<char*>(&view) + 4, text.data(), size);
    return view;
  }

  bool is_inline() const { return size <= kInlineSize; }
  uint64_t head() const { return load<uint64_t>(this); }  // Size and prefix.
  uint64_t tail() const { return load<uint64_t>(&heap); }

  // A short result points into this view, so do not call it on a temporary.
  std::string_view text(const Buffer* heaps) const {
    return {is_inline() ? reinterpret_cast<const char*>(this) + 4 : heaps[heap].as<char>() + offset,
            size};
  }
};

// Copies long strings into heaps that it allocates.
class FRAZIL_EXPORT HeapWriter {
 public:
  View add(std::string_view text) {
    if (text.size() <= View::kInlineSize) return View::of(text);
    if (text.size() > room_) open_heap(text.size());
    std::memcpy(heaps_[open_].data() + used_, text.data(), text.size());
    const View view = View::of(text, open_, static_cast<uint32_t>(used_));
    used_ += text.size();
    room_ -= text.size();
    return view;
  }
  // Makes room for long strings of this many bytes in all.
  void reserve(size_t bytes);
  // Shares someone else's heap, and returns its number here.
  uint32_t adopt(const Buffer& heap);

  const Heaps& heaps() const { return heaps_; }
  std::shared_ptr<const Heaps> finish();

 private:
  void open_heap(size_t bytes);

  Heaps heaps_;
  uint32_t open_ = 0;
  size_t used_ = 0;
  size_t room_ = 0;
};

}  // namespace frazil

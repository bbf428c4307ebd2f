// What the kernels that read and write strings share. For source files only.
#pragma once

#include <bit>

#include "frazil/function/scalar/kernel.h"

namespace frazil {

// Calls `write(row, out)` with an empty `out` for each row that is valid in all columns. A row for
// which it returns false is null.
Column write_strings(Columns columns, const DataType& type,
                     const std::function<bool(size_t row, std::string& out)>& write);

// As View::of for a text that fits inline, by overlapping loads rather than a call of memcpy.
inline View short_view(std::string_view text) {
  const size_t size = text.size();
  uint64_t low = 0;
  uint64_t high = 0;
  if (size >= 8) {
    low = load<uint64_t>(text.data());
    high = uint64_t{load<uint32_t>(text.end() - 4)} >> (8 * (View::kInlineSize - size));
  } else if (size >= 4) {
    low = load<uint32_t>(text.data()) | uint64_t{load<uint32_t>(text.end() - 4)}
                                            << (8 * (size - 4));
  } else if (size > 0) {
    for (const size_t i : {size_t{0}, size / 2, size - 1})
      low |= uint64_t{static_cast<uint8_t>(text[i])} << (8 * i);
  }
  return {static_cast<uint32_t>(size), static_cast<uint32_t>(low), static_cast<uint32_t>(low >> 32),
          static_cast<uint32_t>(high)};
}

// A view of `part`, which lies within `text`, the bytes of `whole` itself. No long string is
// copied.
inline View view_of_part(const View& whole, std::string_view text, std::string_view part) {
  if (part.size() <= View::kInlineSize) {
    const bool is_just_too_long =
        text.size() - View::kInlineSize - 1 < sizeof(View) - View::kInlineSize - 1;
    if (is_just_too_long || part.data() == nullptr) return short_view(part);
    // Sixteen bytes of the view or the text around the part can be read, so its size needs no
    // branch.
    const ptrdiff_t last =
        std::max(std::ssize(text), ptrdiff_t{View::kInlineSize}) - ptrdiff_t{sizeof(View)};
    const char* first = text.data() + std::min(part.data() - text.data(), last);
    const uint128_t bytes = load<uint128_t>(first) >> (8 * (part.data() - first) % 128);
    const uint128_t kept = bytes & ((uint128_t{1} << (8 * part.size())) - 1);
    return std::bit_cast<View>(kept << 32 | part.size());
  }
  return View::of(part, whole.heap,
                  whole.offset + static_cast<uint32_t>(part.data() - text.data()));
}

// As write_strings, where `cut(row, text)` narrows the first column's text to a part of it.
template <typename Cut>
Column cut_strings(Columns columns, const Cut& cut) {
  const TextRows texts(columns[0]);
  const Bitmap validity = joint_validity(columns);
  Vector<View> views(columns[0].size());
  for (size_t row = 0; row < views.size(); ++row) {
    const std::string_view text = texts[row];
    views[row] =
        validity && !validity[row] ? View() : view_of_part(texts.view(row), text, cut(row, text));
  }
  return Column::of_views(columns[0].type(), views.release(), stored(columns[0]).heaps(), validity,
                          /*sparse_heaps=*/true);
}

}  // namespace frazil

// What the kernels that read and write strings share. For source files only.
#pragma once

#include "frazil/function/scalar/kernel.h"

namespace frazil {

// Calls `write(row, out)` with an empty `out` for each row that is valid in all columns. A row for
// which it returns false is null.
Column write_strings(Columns columns, const DataType& type,
                     const std::function<bool(size_t row, std::string& out)>& write);

// A view of `part`, which lies within the text of `whole`. No long string is copied.
inline View view_of_part(const View& whole, std::string_view text, std::string_view part) {
  if (part.size() <= View::kInlineSize) return View::of(part);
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

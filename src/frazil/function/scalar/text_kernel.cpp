#include "frazil/function/scalar/text_kernel.h"

namespace frazil {

Column write_strings(Columns columns, const DataType& type,
                     const std::function<bool(size_t row, std::string& out)>& write) {
  const size_t rows = columns[0].size();
  const Bitmap valid = joint_validity(columns);
  Vector<View> views(rows, View());
  HeapWriter heaps;
  std::string text;
  Bitmap written = Bitmap::from_test(rows, [&](size_t row) {
    text.clear();
    if ((valid && !valid[row]) || !write(row, text)) return false;
    views[row] = heaps.add(text);
    return true;
  });
  if (written.count_set(rows) == rows) written = {};
  return Column::of_views(type, views.release(), heaps.finish(), written);
}

}  // namespace frazil

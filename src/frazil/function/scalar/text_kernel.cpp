#include "frazil/function/scalar/text_kernel.h"

#include "frazil/context/query_context.h"

namespace frazil {
namespace {

// Some milliseconds' work. One batch may hold long documents, or all the elements of long lists.
constexpr size_t kBytesBetweenStops = size_t{1} << 20;

}  // namespace

Column write_strings(Columns columns, const DataType& type,
                     const std::function<bool(size_t row, std::string& out)>& write) {
  const size_t rows = columns[0].size();
  const Bitmap valid = joint_validity(columns);
  Vector<View> views(rows, View());
  HeapWriter heaps;
  std::string text;
  size_t unchecked_bytes = 0;
  Bitmap written = Bitmap::from_test(rows, [&](size_t row) {
    text.clear();
    if ((valid && !valid[row]) || !write(row, text)) return false;
    views[row] = text.size() <= View::kInlineSize ? short_view(text) : heaps.add(text);
    if ((unchecked_bytes += sizeof(View) + text.size()) > kBytesBetweenStops) {
      unchecked_bytes = 0;
      check_stop();
    }
    return true;
  });
  if (written.count_set(rows) == rows) written = {};
  return Column::of_views(type, views.release(), heaps.finish(), written);
}

}  // namespace frazil

// Strings put together: concat_str across columns, and str.join down one.
#include "frazil/function/piecewise.h"
#include "frazil/function/segments.h"
#include "frazil/function/text/strings.h"

namespace frazil {
namespace {

Binding bind_concat_str(const Call& call) {
  const auto kernel = [separator = call.options.get<std::string>("separator"),
                       ignore_nulls = call.options.get<bool>("ignore_nulls")](Columns columns) {
    const std::vector<TextRows> parts(columns.begin(), columns.end());
    const Bitmap valid = joint_validity(columns);
    Vector<View> views(columns[0].size(), View());
    HeapWriter heaps;
    std::string text;
    for (size_t row = 0; row < views.size(); ++row) {
      const bool is_complete = !valid || valid[row];
      if (!is_complete && !ignore_nulls) continue;
      text.clear();
      for (size_t i = 0, written = 0; i < parts.size(); ++i) {
        if (!is_complete && !columns[i].is_valid(row)) continue;
        if (written++ > 0 && !separator.empty()) text += separator;
        text += parts[i][row];
      }
      views[row] = heaps.add(text);
    }
    return Column::of_views(String, views.release(), heaps.finish(),
                            ignore_nulls ? Bitmap() : valid);
  };
  return {String, kernel, std::vector(call.arguments.size(), String)};
}

Binding bind_join(const Call& call) {
  const auto kernel = [ignore_nulls = call.options.get<bool>("ignore_nulls")](Segments in) {
    require_scalar(in[1], "delimiter");
    const Column& parts = in[0].values;
    return one_for_each_segment(
        write_strings({&in[1].values, 1}, String, [&](size_t segment, std::string& out) {
          for (size_t row = in[0].start(segment), written = 0; row < in[0].start(segment + 1);
               ++row) {
            if (parts.is_valid(row)) {
              if (written++ > 0) out += in[1].values.string_at(segment);
              out += parts.string_at(row);
            } else if (!ignore_nulls) {
              return false;
            }
          }
          return true;
        }));
  };
  return in_pieces(
      segmentwise(String, ResultLength::One, kernel, {String, String}),
      {Piecewise::MustFit{
          "its result is one text. Cut or filter the values first, or group by more keys"}});
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("concat_str", Arity::variadic(), bind_concat_str,
               {.options = {{"separator", ""}, {"ignore_nulls", false}}});
  registry.add("str.join", 2, bind_join, {.options = common_options::str_join()});
});

}  // namespace
}  // namespace frazil

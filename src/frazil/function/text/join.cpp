// Strings put together: concat_str across columns, and str.join down one.
#include "frazil/function/long_loops.h"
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

// Copies whole words where it can, so `out` needs room for a View more.
char* copy_text(char* out, const View& view, const Buffer* heaps) {
  const char* text = view.text(heaps).data();
  view.is_inline() ? std::memcpy(out, text, View::kInlineSize) : std::memcpy(out, text, view.size);
  return out + view.size;
}

// The sizes come first, so that all texts go straight into one heap.
Column join_segments(const Segmented& input, const Column& delimiters, bool ignore_nulls) {
  const View* parts = input.values.views();
  const Bitmap& valid = input.values.validity();
  Vector<View> views(input.count());
  Heaps heaps;
  char* next = nullptr;
  size_t room = 0;
  size_t left = 0;
  Vector<size_t> sizes(input.count());
  const Bitmap validity = long_test(input.count(), [&](size_t segment) {
    size_t count = 0;
    size_t bytes = 0;
    long_range(input.start(segment), input.start(segment + 1), [&](size_t row) {
      const bool is_valid = !valid || valid[row];
      count += is_valid ? 1 : 0;
      bytes += is_valid ? parts[row].size : 0;
    });
    bytes += (std::max<size_t>(count, 1) - 1) * delimiters.views()[segment].size;
    const bool is_known =
        delimiters.is_valid(segment) && (ignore_nulls || count == input.length(segment));
    if (is_known && bytes > View::kMaxSize)
      fail<ComputeError>("a string can hold at most {} bytes, not {}", View::kMaxSize, bytes);
    left += sizes[segment] = is_known ? bytes : 0;
    return is_known;
  });
  for (size_t segment = 0; segment < input.count(); ++segment) {
    views[segment] = {};
    if (sizes[segment] == 0) continue;
    if (sizes[segment] > room) {
      room = std::min(left, View::kMaxSize);
      next = heaps.emplace_back(Buffer::allocate(room + sizeof(View))).as<char>();
    }
    const char* start = next;
    bool is_first = true;
    long_range(input.start(segment), input.start(segment + 1), [&](size_t row) {
      if (valid && !valid[row]) return;
      if (!std::exchange(is_first, false))
        next = copy_text(next, delimiters.views()[segment], delimiters.heap_data());
      next = copy_text(next, parts[row], input.values.heap_data());
    });
    views[segment] = View::of({start, sizes[segment]}, static_cast<uint32_t>(heaps.size() - 1),
                              static_cast<uint32_t>(start - heaps.back().as<char>()));
    room -= sizes[segment];
    left -= sizes[segment];
  }
  return Column::of_views(String, views.release(),
                          heaps.empty() ? nullptr : std::make_shared<const Heaps>(std::move(heaps)),
                          validity, /*sparse_heaps=*/true);
}

Binding bind_join(const Call& call) {
  const auto kernel = [ignore_nulls = call.options.get<bool>("ignore_nulls")](Segments in) {
    require_scalar(in[1], "delimiter");
    return one_for_each_segment(join_segments(in[0], in[1].values, ignore_nulls));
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

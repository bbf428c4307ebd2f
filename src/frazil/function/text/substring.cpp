// Lengths and parts of strings: slice, head, tail and the strip functions.
#include "frazil/column/expanded_bytes.h"
#include "frazil/function/text/ascii_texts.h"
#include "frazil/function/text/strings.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

// Positions count characters in a String, and bytes in a Binary.
struct Ruler {
  bool in_bytes;

  size_t length(std::string_view text) const {
    return in_bytes ? text.size() : count_code_points(text);
  }
  size_t skip(std::string_view text, size_t from, uint64_t count) const {
    if (!in_bytes) return skip_code_points(text, from, count);
    return from + std::min<uint64_t>(count, text.size() - from);
  }
  // The byte at a position, which counts from the end if negative.
  size_t locate(std::string_view text, int64_t position) const {
    if (position >= 0) return skip(text, 0, position);
    return skip(text, 0, std::max<int64_t>(position + static_cast<int64_t>(length(text)), 0));
  }
};

// Looking at whole strings is not worth it for a few characters of long ones.
Ruler ruler_for(const Column& column) {
  constexpr size_t kMostRowBytes = 96;
  return {column.type() == Binary ||
          (column.is_flat() && expanded_bytes(column, SIZE_MAX) <= column.size() * kMostRowBytes &&
           AsciiTexts::of(column))};
}

[[gnu::flatten]] Column slice(Columns columns) {
  const Ruler ruler = ruler_for(columns[0]);
  const Rows<int64_t> offsets(columns[1]);
  const Rows<uint64_t> lengths(columns[2]);
  const Bitmap has_length = columns[2].row_validity();
  return cut_strings(columns.first(2), [&](size_t row, std::string_view text) {
    int64_t offset = offsets[row];
    uint64_t length = !has_length || has_length[row] ? lengths[row] : UINT64_MAX;
    if (offset < 0) offset += static_cast<int64_t>(ruler.length(text));
    // What lies before the start uses up length.
    if (offset < 0) length -= std::min(length, -static_cast<uint64_t>(offset));
    const size_t start = ruler.skip(text, 0, std::max<int64_t>(offset, 0));
    return text.substr(start, ruler.skip(text, start, length) - start);
  });
}

[[gnu::flatten]] Column head(Columns columns) {
  const Ruler ruler = ruler_for(columns[0]);
  const Rows<int64_t> counts(columns[1]);
  return cut_strings(columns, [&](size_t row, std::string_view text) {
    return text.substr(0, ruler.locate(text, counts[row]));
  });
}

[[gnu::flatten]] Column tail(Columns columns) {
  const Ruler ruler = ruler_for(columns[0]);
  const Rows<int64_t> counts(columns[1]);
  return cut_strings(columns, [&](size_t row, std::string_view text) {
    const int64_t count = std::max(counts[row], -INT64_MAX);
    return text.substr(count == 0 ? text.size() : ruler.locate(text, -count));
  });
}

Column strip_chars(Columns columns, bool start, bool end) {
  const TextRows sets(columns[1]);
  const Bitmap has_set = columns[1].row_validity();
  return cut_strings(columns.first(1), [&](size_t row, std::string_view text) {
    const auto is_stripped = [&](char32_t code_point, std::string_view bytes) {
      if (has_set && !has_set[row]) return is_white_space(code_point);
      return sets[row].find(bytes) != std::string_view::npos;
    };
    while (start && !text.empty()) {
      size_t next = 0;
      const char32_t code_point = read_code_point(text, next);
      if (!is_stripped(code_point, text.substr(0, next))) break;
      text.remove_prefix(next);
    }
    while (end && !text.empty()) {
      size_t last = text.size();
      const char32_t code_point = read_code_point_before(text, last);
      if (!is_stripped(code_point, text.substr(last))) break;
      text = text.substr(0, last);
    }
    return text;
  });
}

Column strip_prefix(Columns columns) {
  const TextRows prefixes(columns[1]);
  return cut_strings(columns, [&](size_t row, std::string_view text) {
    return text.substr(text.starts_with(prefixes[row]) ? prefixes[row].size() : 0);
  });
}

Column strip_suffix(Columns columns) {
  const TextRows suffixes(columns[1]);
  return cut_strings(columns, [&](size_t row, std::string_view text) {
    return text.substr(0, text.size() - (text.ends_with(suffixes[row]) ? suffixes[row].size() : 0));
  });
}

Column len_bytes(const Column& column) {
  return map_values<View, uint32_t>(column, UInt32, [](const View& view) { return view.size; });
}

Column len_chars(const Column& column) {
  if (AsciiTexts::of(column)) return len_bytes(column);
  return map_or_null<uint32_t>({&column, 1}, UInt32,
                               [texts = TextRows(column)](size_t row, uint32_t& out) {
                                 out = static_cast<uint32_t>(count_code_points(texts[row]));
                                 return true;
                               });
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add_cut = [&](const std::string& name, const DataType& argument, Elementwise kernel,
                           Properties properties = kNoProperties) {
    registry.add(
        name, 2,
        [=](const Call& call) {
          const auto casts = text_casts(call, {argument});
          return Binding{casts[0], kernel, casts};
        },
        properties);
  };
  for (const std::string space : {"str.", "bin."}) {
    registry.add(space + "slice", 3, [](const Call& call) {
      const auto casts = text_casts(call, {Int64, UInt64});
      return Binding{casts[0], slice, casts};
    });
    add_cut(space + "head", Int64, head, kPropagatesNulls);
    add_cut(space + "tail", Int64, tail, kPropagatesNulls);
  }
  add_cut("str.strip_chars", String, [](Columns in) { return strip_chars(in, true, true); });
  add_cut("str.strip_chars_start", String, [](Columns in) { return strip_chars(in, true, false); });
  add_cut("str.strip_chars_end", String, [](Columns in) { return strip_chars(in, false, true); });
  add_cut("str.strip_prefix", String, strip_prefix, kPropagatesNulls);
  add_cut("str.strip_suffix", String, strip_suffix, kPropagatesNulls);
  for (const char* name : {"str.len_bytes", "bin.size"}) {
    registry.add(
        name, 1,
        [](const Call& call) { return Binding{UInt32, unary(len_bytes), text_casts(call)}; },
        kPropagatesNulls);
  }
  registry.add(
      "str.len_chars", 1,
      [](const Call& call) { return Binding{UInt32, unary(len_chars), text_casts(call)}; },
      kPropagatesNulls);
});

}  // namespace
}  // namespace frazil

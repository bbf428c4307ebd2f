// Functions of strings that only SQL has: positions and counts in characters, repetition, URLs.
#include "frazil/base/check.h"
#include "frazil/function/text/strings.h"
#include "frazil/text/byte_coding.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

template <typename Count>
Column count_in_texts(Columns columns, const Count& count) {
  const TextRows texts(columns[0]);
  const Bitmap valid = joint_validity(columns);
  return map_or_null<int64_t>(columns, Int64, [&](size_t row, int64_t& out) {
    if (!valid || valid[row]) out = static_cast<int64_t>(count(row, texts[row]));
    return true;
  });
}

// Counted from 1, and 0 if the part is not there.
Column positions_of_parts(Columns columns) {
  const TextRows parts(columns[1]);
  return count_in_texts(columns, [&](size_t row, std::string_view text) {
    const size_t at = text.find(parts[row]);
    return at == std::string_view::npos ? 0 : count_code_points(text.substr(0, at)) + 1;
  });
}

Column first_code_points(Columns columns) {
  return count_in_texts(columns, [](size_t /*row*/, std::string_view text) {
    size_t at = 0;
    return text.empty() ? 0 : read_code_point(text, at);
  });
}

Column grapheme_counts(Columns columns) {
  return count_in_texts(columns, [](size_t /*row*/, std::string_view text) {
    size_t count = 0;
    for (size_t at = 0; at < text.size(); at = end_of_grapheme(text, at)) ++count;
    return count;
  });
}

Column repeat_texts(Columns columns) {
  const TextRows texts(columns[0]);
  const Rows<int64_t> counts(columns[1]);
  return write_strings(columns, String, [&](size_t row, std::string& out) {
    const std::string_view text = texts[row];
    if (text.empty() || counts[row] <= 0) return true;
    if (static_cast<uint64_t>(counts[row]) > View::kMaxSize / text.size())
      fail<ComputeError>("a string is too long when repeated {} times", counts[row]);
    for (int64_t i = 0; i < counts[row]; ++i) out += text;
    return true;
  });
}

Column encode_urls(Columns columns) {
  return write_strings(columns, String, [&](size_t row, std::string& out) {
    out = percent_encode(columns[0].string_at(row));
    return true;
  });
}

Column decode_urls(Columns columns) {
  return write_strings(columns, String, [&](size_t row, std::string& out) {
    const std::string_view text = columns[0].string_at(row);
    out = percent_decode(text);
    if (!is_valid_utf8(out)) fail<ComputeError>("'{:.80}' does not decode to UTF-8", text);
    return true;
  });
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const char* name, const std::optional<DataType>& second,
                       const DataType& type, Column (*kernel)(Columns), bool is_fallible = false) {
    registry.add(
        name, second ? 2 : 1,
        [=](const Call& call) {
          return Binding{type, kernel, second ? text_casts(call, {*second}) : text_casts(call),
                         is_fallible};
        },
        kPropagatesNulls | kInternal);
  };
  add("str.position", String, Int64, positions_of_parts);
  add("str.first_code_point", {}, Int64, first_code_points);
  add("str.len_graphemes", {}, Int64, grapheme_counts);
  add("str.repeat", Int64, String, repeat_texts, /*is_fallible=*/true);
  add("str.url_encode", {}, String, encode_urls);
  add("str.url_decode", {}, String, decode_urls, /*is_fallible=*/true);
});

}  // namespace
}  // namespace frazil

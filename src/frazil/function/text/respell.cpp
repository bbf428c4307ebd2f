// Each string written another way: letter case, normal forms, padding, reversal, escaping.
#include "frazil/context/long_loop.h"
#include "frazil/function/text/ascii_texts.h"
#include "frazil/function/text/strings.h"
#include "frazil/memory/counted.h"
#include "frazil/text/letter_case.h"
#include "frazil/text/regex_syntax.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

Binding respelling(const Call& call, std::function<void(std::string&, std::string_view)> append) {
  const auto kernel = [append = std::move(append)](Columns columns) {
    const TextRows texts(columns[0]);
    return write_strings(columns, String, [&](size_t row, std::string& out) {
      append(out, texts[row]);
      return true;
    });
  };
  return {String, kernel, text_casts(call)};
}

// The ASCII letters from `kFirst` on change.
template <char kFirst>
Binding bind_case(const Call& call) {
  Binding binding = respelling(call, kFirst == 'a' ? append_uppercase : append_lowercase);
  auto& kernel = std::get<Elementwise>(binding.implementation);
  kernel = [one_by_one = kernel](Columns columns) {
    const std::optional<AsciiTexts> texts = AsciiTexts::of(columns[0]);
    return texts ? texts->with_other_case(kFirst) : one_by_one(columns);
  };
  return binding;
}

void append_reversed(std::string& out, std::string_view text) {
  out.resize(text.size());
  for (size_t start = 0, end = 0; start < text.size(); start = end) {
    end = end_of_grapheme(text, start);
    text.copy(out.data() + text.size() - end, end - start, start);
  }
}

Binding bind_padding(const Call& call) {
  const bool is_zfill = call.name == "str.zfill";
  const bool at_end = call.name == "str.pad_end";
  const std::string fill = is_zfill ? "0" : call.options.get<std::string>("fill_char");
  if (count_code_points(fill) != 1) {
    fail<ArgumentError>("`fill_char` must be one character, not '{}'", fill);
  }
  const auto kernel = [=](Columns columns) {
    const TextRows texts(columns[0]);
    const Rows<uint64_t> lengths(columns[1]);
    return write_strings(columns, String, [&](size_t row, std::string& out) {
      const std::string_view text = texts[row];
      if (lengths[row] > View::kMaxSize / fill.size()) {
        fail<ComputeError>("cannot pad a string to {} characters", lengths[row]);
      }
      const bool has_sign = is_zfill && (text.starts_with('-') || text.starts_with('+'));
      const size_t split = at_end ? text.size() : (has_sign ? 1 : 0);
      const size_t missing = lengths[row] - std::min<size_t>(lengths[row], count_code_points(text));
      const size_t added = missing * fill.size();
      // `out` is not counted, so a length that could never be kept is refused before it is made.
      std::optional<CountedBytes> padding;
      if (added > kRowsBetweenStops) padding.emplace(added);
      out.resize(text.size() + added, fill[0]);
      long_loop(fill.size() > 1 ? missing : 0,
                [&](size_t i) { fill.copy(&out[split + i * fill.size()], fill.size()); });
      text.copy(out.data(), split);
      text.copy(out.data() + split + added, text.size(), split);
      return true;
    });
  };
  return {String, kernel, text_casts(call, {UInt64}), !call.arguments[1].literal};
}

Binding bind_from_code_point(const Call& call) {
  if (!call.type().is_integer() && !call.type().is_null()) call.refuse();
  const auto kernel = [](Columns columns) {
    return write_strings(columns, String, [&](size_t row, std::string& out) {
      const uint32_t code = columns[0].values<uint32_t>()[row];
      if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) {
        fail<ComputeError>("{} is not a Unicode code point of a character", code);
      }
      append_code_point(out, code);
      return true;
    });
  };
  return {String, kernel, {UInt32}, /*fallible=*/true};
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const char* name, void (*append)(std::string&, std::string_view)) {
    registry.add(
        name, 1, [append](const Call& call) { return respelling(call, append); }, kPropagatesNulls);
  };
  registry.add("str.to_lowercase", 1, bind_case<'A'>, kPropagatesNulls);
  registry.add("str.to_uppercase", 1, bind_case<'a'>, kPropagatesNulls);
  add("str.to_titlecase", append_titlecase);
  add("str.reverse", append_reversed);
  add("str.escape_regex",
      [](std::string& out, std::string_view text) { out = escape_pattern(text); });
  registry.add("str.normalize", 1,
               [](const Call& call) {
                 const auto form = static_cast<NormalForm>(call.options.choice("form"));
                 return respelling(call, [form](std::string& out, std::string_view text) {
                   append_normalized(out, text, form);
                 });
               },
               {.options = {one_of("form", {"NFC", "NFKC", "NFD", "NFKD"})},
                .properties = kPropagatesNulls});
  for (const char* name : {"str.pad_start", "str.pad_end"}) {
    registry.add(name, 2, bind_padding,
                 {.options = {{"fill_char", " "}}, .properties = kPropagatesNulls});
  }
  registry.add("str.zfill", 2, bind_padding, kPropagatesNulls);
  registry.add("str.from_code_point", 1, bind_from_code_point, kPropagatesNulls);
});

}  // namespace
}  // namespace frazil

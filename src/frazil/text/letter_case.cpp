#include "frazil/text/letter_case.h"

#include <utf8proc.h>

#include <array>
#include <memory>
#include <span>

#include "frazil/base/check.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

bool is_in(char32_t letter, utf8proc_category_t first, utf8proc_category_t last) {
  const auto category = utf8proc_category(static_cast<int32_t>(letter));
  return category >= first && category <= last;
}

bool is_cased(char32_t letter) { return is_in(letter, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LT); }

void append_shifted(std::string& out, std::string_view ascii, char first, int shift) {
  const size_t start = out.size();
  out += ascii;
  for (char& letter : std::span(out).subspan(start)) {
    letter = static_cast<char>(letter + (static_cast<uint8_t>(letter - first) < 26 ? shift : 0));
  }
}

// The letters whose capital is several letters (ß, ligatures) are those that fold to several.
void append_capital(std::string& out, char32_t letter, bool starts_word = false) {
  std::array<int32_t, 4> parts{};
  int unused = 0;
  ptrdiff_t count = utf8proc_decompose_char(static_cast<int32_t>(letter), parts.data(),
                                            parts.size(), UTF8PROC_CASEFOLD, &unused);
  if (count < 2 || is_in(letter, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LU)) {
    count = 1;
    parts[0] = static_cast<int32_t>(letter);
  }
  for (ptrdiff_t i = 0; i < count; ++i) {
    const int32_t part = parts.at(i);
    if (!starts_word) {
      append_code_point(out, utf8proc_toupper(part));
    } else {
      append_code_point(out, i > 0 && is_cased(parts[0]) ? part : utf8proc_totitle(part));
    }
  }
}

}  // namespace

void append_lowercase(std::string& out, std::string_view text) {
  if (is_ascii(text)) return append_shifted(out, text, 'A', 'a' - 'A');
  char32_t previous = 0;
  for (size_t position = 0; position < text.size();) {
    const char32_t letter = read_code_point(text, position);
    size_t ahead = position;
    if (letter == U'İ') {
      out += "i\u0307";
    } else if (letter == U'Σ' && is_cased(previous) &&
               (ahead == text.size() || !is_cased(read_code_point(text, ahead)))) {
      out += "ς";
    } else {
      append_code_point(out, utf8proc_tolower(static_cast<int32_t>(letter)));
    }
    if (!is_in(letter, UTF8PROC_CATEGORY_MN, UTF8PROC_CATEGORY_MN)) previous = letter;
  }
}

void append_uppercase(std::string& out, std::string_view text) {
  if (is_ascii(text)) return append_shifted(out, text, 'a', 'A' - 'a');
  for (size_t position = 0; position < text.size();) {
    append_capital(out, read_code_point(text, position));
  }
}

void append_titlecase(std::string& out, std::string_view text) {
  std::string lower;
  append_lowercase(lower, text);
  bool in_word = false;
  for (size_t position = 0; position < lower.size();) {
    const char32_t letter = read_code_point(lower, position);
    in_word ? append_code_point(out, letter) : append_capital(out, letter, true);
    in_word = is_in(letter, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO);
  }
}

void append_normalized(std::string& out, std::string_view text, NormalForm form) {
  if (is_ascii(text)) {
    out += text;
    return;
  }
  const bool composes = form == NormalForm::Nfc || form == NormalForm::Nfkc;
  const bool is_compatible = form == NormalForm::Nfkc || form == NormalForm::Nfkd;
  const int flags = UTF8PROC_STABLE | (composes ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE) |
                    (is_compatible ? UTF8PROC_COMPAT : 0);
  uint8_t* bytes = nullptr;
  const ptrdiff_t size = utf8proc_map(reinterpret_cast<const uint8_t*>(text.data()),
                                      static_cast<ptrdiff_t>(text.size()), &bytes,
                                      static_cast<utf8proc_option_t>(flags));
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, std::free);
  if (size < 0) fail<ComputeError>("cannot normalize a string: {}", utf8proc_errmsg(size));
  out.append(reinterpret_cast<const char*>(bytes), size);
}

}  // namespace frazil

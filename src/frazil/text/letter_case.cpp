#include "frazil/text/letter_case.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <utility>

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

bool is_letter(char32_t letter) {
  if (letter < 0x80) return static_cast<uint8_t>((letter | 0x20) - 'a') < 26;
  return is_in(letter, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO);
}

// A sigma at the end of a word has its own form. Accents before it do not count.
void append_small(std::string& out, std::string_view text, size_t start) {
  size_t ahead = start;
  const char32_t letter = read_code_point(text, ahead);
  if (letter == U'İ') return void(out += "i\u0307");
  if (letter == U'Σ' && (ahead == text.size() || !is_cased(read_code_point(text, ahead)))) {
    while (start > 0) {
      const char32_t previous = read_code_point_before(text, start);
      if (is_cased(previous)) return void(out += "ς");
      if (!is_in(previous, UTF8PROC_CATEGORY_MN, UTF8PROC_CATEGORY_MN)) break;
    }
  }
  append_code_point(out, utf8proc_tolower(static_cast<int32_t>(letter)));
}

void append_large(std::string& out, std::string_view text, size_t start) {
  append_capital(out, read_code_point(text, start));
}

// What `kAppend` makes of each letter of one or two bytes, which is several times quicker to look
// up than to ask the library for.
template <void (*kAppend)(std::string&, std::string_view, size_t)>
class CaseTable {
 public:
  static void append(std::string& out, std::string_view text) {
    static const CaseTable table;
    for (size_t position = 0; position < text.size();) {
      position = table.append_plain(out, text, position);
      if (position == text.size()) return;
      kAppend(out, text, position);
      position = skip_code_points(text, position, 1);
    }
  }

 private:
  static constexpr char32_t kLetters = 0x800;

  CaseTable() {
    for (char32_t letter = 1; letter < kLetters; ++letter) {
      std::string given;
      std::string changed;
      append_code_point(given, letter);
      kAppend(changed, given, 0);
      if (changed.size() == given.size() && letter != U'Σ')
        bytes_[letter] = load<uint16_t>(changed.c_str());
    }
  }

  // Up to the first letter that the table lacks, whose position it returns.
  size_t append_plain(std::string& out, std::string_view text, size_t position) const {
    std::array<char, 256> block;
    while (position < text.size()) {
      const size_t first = position;
      const size_t end = std::min(text.size(), first + block.size() - 1);
      while (position < end) {
        const auto lead = static_cast<uint8_t>(text[position]);
        const size_t is_pair = lead >> 7;
        const size_t pair = (lead & 0x1fU) << 6 | (text[position + is_pair] & 0x3fU);
        const uint16_t bytes = bytes_[is_pair != 0 ? pair : lead];
        if (lead >= 0xe0 || bytes == 0) break;
        store(&block[position - first], bytes);
        position += 1 + is_pair;
      }
      out.append(block.data(), position - first);
      if (position < end) break;
    }
    return position;
  }

  std::array<uint16_t, kLetters> bytes_{};  // Zero where the size or the neighbours matter.
};

}  // namespace

void append_lowercase(std::string& out, std::string_view text) {
  is_ascii(text) ? append_shifted(out, text, 'A', 'a' - 'A')
                 : CaseTable<append_small>::append(out, text);
}

void append_uppercase(std::string& out, std::string_view text) {
  is_ascii(text) ? append_shifted(out, text, 'a', 'A' - 'a')
                 : CaseTable<append_large>::append(out, text);
}

void append_titlecase(std::string& out, std::string_view text) {
  bool in_word = false;
  if (is_ascii(text)) {
    const size_t start = out.size();
    for (char& letter : std::span(out += text).subspan(start)) {
      const bool continues = std::exchange(in_word, is_letter(letter));
      const int cased = continues ? letter | 0x20 : letter & ~0x20;
      letter = static_cast<char>(in_word ? cased : letter);
    }
    return;
  }
  std::string lower;
  append_lowercase(lower, text);
  size_t copied = 0;
  for (size_t position = 0; position < lower.size();) {
    const size_t start = position;
    const char32_t letter = read_code_point(lower, position);
    if (std::exchange(in_word, is_letter(letter))) continue;
    out.append(lower, copied, start - copied);
    append_capital(out, letter, true);
    copied = position;
  }
  out.append(lower, copied);
}

void append_normalized(std::string& out, std::string_view text, NormalForm form) {
  // Nothing composes below U+0300, whose first byte is 0xCC.
  const auto is_latin = [](unsigned char byte) { return byte < 0xCC; };
  if (is_ascii(text) || (form == NormalForm::Nfc && std::ranges::all_of(text, is_latin))) {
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

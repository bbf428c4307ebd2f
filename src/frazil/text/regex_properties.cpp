#include "frazil/text/regex_properties.h"

#include <algorithm>
#include <cctype>

namespace frazil {
namespace {

// Names are in the form that loose_name() gives, each between two spaces.
struct ShortName {
  std::string_view names;
  std::string_view in_re2;
};

constexpr ShortName kCategories[] = {{" l letter ", "L"},
                                     {" lu uppercaseletter ", "Lu"},
                                     {" ll lowercaseletter ", "Ll"},
                                     {" lt titlecaseletter ", "Lt"},
                                     {" lm modifierletter ", "Lm"},
                                     {" lo otherletter ", "Lo"},
                                     {" m mark combiningmark ", "M"},
                                     {" mn nonspacingmark ", "Mn"},
                                     {" mc spacingmark ", "Mc"},
                                     {" me enclosingmark ", "Me"},
                                     {" n number ", "N"},
                                     {" nd decimalnumber digit ", "Nd"},
                                     {" nl letternumber ", "Nl"},
                                     {" no othernumber ", "No"},
                                     {" p punctuation punct ", "P"},
                                     {" pc connectorpunctuation ", "Pc"},
                                     {" pd dashpunctuation ", "Pd"},
                                     {" ps openpunctuation ", "Ps"},
                                     {" pe closepunctuation ", "Pe"},
                                     {" pi initialpunctuation ", "Pi"},
                                     {" pf finalpunctuation ", "Pf"},
                                     {" po otherpunctuation ", "Po"},
                                     {" s symbol ", "S"},
                                     {" sm mathsymbol ", "Sm"},
                                     {" sc currencysymbol ", "Sc"},
                                     {" sk modifiersymbol ", "Sk"},
                                     {" so othersymbol ", "So"},
                                     {" z separator ", "Z"},
                                     {" zs spaceseparator ", "Zs"},
                                     {" zl lineseparator ", "Zl"},
                                     {" zp paragraphseparator ", "Zp"},
                                     {" cc control cntrl ", "Cc"},
                                     {" cf format ", "Cf"},
                                     {" co privateuse ", "Co"},
                                     {" any ", "Any"}};

constexpr ShortName kScriptCodes[] = {
    {" arab ", "Arabic"}, {" cyrl ", "Cyrillic"}, {" deva ", "Devanagari"},
    {" grek ", "Greek"},  {" hang ", "Hangul"},   {" hani ", "Han"},
    {" hebr ", "Hebrew"}, {" hira ", "Hiragana"}, {" kana ", "Katakana"},
    {" latn ", "Latin"},  {" zyyy ", "Common"}};

// Unicode's binary properties: whole categories, and then the other code points, in hexadecimal.
// tests/expressions/test_regex_syntax.py compares each with Polars', for every character.
struct BinaryProperty {
  std::string_view names;
  std::string_view categories;
  std::string_view code_points;
};

constexpr BinaryProperty kBinaryProperties[] = {
    {" alphabetic alpha ", R"(\pL\p{Nl})",
     "345 363-36f 5b0-5bd 5bf 5c1-5c2 5c4-5c5 5c7 610-61a 64b-657 659-65f 670 6d6-6dc 6e1-6e4 "
     "6e7-6e8 6ed 711 730-73f 7a6-7b0 816-817 81b-823 825-827 829-82c 897 8d4-8df 8e3-8e9 "
     "8f0-903 93a-93b 93e-94c 94e-94f 955-957 962-963 981-983 9be-9c4 9c7-9c8 9cb-9cc 9d7 "
     "9e2-9e3 a01-a03 a3e-a42 a47-a48 a4b-a4c a51 a70-a71 a75 a81-a83 abe-ac5 ac7-ac9 acb-acc "
     "ae2-ae3 afa-afc b01-b03 b3e-b44 b47-b48 b4b-b4c b56-b57 b62-b63 b82 bbe-bc2 bc6-bc8 "
     "bca-bcc bd7 c00-c04 c3e-c44 c46-c48 c4a-c4c c55-c56 c62-c63 c81-c83 cbe-cc4 cc6-cc8 "
     "cca-ccc cd5-cd6 ce2-ce3 cf3 d00-d03 d3e-d44 d46-d48 d4a-d4c d57 d62-d63 d81-d83 dcf-dd4 "
     "dd6 dd8-ddf df2-df3 e31 e34-e3a e4d eb1 eb4-eb9 ebb-ebc ecd f71-f83 f8d-f97 f99-fbc "
     "102b-1036 1038 103b-103e 1056-1059 105e-1060 1062-1064 1067-106d 1071-1074 1082-108d 108f "
     "109a-109d 1712-1713 1732-1733 1752-1753 1772-1773 17b6-17c8 1885-1886 18a9 1920-192b "
     "1930-1938 1a17-1a1b 1a55-1a5e 1a61-1a74 1abf-1ac0 1acc-1ace 1b00-1b04 1b35-1b43 1b80-1b82 "
     "1ba1-1ba9 1bac-1bad 1be7-1bf1 1c24-1c36 1dd3-1df4 24b6-24e9 2de0-2dff a674-a67b a69e-a69f "
     "a802 a80b a823-a827 a880-a881 a8b4-a8c3 a8c5 a8ff a926-a92a a947-a952 a980-a983 a9b4-a9bf "
     "a9e5 aa29-aa36 aa43 aa4c-aa4d aa7b-aa7d aab0 aab2-aab4 aab7-aab8 aabe aaeb-aaef aaf5 "
     "abe3-abea fb1e 10376-1037a 10a01-10a03 10a05-10a06 10a0c-10a0f 10d24-10d27 10d69 "
     "10eab-10eac 10efc 11000-11002 11038-11045 11073-11074 11080-11082 110b0-110b8 110c2 "
     "11100-11102 11127-11132 11145-11146 11180-11182 111b3-111bf 111ce-111cf 1122c-11234 11237 "
     "1123e 11241 112df-112e8 11300-11303 1133e-11344 11347-11348 1134b-1134c 11357 11362-11363 "
     "113b8-113c0 113c2 113c5 113c7-113ca 113cc-113cd 11435-11441 11443-11445 114b0-114c1 "
     "115af-115b5 115b8-115be 115dc-115dd 11630-1163e 11640 116ab-116b5 1171d-1172a 1182c-11838 "
     "11930-11935 11937-11938 1193b-1193c 11940 11942 119d1-119d7 119da-119df 119e4 11a01-11a0a "
     "11a35-11a39 11a3b-11a3e 11a51-11a5b 11a8a-11a97 11c2f-11c36 11c38-11c3e 11c92-11ca7 "
     "11ca9-11cb6 11d31-11d36 11d3a 11d3c-11d3d 11d3f-11d41 11d43 11d47 11d8a-11d8e 11d90-11d91 "
     "11d93-11d96 11ef3-11ef6 11f00-11f01 11f03 11f34-11f3a 11f3e-11f40 1611e-1612e 16f4f "
     "16f51-16f87 16f8f-16f92 16ff0-16ff1 1bc9e 1e000-1e006 1e008-1e018 1e01b-1e021 1e023-1e024 "
     "1e026-1e02a 1e08f 1e947 1f130-1f149 1f150-1f169 1f170-1f189 "},
    {" lowercase lower ", R"(\p{Ll})",
     "aa ba 2b0-2b8 2c0-2c1 2e0-2e4 345 37a 10fc 1d2c-1d6a 1d78 1d9b-1dbf 2071 207f 2090-209c "
     "2170-217f 24d0-24e9 2c7c-2c7d a69c-a69d a770 a7f2-a7f4 a7f8-a7f9 ab5c-ab5f ab69 10780 "
     "10783-10785 10787-107b0 107b2-107ba 1e030-1e06d "},
    {" uppercase upper ", R"(\p{Lu})", "2160-216f 24b6-24cf 1f130-1f149 1f150-1f169 1f170-1f189 "},
    {" cased ", R"(\p{Ll}\p{Lu}\p{Lt})",
     "aa ba 2b0-2b8 2c0-2c1 2e0-2e4 345 37a 10fc 1d2c-1d6a 1d78 1d9b-1dbf 2071 207f 2090-209c "
     "2160-217f 24b6-24e9 2c7c-2c7d a69c-a69d a770 a7f2-a7f4 a7f8-a7f9 ab5c-ab5f ab69 10780 "
     "10783-10785 10787-107b0 107b2-107ba 1e030-1e06d 1f130-1f149 1f150-1f169 1f170-1f189 "},
    {" whitespace wspace space ", R"(\pZ)", "9-d 85 "},
    {" hexdigit hex ", "", "30-39 41-46 61-66 ff10-ff19 ff21-ff26 ff41-ff46 "},
    {" asciihexdigit ahex ", "", "30-39 41-46 61-66 "},
    {" dash ", R"(\p{Pd})", "2053 207b 208b 2212 "},
    {" quotationmark qmark ", "",
     "22 27 ab bb 2018-201f 2039-203a 2e42 300c-300f 301d-301f fe41-fe44 ff02 ff07 ff62-ff63 "},
    {" ideographic ideo ", "",
     "3006-3007 3021-3029 3038-303a 3400-4dbf 4e00-9fff f900-fa6d fa70-fad9 16fe4 17000-187f7 "
     "18800-18cd5 18cff-18d08 1b170-1b2fb 20000-2a6df 2a700-2b739 2b740-2b81d 2b820-2cea1 "
     "2ceb0-2ebe0 2ebf0-2ee5d 2f800-2fa1d 30000-3134a 31350-323af "},
    {" emoji ", "",
     "23 2a 30-39 a9 ae 203c 2049 2122 2139 2194-2199 21a9-21aa 231a-231b 2328 23cf 23e9-23f3 "
     "23f8-23fa 24c2 25aa-25ab 25b6 25c0 25fb-25fe 2600-2604 260e 2611 2614-2615 2618 261d 2620 "
     "2622-2623 2626 262a 262e-262f 2638-263a 2640 2642 2648-2653 265f-2660 2663 2665-2666 2668 "
     "267b 267e-267f 2692-2697 2699 269b-269c 26a0-26a1 26a7 26aa-26ab 26b0-26b1 26bd-26be "
     "26c4-26c5 26c8 26ce-26cf 26d1 26d3-26d4 26e9-26ea 26f0-26f5 26f7-26fa 26fd 2702 2705 "
     "2708-270d 270f 2712 2714 2716 271d 2721 2728 2733-2734 2744 2747 274c 274e 2753-2755 2757 "
     "2763-2764 2795-2797 27a1 27b0 27bf 2934-2935 2b05-2b07 2b1b-2b1c 2b50 2b55 3030 303d 3297 "
     "3299 1f004 1f0cf 1f170-1f171 1f17e-1f17f 1f18e 1f191-1f19a 1f1e6-1f1ff 1f201-1f202 1f21a "
     "1f22f 1f232-1f23a 1f250-1f251 1f300-1f321 1f324-1f393 1f396-1f397 1f399-1f39b 1f39e-1f3f0 "
     "1f3f3-1f3f5 1f3f7-1f4fd 1f4ff-1f53d 1f549-1f54e 1f550-1f567 1f56f-1f570 1f573-1f57a 1f587 "
     "1f58a-1f58d 1f590 1f595-1f596 1f5a4-1f5a5 1f5a8 1f5b1-1f5b2 1f5bc 1f5c2-1f5c4 1f5d1-1f5d3 "
     "1f5dc-1f5de 1f5e1 1f5e3 1f5e8 1f5ef 1f5f3 1f5fa-1f64f 1f680-1f6c5 1f6cb-1f6d2 1f6d5-1f6d7 "
     "1f6dc-1f6e5 1f6e9 1f6eb-1f6ec 1f6f0 1f6f3-1f6fc 1f7e0-1f7eb 1f7f0 1f90c-1f93a 1f93c-1f945 "
     "1f947-1f9ff 1fa70-1fa7c 1fa80-1fa89 1fa8f-1fac6 1face-1fadc 1fadf-1fae9 1faf0-1faf8 "},
    {" emojipresentation epres ", "",
     "231a-231b 23e9-23ec 23f0 23f3 25fd-25fe 2614-2615 2648-2653 267f 2693 26a1 26aa-26ab "
     "26bd-26be 26c4-26c5 26ce 26d4 26ea 26f2-26f3 26f5 26fa 26fd 2705 270a-270b 2728 274c 274e "
     "2753-2755 2757 2795-2797 27b0 27bf 2b1b-2b1c 2b50 2b55 1f004 1f0cf 1f18e 1f191-1f19a "
     "1f1e6-1f1ff 1f201 1f21a 1f22f 1f232-1f236 1f238-1f23a 1f250-1f251 1f300-1f320 1f32d-1f335 "
     "1f337-1f37c 1f37e-1f393 1f3a0-1f3ca 1f3cf-1f3d3 1f3e0-1f3f0 1f3f4 1f3f8-1f43e 1f440 "
     "1f442-1f4fc 1f4ff-1f53d 1f54b-1f54e 1f550-1f567 1f57a 1f595-1f596 1f5a4 1f5fb-1f64f "
     "1f680-1f6c5 1f6cc 1f6d0-1f6d2 1f6d5-1f6d7 1f6dc-1f6df 1f6eb-1f6ec 1f6f4-1f6fc 1f7e0-1f7eb "
     "1f7f0 1f90c-1f93a 1f93c-1f945 1f947-1f9ff 1fa70-1fa7c 1fa80-1fa89 1fa8f-1fac6 1face-1fadc "
     "1fadf-1fae9 1faf0-1faf8 "},
    {" emojimodifier emod ", "", "1f3fb-1f3ff "},
    {" emojicomponent ecomp ", "",
     "23 2a 30-39 200d 20e3 fe0f 1f1e6-1f1ff 1f3fb-1f3ff 1f9b0-1f9b3 e0020-e007f "},
    {" extendedpictographic extpict ", "",
     "a9 ae 203c 2049 2122 2139 2194-2199 21a9-21aa 231a-231b 2328 2388 23cf 23e9-23f3 23f8-23fa "
     "24c2 25aa-25ab 25b6 25c0 25fb-25fe 2600-2605 2607-2612 2614-2685 2690-2705 2708-2712 2714 "
     "2716 271d 2721 2728 2733-2734 2744 2747 274c 274e 2753-2755 2757 2763-2767 2795-2797 27a1 "
     "27b0 27bf 2934-2935 2b05-2b07 2b1b-2b1c 2b50 2b55 3030 303d 3297 3299 1f000-1f0ff "
     "1f10d-1f10f 1f12f 1f16c-1f171 1f17e-1f17f 1f18e 1f191-1f19a 1f1ad-1f1e5 1f201-1f20f 1f21a "
     "1f22f 1f232-1f23a 1f23c-1f23f 1f249-1f3fa 1f400-1f53d 1f546-1f64f 1f680-1f6ff 1f774-1f77f "
     "1f7d5-1f7ff 1f80c-1f80f 1f848-1f84f 1f85a-1f85f 1f888-1f88f 1f8ae-1f8ff 1f90c-1f93a "
     "1f93c-1f945 1f947-1faff 1fc00-1fffd "},
    {" regionalindicator ri ", "", "1f1e6-1f1ff "},
};

// Case, spaces, dashes, underscores and a leading "is" do not count.
std::string loose_name(std::string_view name) {
  std::string loose;
  for (const unsigned char byte : name) {
    if (byte != ' ' && byte != '-' && byte != '_') loose += static_cast<char>(std::tolower(byte));
  }
  const bool has_prefix = name.size() > 2 && std::tolower(name[0]) == 'i' &&
                          std::tolower(name[1]) == 's' && loose != "isc";
  return has_prefix ? loose.substr(2) : loose;
}

template <typename Entry, size_t kSize>
const Entry* find_named(const Entry (&entries)[kSize], const std::string& name) {
  const Entry* found = std::ranges::find_if(entries, [&](const Entry& entry) {
    return entry.names.find(" " + name + " ") != std::string_view::npos;
  });
  return found == std::end(entries) ? nullptr : found;
}

CharacterClass named_in_re2(std::string_view name) { return {"\\p{" + std::string(name) + "}"}; }

std::optional<CharacterClass> general_category(const std::string& name) {
  if (const auto* found = find_named(kCategories, name)) return named_in_re2(found->in_re2);
  if (name == "lc" || name == "casedletter") return CharacterClass{R"(\p{Lu}\p{Ll}\p{Lt})"};
  if (name == "ascii") return CharacterClass{R"(\x00-\x7f)"};
  // RE2's C lacks the code points that are not assigned.
  const std::string visible = R"(\pL\pM\pN\pP\pS\pZ)";
  if (name == "c" || name == "other") return CharacterClass{visible, true};
  if (name == "cn" || name == "unassigned") return CharacterClass{visible + "\\pC", true};
  if (name == "assigned") return CharacterClass{visible + "\\pC"};
  return std::nullopt;
}

std::optional<CharacterClass> binary_property(const std::string& name) {
  const BinaryProperty* found = find_named(kBinaryProperties, name);
  if (found == nullptr) return std::nullopt;
  std::string members(found->categories);
  bool is_open = false;
  for (const char symbol : found->code_points) {
    const bool is_digit = symbol != ' ' && symbol != '-';
    if (is_digit != is_open) members += is_digit ? "\\x{" : "}";
    if (symbol != ' ') members += symbol;
    is_open = is_digit;
  }
  return CharacterClass{members};
}

std::optional<CharacterClass> script(std::string_view given) {
  const std::string loose = loose_name(given);
  if (const auto* found = find_named(kScriptCodes, loose)) return named_in_re2(found->in_re2);
  if (loose.size() < 2 || loose == "cs" || general_category(loose)) return std::nullopt;
  if (given.starts_with("Is") || given.starts_with("is")) given.remove_prefix(2);
  std::string name;
  for (const unsigned char byte : given) {
    const bool starts_word = name.empty() || name.back() == '_';
    if (std::isalpha(byte) != 0) {
      name += static_cast<char>(starts_word ? std::toupper(byte) : std::tolower(byte));
    } else if (byte != ' ' && byte != '-' && byte != '_') {
      return std::nullopt;
    } else if (!starts_word) {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return named_in_re2(loose == "signwriting" ? "SignWriting" : name);
}

}  // namespace

std::optional<CharacterClass> unicode_property(std::string_view text) {
  const size_t mark = text.find_first_of("!=:");
  if (mark == std::string_view::npos) {
    if (auto found = binary_property(loose_name(text))) return found;
    if (auto found = general_category(loose_name(text))) return found;
    return script(text);
  }
  const bool is_negated = text.substr(mark).starts_with("!=");
  if (text[mark] == '!' && !is_negated) return std::nullopt;
  const std::string key = loose_name(text.substr(0, mark));
  const std::string_view name = text.substr(mark + (is_negated ? 2 : 1));
  std::optional<CharacterClass> found;
  if (key == "gc" || key == "generalcategory") found = general_category(loose_name(name));
  if (key == "sc" || key == "script") found = script(name);
  if (found) found->is_negated ^= is_negated;
  return found;
}

}  // namespace frazil

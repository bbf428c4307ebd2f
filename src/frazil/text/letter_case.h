// Unicode's full case mappings and normal forms, for valid UTF-8. Each appends to `out`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace frazil {

void append_lowercase(std::string& out, std::string_view text);
void append_uppercase(std::string& out, std::string_view text);
// A capital for each letter that does not follow a letter.
void append_titlecase(std::string& out, std::string_view text);

enum class NormalForm : uint8_t { Nfc, Nfkc, Nfd, Nfkd };
void append_normalized(std::string& out, std::string_view text, NormalForm form);

}  // namespace frazil

// Checks on text that comes from files.
#pragma once

#include <string_view>

namespace frazil {

bool is_ascii(std::string_view bytes);
// Well-formed by Unicode's rules: no overlong form, no surrogate, nothing above U+10FFFF.
bool is_utf8(std::string_view bytes);

}  // namespace frazil

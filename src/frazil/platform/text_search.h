// Finding a literal in bytes, with SIMD where there is room. It never reads outside the text.
#pragma once

#include <string_view>

namespace frazil {

// As `text.find(literal, from)`.
size_t find_literal(std::string_view text, std::string_view literal, size_t from = 0);

}  // namespace frazil

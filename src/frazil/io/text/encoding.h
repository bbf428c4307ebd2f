// The `encoding` option of the text formats. It takes iconv's names and Python's, each with or
// without "-lossy" after it.
#pragma once

#include <iconv.h>

#include <cstddef>
#include <optional>
#include <string>

namespace frazil {

bool is_utf8_encoding(const std::string& encoding);

// The bytes in one code unit, which is how far to skip after invalid input.
size_t code_unit_bytes(const std::string& encoding);

// A converter to UTF-8, for the caller to close. Throws ArgumentError unless iconv has one.
iconv_t open_converter(const std::string& encoding);

// Throws as open_converter() does.
void check_encoding(const std::optional<std::string>& encoding);

}  // namespace frazil

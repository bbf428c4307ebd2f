// Bytes spelled as ASCII text: in hexadecimal, in Base64, or with percent signs.
#pragma once

#include <string>
#include <string_view>

namespace frazil {

// These four fill `out`, which must be empty, so that a loop can reuse one string.
void encode_hex(std::string_view bytes, std::string& out);
void encode_base64(std::string_view bytes, std::string& out);
// False if the text is not valid. Base64 must have its padding.
bool decode_hex(std::string_view text, std::string& out);
bool decode_base64(std::string_view text, std::string& out);

// Spells all bytes but letters, digits and "-._~", which RFC 3986 calls unreserved, as %XX.
std::string percent_encode(std::string_view text);
// A percent sign without two digits stays.
std::string percent_decode(std::string_view text);

}  // namespace frazil

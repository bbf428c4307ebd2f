// The small pieces of text that requests are made of.
#pragma once

#include <ctime>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace frazil::http {

// The parameters of a URL or a form, without escapes.
using Query = std::map<std::string, std::string>;

// "a=1&b=x%20y", in the order and with the escapes that signatures expect.
std::string encode_query(const Query& query);
// Escapes all but the slashes.
std::string encode_path(std::string_view path);

// "https://host:8" for any URL there, in lower case, and without its user and password.
std::string origin_of(std::string_view url);
// From the first slash after the host, up to the query. At least "/".
std::string path_of(std::string_view url);
bool is_web_url(std::string_view url);
bool is_loopback(std::string_view url);

std::string_view without_blanks(std::string_view text);
// None unless all of it is digits.
std::optional<size_t> parse_count(std::string_view text);
// An environment variable, or `fallback` if it is missing or empty.
std::string variable(const char* name, const char* fallback = "");

// The bytes themselves, and not their hexadecimal digits.
std::string sha256(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view message);
std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);
// Throws ArgumentError, which names the storage option and not its value.
std::string from_base64(const std::string& text, std::string_view option);

// From "2031-05-06T07:08:09Z", perhaps with a fraction or an offset.
std::optional<std::time_t> parse_instant(const std::string& text);

}  // namespace frazil::http

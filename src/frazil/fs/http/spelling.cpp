#include "frazil/fs/http/spelling.h"

#include <sha2.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>

#include "frazil/base/ascii.h"
#include "frazil/base/check.h"
#include "frazil/text/byte_coding.h"

namespace frazil::http {

std::string encode_query(const Query& query) {
  std::string text;
  for (const auto& [name, value] : query) {
    text += (text.empty() ? "" : "&") + percent_encode(name) + "=" + percent_encode(value);
  }
  return text;
}

std::string encode_path(std::string_view path) {
  std::string text;
  for (size_t slash = 0; (slash = path.find('/')) != std::string_view::npos;
       path.remove_prefix(slash + 1)) {
    text += percent_encode(path.substr(0, slash)) + "/";
  }
  return text + percent_encode(path);
}

std::string origin_of(std::string_view url) {
  const size_t start = url.find("://") + 3;
  const std::string_view authority = url.substr(start, url.find_first_of("/?#", start) - start);
  return ascii_lower(url.substr(0, start)) +
         ascii_lower(authority.substr(authority.rfind('@') + 1));
}

std::string path_of(std::string_view url) {
  url = url.substr(0, url.find_first_of("?#"));
  const size_t start = url.find('/', url.find("://") + 3);
  return std::string(start == std::string_view::npos ? "/" : url.substr(start));
}

bool is_web_url(std::string_view url) {
  const std::string start = ascii_lower(url.substr(0, std::string_view("https://").size()));
  return start.starts_with("http://") || start == "https://";
}

bool is_loopback(std::string_view url) {
  std::string host = origin_of(url);
  host.erase(0, host.find("://") + 3);
  if (host.starts_with("[::1]")) return true;
  host.resize(std::min(host.find(':'), host.size()));
  return host == "localhost" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

std::string_view without_blanks(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const size_t start = text.find_first_not_of(kBlanks);
  if (start == std::string_view::npos) return {};
  return text.substr(start, text.find_last_not_of(kBlanks) + 1 - start);
}

std::optional<size_t> parse_count(std::string_view text) {
  size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return count;
}

std::string variable(const char* name, const char* fallback) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never set it
  return value != nullptr && *value != 0 ? value : fallback;
}

std::string sha256(std::string_view bytes) {
  SHA2_CTX state;
  SHA256Init(&state);
  SHA256Update(&state, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256Final(reinterpret_cast<uint8_t*>(digest.data()), &state);
  return digest;
}

// RFC 2104.
std::string hmac_sha256(std::string_view key, std::string_view message) {
  const auto padded = [&](char pad) {
    std::string block = key.size() > SHA256_BLOCK_LENGTH ? sha256(key) : std::string(key);
    block.resize(SHA256_BLOCK_LENGTH);
    for (char& byte : block) byte ^= pad;
    return block;
  };
  return sha256(padded(0x5c) + sha256(padded(0x36).append(message)));
}

std::string to_hex(std::string_view bytes) {
  std::string text;
  encode_hex(bytes, text);
  return text;
}

std::string to_base64(std::string_view bytes) {
  std::string text;
  encode_base64(bytes, text);
  return text;
}

std::string from_base64(const std::string& text, std::string_view option) {
  std::string bytes;
  if (!decode_base64(text, bytes))
    fail<ArgumentError>("the storage option '{}' is not valid Base64", option);
  return bytes;
}

std::optional<std::time_t> parse_instant(const std::string& text) {
  std::tm parts = {};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest == nullptr) return std::nullopt;
  std::tm zone = {};
  while (*rest == '.' || (*rest >= '0' && *rest <= '9')) ++rest;
  strptime(rest, "%z", &zone);
  return timegm(&parts) - zone.tm_gmtoff;
}

}  // namespace frazil::http

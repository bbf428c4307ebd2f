#include "frazil/text/byte_coding.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "frazil/base/numbers.h"

namespace frazil {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr std::string_view kCapitalHexDigits = "0123456789ABCDEF";
constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

// The value of each byte as a digit, or more than 63.
consteval std::array<uint8_t, 256> values_of_digits(std::string_view digits,
                                                    std::string_view capitals = {}) {
  std::array<uint8_t, 256> values{};
  values.fill(UINT8_MAX);
  for (const std::string_view all : {digits, capitals}) {
    for (size_t i = 0; i < all.size(); ++i) values[all[i]] = i;
  }
  return values;
}

template <int kDigitBits>
bool decode_digits(std::string_view text, std::string& out) {
  static constexpr auto kValues = kDigitBits == 4 ? values_of_digits(kHexDigits, kCapitalHexDigits)
                                                  : values_of_digits(kBase64Digits);
  out.resize(text.size() * kDigitBits / 8);
  char* next = out.data();
  uint32_t held = 0;
  uint32_t seen = 0;
  int count = 0;
  for (const uint8_t digit : text) {
    seen |= kValues[digit];
    held = held << kDigitBits | kValues[digit];
    if ((count += kDigitBits) >= 8) *next++ = static_cast<char>(held >> (count -= 8));
  }
  return seen < 64 && (held & low_bits(count)) == 0;
}

}  // namespace

void encode_hex(std::string_view bytes, std::string& out) {
  out.resize(2 * bytes.size());
  for (char* next = out.data(); const uint8_t byte : bytes) {
    *next++ = kHexDigits[byte >> 4];
    *next++ = kHexDigits[byte & 15];
  }
}

void encode_base64(std::string_view bytes, std::string& out) {
  out.resize(divide_up(bytes.size(), 3) * 4, '=');
  char* next = out.data();
  for (size_t first = 0; first < bytes.size(); first += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - first);
    uint32_t held = 0;
    for (size_t i = 0; i < count; ++i)
      held |= static_cast<uint8_t>(bytes[first + i]) << (16 - 8 * i);
    for (size_t i = 0; i <= count; ++i) *next++ = kBase64Digits[held >> (18 - 6 * i) & 63];
  }
}

bool decode_hex(std::string_view text, std::string& out) {
  return text.size() % 2 == 0 && decode_digits<4>(text, out);
}

bool decode_base64(std::string_view text, std::string& out) {
  if (text.size() % 4 != 0) return false;
  for (int i = 0; i < 2 && text.ends_with('='); ++i) text.remove_suffix(1);
  return decode_digits<6>(text, out);
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const uint8_t byte : text) {
    const bool is_plain = (byte >= '0' && byte <= '9') || (byte >= 'A' && byte <= 'Z') ||
                          (byte >= 'a' && byte <= 'z') || byte == '-' || byte == '.' ||
                          byte == '_' || byte == '~';
    if (is_plain) {
      encoded += static_cast<char>(byte);
    } else {
      encoded += {'%', kCapitalHexDigits[byte >> 4], kCapitalHexDigits[byte & 15]};
    }
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (const char* next = text.begin(); next != text.end(); ++next) {
    uint8_t byte = 0;
    const bool is_escape = *next == '%' && text.end() - next > 2 &&
                           std::from_chars(next + 1, next + 3, byte, 16).ptr == next + 3;
    decoded += is_escape ? static_cast<char>(byte) : *next;
    if (is_escape) next += 2;
  }
  return decoded;
}

}  // namespace frazil

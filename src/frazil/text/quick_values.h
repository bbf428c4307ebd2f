// Fast paths that read the usual spellings of numbers a word at a time, from text in an allocated
// buffer. False means only that the text needs the general conversion. For source files only.
#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "frazil/base/numbers.h"
#include "frazil/text/digits.h"

namespace frazil::quick_values {

using swar::are_digits;
using swar::join_digits;
using swar::kEachByte;
using swar::kFives;
using swar::kZeros;

inline constexpr std::array<uint32_t, 9> kTens = {
    1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};

// `count` is from 1 to 8.
inline bool read_few_digits(const char* text, size_t count, uint64_t& value) {
  const uint64_t word = (load<uint64_t>(text) ^ kZeros) << (64 - 8 * count);
  value = join_digits(word);
  return are_digits(word);
}

// `count` is from 1 to 16.
inline bool read_digits(const char* text, size_t count, uint64_t& value) {
  if (count - 1 < 8) return read_few_digits(text, count, value);
  uint64_t low = 0;
  if (count - 1 >= 16 || !read_few_digits(text, count - 8, value) ||
      !read_few_digits(text + count - 8, 8, low)) {
    return false;
  }
  value = value * kTens[8] + low;
  return true;
}

// Whether the first two of a number's bytes are a zero and a digit, or one of ":;<=>?".
inline bool may_be_padded(uint64_t word) { return (word & 0xF0FF) == 0x3030; }

// Here and in quick_float(), `is_guessed` leaves the numbers that their type may change to the
// general conversion: those with a leading zero, and integers that a float may round.
template <typename T>
bool quick_integer(const char* text, size_t size, T& out, bool is_guessed = false) {
  const size_t sign = *text == '-' ? 1 : 0;
  if (may_be_padded(load<uint64_t>(text + sign))) [[unlikely]] {
    if (is_guessed && size - sign > 1) return false;
  }
  uint64_t digits = 0;
  if (!read_digits(text + sign, size - sign, digits)) {
    const auto [end, error] = std::from_chars(text, text + size, out);
    return end == text + size && error == std::errc();
  }
  const int64_t value = sign != 0 ? -static_cast<int64_t>(digits) : static_cast<int64_t>(digits);
  out = static_cast<T>(value);
  return std::in_range<T>(value);
}

// Adds digits to `value`, which may wrap around, and returns where they end.
inline const char* take_digits(const char* at, const char* end, uint64_t& value) {
  for (size_t count = 8; count == 8; at += count) {
    const uint64_t word = load<uint64_t>(at) ^ kZeros;
    const uint64_t others = (word | (word + kEachByte * 0x76)) & (kEachByte * 0x80);
    count = std::min<size_t>(std::countr_zero(others) / 8, end - at);
    if (count > 0) value = value * kTens[count] + join_digits(word << (64 - 8 * count));
  }
  return at;
}

// A power of five, shifted up to the top bit, and floor((2^128 - 1) / divisor) - 2^64.
struct Divisor {
  uint64_t divisor;
  uint64_t reciprocal;
};

inline constexpr auto kDivisors = [] {
  std::array<Divisor, kFives.size()> divisors{};
  for (size_t i = 0; i < divisors.size(); ++i) {
    const uint64_t divisor = kFives[i] << std::countl_zero(kFives[i]);
    divisors[i] = {divisor, static_cast<uint64_t>(~uint128_t{0} / divisor)};
  }
  return divisors;
}();

// The quotient, with its last bit set if there is a remainder. The reciprocal's estimate is one too
// small or too large at most, which the remainder shows.
inline uint64_t divide_to_odd(uint128_t dividend, Divisor by) {
  const auto low = static_cast<uint64_t>(dividend);
  const uint128_t estimate =
      uint128_t{by.reciprocal} * static_cast<uint64_t>(dividend >> 64) + dividend;
  uint64_t quotient = static_cast<uint64_t>(estimate >> 64) + 1;
  uint64_t rest = low - quotient * by.divisor;
  const uint64_t overshoot = rest > static_cast<uint64_t>(estimate) ? UINT64_MAX : 0;
  quotient += overshoot;
  rest += overshoot & by.divisor;
  if (rest >= by.divisor) [[unlikely]] {
    ++quotient;
    rest -= by.divisor;
  }
  return quotient | (rest != 0 ? 1 : 0);
}

// Digits, not all zero, over a power of ten. Their quotient is taken in integers, to more bits than
// a float has and with a last one for any remainder, so it is rounded only once.
template <typename T>
T over_power_of_ten(uint64_t digits, size_t decimals) {
  const int up = std::countl_zero(digits);
  const int down = std::countl_zero(kFives[decimals]);
  const uint64_t quotient = divide_to_odd(uint128_t{digits << up} << 62, kDivisors[decimals]);
  const uint64_t power_of_two = (1023 + down - up - 62 - decimals) << 52;
  return static_cast<T>(static_cast<T>(static_cast<int64_t>(quotient)) *
                        std::bit_cast<double>(power_of_two));
}

// Adds up to 24 digits to `value`, without a branch on their count, which varies by the cell.
inline bool append_many_digits(const char* text, size_t count, uint64_t& value) {
  bool are_all_digits = true;
#pragma GCC unroll 3
  for (size_t first = 0; first < 24; first += 8) {
    const size_t own = std::min(count, first + 8) - std::min(count, first);
    // Two shifts, since one of 64 bits would be undefined.
    const uint64_t word = (load<uint64_t>(text + first) ^ kZeros)
                          << (32 - 4 * own) << (32 - 4 * own);
    value = value * kTens[own] + join_digits(word);
    are_all_digits &= are_digits(word);
  }
  return are_all_digits;
}

// A float as programs print all its digits: `whole` of them, a point, over eight more bytes, and
// perhaps an exponent such as "e-06".
template <typename T>
bool read_full_precision(const char* text, size_t size, size_t whole, T& out) {
  uint64_t exponent = 0;
  if (load<uint16_t>(text + size - 4) == load<uint16_t>("e-")) {
    if (!read_few_digits(text + size - 2, 2, exponent)) return false;
    size -= 4;
  }
  const size_t decimals = size - whole - 1;
  uint64_t digits = 0;
  if (size > 20 || decimals < 8 || decimals + exponent >= kFives.size() ||
      !read_digits(text, whole, digits) ||
      !append_many_digits(text + whole + 1, decimals, digits) || digits == 0) {
    return false;
  }
  out = over_power_of_ten<T>(digits, decimals + exponent);
  return true;
}

// Up to nineteen digits, not counting leading zeros, and perhaps an exponent.
template <typename T>
bool read_long_fraction(const char* at, const char* end, char point, T& out) {
  uint64_t digits = 0;
  const char* const mark = take_digits(at, end, digits);
  if (mark == at || mark == end || *mark != point) return false;
  const char* first = mark + 1;
  const size_t whole = digits == 0 && mark == at + 1 ? 0 : mark - at;
  while (whole == 0 && first < end && *first == '0') ++first;
  const char* const last = take_digits(first, end, digits);
  int32_t exponent = 0;
  if (last != end) {
    const auto [stop, error] = std::from_chars(last + 1, end, exponent);
    if ((*last | 0x20) != 'e' || stop != end || error != std::errc()) return false;
  }
  const size_t decimals = last - mark - 1 - exponent;
  if (digits == 0 || whole + (last - first) > 19 || decimals >= kFives.size()) return false;
  out = over_power_of_ten<T>(digits, decimals);
  return true;
}

// Where the digits and the power of ten are both exact, their quotient is correctly rounded.
template <typename T>
bool quick_float(const char* text, size_t size, char point, T& out, bool is_guessed = false) {
  const size_t sign = *text == '-' ? 1 : 0;
  const size_t length = size - sign;
  const uint64_t word = load<uint64_t>(text + sign);
  if (may_be_padded(word)) [[unlikely]] {
    if (is_guessed && length > 1) return false;
  }
  const uint64_t others = word ^ (kEachByte * static_cast<uint8_t>(point));
  const size_t whole = std::countr_zero((others - kEachByte) & ~others & (kEachByte * 0x80)) / 8;
  uint64_t digits = 0;
  size_t decimals = 0;
  bool is_short = false;
  if (whole >= length || whole == 8) {
    is_short = read_digits(text + sign, length, digits);
  } else if (decimals = length - whole - 1; length - 2 < 8) {
    // Closes the gap that the point leaves.
    const uint64_t before = (uint64_t{1} << (8 * whole)) - 1;
    const uint64_t joined = (word & before) | (load<uint64_t>(text + sign + 1) & ~before);
    const uint64_t aligned = (joined ^ kZeros) << (64 - 8 * (length - 1));
    digits = join_digits(aligned);
    is_short = are_digits(aligned);
  } else if (uint64_t fraction = 0; decimals - 1 < 8) {
    is_short = read_digits(text + sign, whole, digits) &&
               read_few_digits(text + sign + whole + 1, decimals, fraction);
    digits = digits * kTens[decimals] + fraction;
  } else if (size > 8 && decimals > 8 && read_full_precision(text + sign, length, whole, out)) {
    // Setting the sign needs no branch, which would often miss.
    out = std::copysign(out, static_cast<T>(-static_cast<int>(sign)));
    return true;
  }
  if (is_short && digits >> std::numeric_limits<T>::digits == 0) {
    const T value = static_cast<T>(static_cast<int64_t>(digits)) / static_cast<T>(kTens[decimals]);
    out = sign != 0 ? -value : value;
    return true;
  }
  if (size > sign && read_long_fraction(text + sign, text + size, point, out)) {
    if (sign != 0) out = -out;
    return true;
  }
  if (point != '.' || size == 0 || text[size - 1] == ')') return false;
  const auto [end, error] = std::from_chars(text, text + size, out);
  constexpr T kFirstRoundedInteger = uint64_t{1} << std::numeric_limits<T>::digits;
  return end == text + size && error == std::errc() &&
         (!is_guessed || std::abs(out) < kFirstRoundedInteger);
}

}  // namespace frazil::quick_values

#include "frazil/text/number_text.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <string_view>

#include "frazil/text/digits.h"

namespace frazil {
namespace {

using swar::kZeros;
using swar::spread_digits;

constexpr uint64_t kEightDigits = 100'000'000;

[[gnu::always_inline]] inline char* write_short(char* out, uint64_t value) {
  const uint64_t digits = spread_digits(value);
  const int zeros = std::countr_zero(digits | uint64_t{1} << 56) / 8;
  store(out, (digits | kZeros) >> (8 * zeros));
  return out + 8 - zeros;
}

[[gnu::always_inline]] inline char* write_unsigned(char* out, uint64_t value) {
  if (value < kEightDigits) return write_short(out, value);
  if (const uint64_t high = value / kEightDigits; high < kEightDigits) {
    out = write_short(out, high);
  } else {
    out = write_short(out, high / kEightDigits);
    store(out, spread_digits(high % kEightDigits) | kZeros);
    out += 8;
  }
  store(out, spread_digits(value % kEightDigits) | kZeros);
  return out + 8;
}

struct Shortest {
  uint64_t digits;
  size_t decimals;
};

// The shortest decimal that reads back as `size`, which is from 1e-11 to 1e15 and no power of two.
// The value is scaled so that neighbouring floats lie 1 to 10 apart. Then at most one multiple of
// ten reads back as it; and if none does, the nearest integer is as short as any. In this range the
// scaled value is exact in 128 bits, and the bounds of its interval are never integers.
Shortest shortest_decimal(double size) {
  const auto bits = std::bit_cast<uint64_t>(size);
  const uint64_t mantissa = (bits & low_bits(52)) | uint64_t{1} << 52;
  const size_t halvings = 1075 - (bits >> 52);
  const size_t decimals = (halvings * 315'653 >> 20) + 1;  // The factor is log10(2).
  const size_t shift = halvings - decimals + 1;
  const uint64_t half_gap = swar::kFives[decimals];
  const uint128_t scaled = uint128_t{2 * mantissa} * half_gap;
  const uint64_t ten = static_cast<uint64_t>((scaled + half_gap) >> shift) / 10 * 10;
  if (ten > static_cast<uint64_t>((scaled - half_gap) >> shift)) return {ten, decimals};
  const auto below = static_cast<uint64_t>(scaled >> shift);
  const uint64_t rest = static_cast<uint64_t>(scaled) << (64 - shift);
  return {below + ((rest | (below & 1)) > uint64_t{1} << 63 ? 1 : 0), decimals};
}

char* write_shortest(char* out, double size) {
  const auto [digits, decimals] = shortest_decimal(size);
  // Sixteen or seventeen digits, as a first one and two words. They stay in registers, since
  // reading back what was just stored in pieces would stall.
  constexpr uint64_t kSixteenDigits = kEightDigits * kEightDigits;
  const size_t count = digits < kSixteenDigits ? 16 : 17;
  const uint64_t full = digits < kSixteenDigits ? digits * 10 : digits;
  const auto first = static_cast<char>('0' + full / kSixteenDigits);
  const uint64_t high = spread_digits(full / kEightDigits % kEightDigits);
  const uint64_t low = spread_digits(full % kEightDigits);
  const size_t used = low != 0 ? 16 - std::countl_zero(low) / 8 : 8 - std::countl_zero(high) / 8;
  const uint128_t rest = uint128_t{low | kZeros} << 64 | high | kZeros;
  if (size < 1e-5) {
    *out = first;
    out[1] = '.';
    store(out + 2, rest);
    out += used > 0 ? used + 2 : 1;
    *out++ = 'e';
    *out++ = '-';
    return write_short(out, decimals - count + 1);
  }
  const bool has_whole = count > decimals;
  store(out, load<uint64_t>("0.000000"));
  out += has_whole ? 0 : 2 + decimals - count;
  *out++ = first;
  store(out, rest);
  if (!has_whole) return out + used;
  const size_t whole = count - decimals - 1;
  out[whole] = '.';
  store(out + whole + 1, rest >> (8 * whole));
  return out + std::max(used, whole + 1) + 1;
}

uint128_t magnitude(int128_t value) {
  return value < 0 ? -static_cast<uint128_t>(value) : static_cast<uint128_t>(value);
}

// Decimal exponents from `least` to `most` are written out, and the others in scientific form.
template <typename T>
void append_shortest(std::string& out, T value, int least, int most) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "NaN" : (value < 0 ? "-inf" : "inf");
    return;
  }
  if (std::signbit(value)) out += '-';
  char text[32];
  char* end =
      std::to_chars(text, std::end(text), std::abs(value), std::chars_format::scientific).ptr;
  char* mark = std::find(text, end, 'e');
  int exponent = 0;
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
  if (exponent < least || exponent > most) {
    out.append(text, mark + 2);
    append_padded(out, static_cast<uint64_t>(std::abs(exponent)), 1);
    return;
  }
  const std::string_view digits(text, std::remove(text, mark, '.'));
  if (exponent < 0) {
    out.append("0.").append(static_cast<size_t>(-exponent - 1), '0').append(digits);
  } else if (const auto whole = static_cast<size_t>(exponent) + 1; whole >= digits.size()) {
    out.append(digits).append(whole - digits.size(), '0').append(".0");
  } else {
    out.append(digits.substr(0, whole)).append(".").append(digits.substr(whole));
  }
}

// For the doubles that the fast paths leave out.
[[gnu::noinline]] char* write_any_double(char* out, double value) {
  std::string text;
  append_shortest(text, value, -5, 15);
  return out + text.copy(out, kMaxNumberBytes);
}

}  // namespace

char* write_integer(char* out, int64_t value) {
  *out = '-';
  const auto bits = static_cast<uint64_t>(value);
  return write_unsigned(out + (value < 0 ? 1 : 0), value < 0 ? 0 - bits : bits);
}

char* write_float(char* out, double value) {
  const double size = std::abs(value);
  const bool is_power_of_two = (std::bit_cast<uint64_t>(size) & low_bits(52)) == 0;
  const bool is_modest =
      size < 1e15 && size > 1e-11 && (!is_power_of_two || (size >= 1.0 / 64 && size < 1e9));
  if (!is_modest && size != 0) return write_any_double(out, value);
  *out = '-';
  out += std::signbit(value) ? 1 : 0;
  // No two decimals of fifteen digits are the same float, so one that reads back is the shortest.
  constexpr uint64_t kScale = 1'000'000;
  const auto scaled =
      static_cast<int64_t>(std::min(size, 1e9) * kScale + 0.5);  // NOLINT(*-roundings)
  if (static_cast<double>(scaled) / kScale == size && (size >= 1e-5 || size == 0)) {
    out = write_unsigned(out, scaled / kScale);
    *out++ = '.';
    const uint64_t decimals = spread_digits(scaled % kScale) >> 16;
    store(out, decimals | kZeros);
    return out + 8 - std::countl_zero(decimals | 1) / 8;
  }
  return write_shortest(out, size);
}

void detail::append_any_padded(std::string& out, uint64_t value, size_t width, char fill) {
  char text[kMaxNumberBytes];
  const auto size = static_cast<size_t>(write_unsigned(text, value) - text);
  if (size < width) out.append(width - size, fill);
  out.append(text, size);
}

void append_integer(std::string& out, uint64_t value) { append_padded(out, value, 1); }

void append_integer(std::string& out, int64_t value) {
  char text[kMaxNumberBytes];
  out.append(text, static_cast<size_t>(write_integer(text, value) - text));
}

void append_integer(std::string& out, uint128_t value) {
  constexpr uint64_t kNineteenDigits = 10'000'000'000'000'000'000U;
  if (value <= UINT64_MAX) {
    append_padded(out, static_cast<uint64_t>(value), 1);
    return;
  }
  append_integer(out, value / kNineteenDigits);
  append_padded(out, static_cast<uint64_t>(value % kNineteenDigits), 19);
}

void append_integer(std::string& out, int128_t value) {
  if (value < 0) out += '-';
  append_integer(out, magnitude(value));
}

void append_float(std::string& out, double value) {
  char text[kMaxNumberBytes];
  out.append(text, static_cast<size_t>(write_float(text, value) - text));
}

void append_float(std::string& out, float value) { append_shortest(out, value, -6, 12); }

void append_decimal(std::string& out, int128_t value, int scale) {
  if (value < 0) out += '-';
  const size_t start = out.size();
  append_integer(out, magnitude(value));
  if (scale == 0) return;
  const auto decimals = static_cast<size_t>(scale);
  const size_t digits = out.size() - start;
  if (digits <= decimals) out.insert(start, decimals + 1 - digits, '0');
  out.insert(out.size() - decimals, 1, '.');
}

}  // namespace frazil

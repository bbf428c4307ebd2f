#include "frazil/io/text/number_text.h"

#include <bit>
#include <charconv>
#include <cmath>

#include "frazil/column/value_text.h"
#include "frazil/io/text/quick_values.h"
#include "frazil/time/calendar.h"

namespace frazil {
namespace {

constexpr uint64_t kZeros = 0x3030303030303030;
constexpr uint64_t kEightDigits = 100'000'000;

// A digit in each byte, the highest first: the value is halved three times, all parts at once.
[[gnu::always_inline]] inline uint64_t spread_digits(uint32_t value) {
  const uint64_t fours = value / 10'000 | uint64_t{value % 10'000} << 32;
  const uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000007F0000007F;
  const uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
  const uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
  return tens | (twos - tens * 10) << 8;
}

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

// The shortest decimal that reads back as a float from 1e-11 to 1e15 which is no power of two.
// It is scaled so that neighbouring floats lie 1 to 10 apart. Then at most one multiple of ten
// reads back as it; and if none does, the nearest integer is as short as any. In this range the
// scaled value is exact in 128 bits, and the bounds of its interval are never integers.
Shortest shortest_decimal(double size) {
  const auto bits = std::bit_cast<uint64_t>(size);
  const uint64_t mantissa = (bits & low_bits(52)) | uint64_t{1} << 52;
  const size_t halvings = 1075 - (bits >> 52);
  const size_t decimals = (halvings * 315'653 >> 20) + 1;  // The factor is log10(2).
  const size_t shift = halvings - decimals + 1;
  const uint64_t half_gap = quick_values::kFives[decimals];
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

template <typename Append, typename T>
[[gnu::noinline]] char* write_in_general(char* out, Append append, T value) {
  std::string text;
  append(text, value);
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
  if (!is_modest && size != 0) {
    return write_in_general(out, [](std::string& text, double v) { append_float(text, v); }, value);
  }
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

char* write_date(char* out, int32_t days) {
  if (days < days_from_civil({1, 1, 1}) || days > days_from_civil({9999, 12, 31})) {
    return write_in_general(out, append_date, days);
  }
  const CivilDate date =
      civil_from_day_number(static_cast<uint32_t>(days + kDaysFromYearZeroToEpoch));
  const uint64_t digits = spread_digits(date.year * 10'000 + date.month * 100 + date.day) | kZeros;
  store(out, (digits & 0xFFFFFFFF) | (digits & 0xFFFF00000000) << 8 | 0x2D00002D00000000);
  store(out + 8, static_cast<uint16_t>(digits >> 48));
  return out + 10;
}

}  // namespace frazil

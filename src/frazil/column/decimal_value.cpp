#include "frazil/column/decimal_value.h"

#include "frazil/base/check.h"
#include "frazil/column/exact_number.h"
#include "frazil/column/format_value.h"
#include "frazil/column/scalar.h"

namespace frazil {
namespace {

DecimalValue without_last_zeros(DecimalValue value) {
  for (; value.scale > 0 && value.units % 10 == 0; --value.scale) value.units /= 10;
  return value;
}

}  // namespace

DecimalValue DecimalValue::parse(std::string_view text) {
  const size_t point = text.find('.');
  const size_t places = point == std::string_view::npos ? 0 : text.size() - point - 1;
  if (places <= kMaxDecimalPrecision && text.find_first_not_of("+-.0123456789") == text.npos) {
    ColumnBuilder number(Decimal(kMaxDecimalPrecision, static_cast<int>(places)));
    if (append_exact_number(number, text))
      return {number.finish().values<int128_t>()[0], static_cast<int>(places)};
  }
  fail<ArgumentError>("'{}' is not a decimal number of at most 38 digits", text);
}

DecimalValue DecimalValue::with_scale(int places) const {
  constexpr int128_t kTenToThe19 = int128_t{10'000'000'000'000'000'000U};
  constexpr int128_t kLimit = kTenToThe19 * kTenToThe19;
  DecimalValue value = places < scale ? without_last_zeros(*this) : *this;
  const auto is_below = [&](int128_t limit) { return value.units < limit && value.units > -limit; };
  for (; value.scale < places && is_below(kLimit / 10); ++value.scale) value.units *= 10;
  if (value.scale != places || !is_below(kLimit)) {
    fail<ComputeError>("{}e{} does not fit 38 digits of which {} are decimal places", units, -scale,
                       places);
  }
  return value;
}

std::string DecimalValue::to_string() const { return format_value(Scalar(*this).column(), 0); }

bool DecimalValue::operator==(const DecimalValue& other) const {
  const DecimalValue left = without_last_zeros(*this);
  const DecimalValue right = without_last_zeros(other);
  return left.units == right.units && left.scale == right.scale;
}

}  // namespace frazil

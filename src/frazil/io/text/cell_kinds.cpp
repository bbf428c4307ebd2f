#include "frazil/io/text/cell_kinds.h"

#include <algorithm>
#include <charconv>

#include "frazil/column/exact_number.h"
#include "frazil/text/digits.h"

namespace frazil {
namespace {

enum Kind : uint16_t {
  kText = 1 << 0,
  kBoolean = 1 << 1,
  kInteger = 1 << 2,
  kWideInteger = 1 << 3,
  kFloat = 1 << 4,
  kDate = 1 << 5,
  kDatetime = 1 << 6,
  kZonedDatetime = 1 << 7,
  kTime = 1 << 8,
  // These go with another kind.
  kRoundsAsFloat = 1 << 9,
  kNeedsNanoseconds = 1 << 10,
  kBeyondNanoseconds = 1 << 11,
};
constexpr uint32_t kNotes = kRoundsAsFloat | kNeedsNanoseconds | kBeyondNanoseconds;

// The whole years that 64 bits of nanoseconds reach.
constexpr int32_t kFirstNanosecondYear = 1678;
constexpr int32_t kLastNanosecondYear = 2261;
constexpr size_t kDigitsOfAnyDouble = 15;

bool is_decimal_digit(char character) { return static_cast<uint8_t>(character - '0') < 10; }

size_t skip_digits(std::string_view& text) {
  size_t count = 0;
  while (count + 8 <= text.size() && swar::are_digits(load<uint64_t>(&text[count]) ^ swar::kZeros))
    count += 8;
  while (count < text.size() && is_decimal_digit(text[count])) ++count;
  text.remove_prefix(count);
  return count;
}

uint32_t integer_kind(std::string_view text) {
  if (text.size() <= kDigitsOfAnyDouble) return kInteger;
  int128_t value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ec != std::errc()) return kText;
  const uint32_t kind = value == static_cast<int64_t>(value) ? kInteger : kWideInteger;
  return integer_survives_as_float(text, Float64) ? kind : kind | kRoundsAsFloat;
}

uint32_t number_kind(std::string_view text, bool keep_leading_zeros) {
  std::string_view rest = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  const bool starts_with_zero = rest.starts_with('0');
  size_t digits = skip_digits(rest);
  if (digits == 0 && (rest == "inf" || rest == "NaN")) return kFloat;
  if (keep_leading_zeros && starts_with_zero && digits > 1) return kText;
  // "+44" is more often a telephone number.
  if (rest.empty())
    return digits == 0 || text.starts_with('+') ? uint32_t{kText} : integer_kind(text);
  if (rest.starts_with('.')) digits += skip_digits(rest = rest.substr(1));
  if (rest.starts_with('e') || rest.starts_with('E')) {
    rest.remove_prefix(rest.size() > 1 && (rest[1] == '-' || rest[1] == '+') ? 2 : 1);
    const size_t power_digits = skip_digits(rest);
    if (power_digits == 0) return kText;
    // Out of a float's range, it is a code such as the hash "12e4567".
    double value = 0;
    const char* const first = text.begin() + (text.starts_with('+') ? 1 : 0);
    if (power_digits > 2 && std::from_chars(first, text.end(), value).ec != std::errc())
      return kText;
  }
  return digits > 0 && rest.empty() ? kFloat : kText;
}

// "192.168.100.200" has its points where thousands would.
bool is_network_address(std::string_view cell) {
  if (std::ranges::count(cell, '.') != 3) return false;
  for (const char* next = cell.begin();; ++next) {
    uint8_t part = 0;
    const auto [end, error] = std::from_chars(next, cell.end(), part);
    if (error != std::errc() || (end != cell.end() && *end != '.')) return false;
    if ((next = end) == cell.end()) return true;
  }
}

uint32_t number_kind(std::string_view cell, NumberStyle style, const InferenceRules& rules) {
  if (style.point == '.' && !style.thousands) return number_kind(cell, rules.keep_leading_zeros);
  if (rules.styles.size() > 1 && is_network_address(cell)) return kText;
  return number_kind(in_plain_style(cell, style).value_or(""), rules.keep_leading_zeros);
}

uint32_t temporal_kind(const TemporalText& text) {
  if (!text.has_date) return kTime;
  if (!text.has_time) return kDate;
  uint32_t kind = text.has_offset ? kZonedDatetime : kDatetime;
  if (text.nanoseconds % 1000 != 0) kind |= kNeedsNanoseconds;
  if (text.date.year < kFirstNanosecondYear || text.date.year > kLastNanosecondYear)
    kind |= kBeyondNanoseconds;
  return kind;
}

DataType type_of_kinds(uint32_t all) {
  const uint32_t kinds = all & ~kNotes;
  switch (kinds) {
    case 0: return Null;
    case kBoolean: return Boolean;
    case kInteger: return Int64;
    case kDate: return Date;
    case kTime: return Time;
    case kDatetime:
    case kZonedDatetime: {
      const bool is_fine = (all & kNeedsNanoseconds) != 0;
      if (is_fine && (all & kBeyondNanoseconds) != 0) return String;
      return Datetime(is_fine ? TimeUnit::Nanoseconds : TimeUnit::Microseconds,
                      kinds == kDatetime ? "" : "UTC");
    }
    default:
      if ((kinds & ~(kInteger | kWideInteger | kFloat)) != 0) return String;
      if ((kinds & kFloat) == 0) return Int128;
      return (all & kRoundsAsFloat) != 0 ? String : Float64;
  }
}

}  // namespace

void ValueKinds::add_text() { kinds_ |= kText; }

DataType ValueKinds::type() const {
  return dates_.is_ambiguous() || dates_.is_mixed() ? String : type_of_kinds(kinds_);
}

bool ValueKinds::has_ambiguous_dates() const {
  return dates_.is_ambiguous() && type_of_kinds(kinds_) != String;
}

void CellKinds::add(std::string_view cell, const InferenceRules& rules) {
  if (is_text_) return;
  // Most dates are spelled as ISO has them, and one more such says nothing new.
  if (int32_t days = 0; has_iso_dates_ && cell.size() == kIsoDateBytes &&
                        parse_iso_date(cell.data(), cell.size(), days))
    return;
  uint32_t kind = kText;
  if (rules.styles.size() == 1) {
    kind = number_kind(cell, rules.styles[0], rules);
  } else if (cell.find_first_of(".,' \xC2\xE2") == std::string_view::npos) {
    kind = number_kind(cell, rules.keep_leading_zeros);
  } else {
    std::array<uint32_t, kNumberStyles.size()> kinds{};
    for (size_t i = 0; i < rules.styles.size(); ++i)
      kinds[i] = number_kind(cell, rules.styles[i], rules);
    if (std::ranges::count(kinds, uint32_t{kText}) < std::ssize(rules.styles)) {
      for (size_t i = 0; i < kinds.size(); ++i) by_style_[i] |= kinds[i];
      has_marks_ = true;
      return;
    }
  }
  if (kind == kText && parse_boolean(cell)) kind = kBoolean;
  if (kind == kText && rules.try_parse_dates) {
    if (const std::optional<TemporalText> parsed = parse_temporal(cell)) {
      kind = temporal_kind(*parsed);
      common_.dates_.add(*parsed);
      has_iso_dates_ |= kind == kDate && !parsed->fits_day_first && !parsed->fits_month_first;
    }
  }
  if (kind == kText && rules.ignores_text) return;
  common_.kinds_ |= kind;
  is_text_ = kind == kText;
}

void CellKinds::add(const CellKinds& other) {
  common_.add(other.common_);
  for (size_t i = 0; i < by_style_.size(); ++i) by_style_[i] |= other.by_style_[i];
  has_marks_ |= other.has_marks_;
  has_iso_dates_ |= other.has_iso_dates_;
  is_text_ |= other.is_text_;
}

ValueKinds CellKinds::in_style(size_t style) const {
  ValueKinds kinds = common_;
  kinds.kinds_ |= by_style_[style];
  return kinds;
}

std::optional<size_t> CellKinds::fitting_style(std::span<const NumberStyle> styles,
                                               char point) const {
  for (size_t i = 0; i < styles.size(); ++i) {
    const uint32_t kinds = in_style(i).kinds_ & ~kNotes;
    if (styles[i].point != point || (kinds & ~(kInteger | kWideInteger | kFloat)) != 0) continue;
    // Whole numbers in groups are more often codes and telephone numbers, unless a space was given.
    if (styles[i].thousands == ' ' && styles[0].thousands != ' ' && (kinds & kFloat) == 0) continue;
    return i;
  }
  return std::nullopt;
}

DataType type_of_cell(std::string_view cell, const InferenceRules& rules) {
  CellKinds kinds;
  kinds.add(cell, rules);
  const std::optional<size_t> with_point = kinds.fitting_style(rules.styles, '.');
  const ValueKinds value =
      kinds.in_style(with_point ? *with_point : kinds.fitting_style(rules.styles, ',').value_or(0));
  return value.has_ambiguous_dates() ? Date : value.type();
}

}  // namespace frazil

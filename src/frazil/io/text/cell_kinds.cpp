#include "frazil/io/text/cell_kinds.h"

#include <charconv>

#include "frazil/io/text/temporal_text.h"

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
  // These go with a date or a datetime.
  kYearFirst = 1 << 9,
  kDayFirst = 1 << 10,
  kDayIsNoMonth = 1 << 11,
  kDayDiffersFromMonth = 1 << 12,
};
constexpr uint32_t kDateNotes = kYearFirst | kDayFirst | kDayIsNoMonth | kDayDiffersFromMonth;

size_t skip_digits(std::string_view& text) {
  const size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
  text.remove_prefix(count);
  return count;
}

uint32_t number_kind(std::string_view text, bool keep_leading_zeros) {
  std::string_view rest = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  if (rest == "inf" || rest == "NaN") return kFloat;
  const bool starts_with_zero = rest.starts_with('0');
  size_t digits = skip_digits(rest);
  if (keep_leading_zeros && starts_with_zero && digits > 1) return kText;
  if (rest.empty()) {
    // "+44" is more often a telephone number.
    if (digits == 0 || text.starts_with('+')) return kText;
    int64_t value = 0;
    if (std::from_chars(text.begin(), text.end(), value).ec == std::errc()) return kInteger;
    int128_t wide = 0;
    return std::from_chars(text.begin(), text.end(), wide).ec == std::errc() ? kWideInteger : kText;
  }
  if (rest.starts_with('.')) digits += skip_digits(rest = rest.substr(1));
  if (rest.starts_with('e') || rest.starts_with('E')) {
    rest.remove_prefix(rest.size() > 1 && (rest[1] == '-' || rest[1] == '+') ? 2 : 1);
    if (skip_digits(rest) == 0) return kText;
  }
  return digits > 0 && rest.empty() ? kFloat : kText;
}

uint32_t temporal_kind(std::string_view text) {
  const std::optional<TemporalText> parsed = parse_temporal(text);
  if (!parsed) return kText;
  if (!parsed->has_date) return kTime;
  uint32_t kind = parsed->has_time ? kDatetime : kDate;
  if (parsed->has_offset) kind = kZonedDatetime;
  if (parsed->date.day > 12) kind |= kDayIsNoMonth;
  if (parsed->date.day != parsed->date.month) kind |= kDayDiffersFromMonth;
  return kind | (parsed->is_day_first ? kDayFirst : kYearFirst);
}

}  // namespace

void CellKinds::add(std::string_view cell, const InferenceRules& rules) {
  if ((kinds_ & kText) != 0) return;
  const bool is_plain = rules.numbers.point == '.' && !rules.numbers.thousands;
  uint32_t kind = is_plain ? number_kind(cell, rules.keep_leading_zeros)
                           : number_kind(in_plain_style(cell, rules.numbers).value_or(""),
                                         rules.keep_leading_zeros);
  if (parse_boolean(cell)) kind = kBoolean;
  if (kind == kText && rules.try_parse_dates) kind = temporal_kind(cell);
  kinds_ |= kind;
}

DataType CellKinds::type() const {
  if ((kinds_ & kYearFirst) != 0 && (kinds_ & kDayFirst) != 0) return String;
  const uint32_t kinds = kinds_ & ~kDateNotes;
  switch (kinds) {
    case 0: return Null;
    case kBoolean: return Boolean;
    case kInteger: return Int64;
    case kDate: return Date;
    case kDatetime: return Datetime();
    case kZonedDatetime: return Datetime(TimeUnit::Microseconds, "UTC");
    case kTime: return Time;
    default:
      if ((kinds & ~(kInteger | kWideInteger | kFloat)) != 0) return String;
      return (kinds & kFloat) != 0 ? Float64 : Int128;
  }
}

bool CellKinds::has_ambiguous_dates() const {
  return (kinds_ & kDateNotes) == (kDayFirst | kDayDiffersFromMonth) && type() != String;
}

}  // namespace frazil

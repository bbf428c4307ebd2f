#include "frazil/base/time_zone.h"

#include <cctz/time_zone.h>

#include <algorithm>
#include <optional>

#include "frazil/base/calendar.h"
#include "frazil/base/check.h"

namespace frazil {
namespace {

using Instant = cctz::time_point<cctz::seconds>;

Instant instant_at(int64_t seconds) { return Instant(cctz::seconds(seconds)); }
int64_t seconds_of(Instant instant) { return instant.time_since_epoch().count(); }

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// "+HH:MM", "+HHMM" or "+HH", in seconds.
std::optional<int> parse_offset(std::string text) {
  if (text.size() == 6 && text[3] == ':') text.erase(3, 1);
  if (text.size() == 3) text += "00";
  if (text.size() != 5 || (text[0] != '+' && text[0] != '-')) return std::nullopt;
  if (!std::all_of(text.begin() + 1, text.end(), is_digit)) return std::nullopt;
  const int hours = std::stoi(text.substr(1, 2));
  const int minutes = std::stoi(text.substr(3));
  if (hours > 23 || minutes > 59) return std::nullopt;
  return (text[0] == '-' ? -60 : 60) * (hours * 60 + minutes);
}

// Names arrive in files too, and cctz would open any path, or the machine's own zone.
bool is_database_name(std::string_view name) {
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  return is_capital(name[0]) && std::ranges::all_of(name, [&](char c) {
           return is_capital(c) || (c >= 'a' && c <= 'z') || is_digit(c) ||
                  std::string_view("/_+-").find(c) != std::string_view::npos;
         });
}

}  // namespace

struct TimeZone::Rules {
  std::string name;
  cctz::time_zone zone;
  bool is_fixed;
};

TimeZone TimeZone::named(const std::string& name) {
  Rules rules{name, cctz::utc_time_zone(), true};
  if (const auto offset = parse_offset(name)) {
    rules.zone = cctz::fixed_time_zone(cctz::seconds(*offset));
  } else if (!name.empty() && name != "UTC") {
    rules.is_fixed = false;
    if (!is_database_name(name) || !cctz::load_time_zone(name, &rules.zone)) {
      fail<ComputeError>("unable to parse time zone '{}': it is not in the system's tzdata", name);
    }
  }
  return TimeZone(std::make_shared<const Rules>(std::move(rules)));
}

const std::string& TimeZone::name() const { return rules_->name; }

bool TimeZone::is_utc() const { return rules_->zone == cctz::utc_time_zone(); }

int32_t TimeZone::offset_at(int64_t instant) const {
  return rules_->zone.lookup(instant_at(instant)).offset;
}

// The database only flags daylight saving time, so this is the offset of the nearest time without
// it. One on the other side of a move across the date line does not count.
int32_t TimeZone::standard_offset_at(int64_t instant) const {
  constexpr int kMostMonths = 120;
  constexpr int kLargestSaving = 3 * 3'600;
  const int32_t offset = offset_at(instant);
  for (int month = 0; month < kMostMonths; ++month) {
    for (const int step : {-month, month}) {
      const auto found = rules_->zone.lookup(instant_at(instant + kSecondsPerDay * 30 * step));
      if (!found.is_dst && std::abs(found.offset - offset) <= kLargestSaving) return found.offset;
    }
  }
  return offset;
}

std::string TimeZone::abbreviation_at(int64_t instant) const {
  return rules_->zone.lookup(instant_at(instant)).abbr;
}

TimeZone::Period TimeZone::period_at(int64_t instant) const {
  const int32_t offset = offset_at(instant);
  if (rules_->is_fixed) return {INT64_MIN, INT64_MAX, offset};
  const cctz::time_zone& zone = rules_->zone;
  const auto moment_of = [&](const cctz::time_zone::civil_transition& change) {
    return seconds_of(zone.lookup(change.to).trans);
  };
  cctz::time_zone::civil_transition change;
  Period period{INT64_MIN, INT64_MAX, offset};
  if (zone.prev_transition(instant_at(instant + 1), &change)) period.begin = moment_of(change);
  if (zone.next_transition(instant_at(instant), &change)) {
    period.end = moment_of(change);
  } else if (period.begin != INT64_MIN && period.begin > days_from_civil({2300, 1, 1}) * 86'400) {
    // cctz lists a recurring rule's changes for 400 years, but applies the rule for ever.
    return {instant, instant + 1, offset};
  }
  return period.contains(instant) ? period : Period{instant, instant + 1, offset};
}

TimeZone::Instants TimeZone::to_utc(int64_t local_time) const {
  using Lookup = cctz::time_zone::civil_lookup;
  const Lookup found = rules_->zone.lookup(cctz::civil_second(1970) + local_time);
  Instants instants{Instants::Kind::Unique, seconds_of(std::min(found.pre, found.post)),
                    seconds_of(std::max(found.pre, found.post))};
  if (found.kind == Lookup::SKIPPED) instants.kind = Instants::Kind::Skipped;
  if (found.kind == Lookup::REPEATED) instants.kind = Instants::Kind::Repeated;
  return instants;
}

}  // namespace frazil

#include "frazil/time/time_zone.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "frazil/base/check.h"
#include "frazil/platform/fork_safe_mutex.h"
#include "frazil/time/calendar.h"
#include "frazil/time/field_reader.h"
#include "frazil/time/zone_database.h"
#include "frazil/time/zone_loading.h"

namespace frazil {
namespace {

namespace cctz = absl::time_internal::cctz;

using Instant = cctz::time_point<cctz::seconds>;

Instant instant_at(int64_t seconds) { return Instant(cctz::seconds(seconds)); }
int64_t seconds_of(Instant instant) { return instant.time_since_epoch().count(); }

// "+HH:MM", "+HHMM" or "+HH", in seconds. Python puts "UTC" in front, and some leave out the plus.
std::optional<int> parse_offset(std::string text) {
  if (text.starts_with("UTC")) text.erase(0, 3);
  if (text.size() == 5 && text[2] == ':') text = '+' + text;
  if (text.size() == 6 && text[3] == ':') text.erase(3, 1);
  if (text.size() == 3) text += "00";
  if (text.size() != 5 || (text[0] != '+' && text[0] != '-')) return std::nullopt;
  if (!std::all_of(text.begin() + 1, text.end(), FieldReader::is_digit)) return std::nullopt;
  const int hours = std::stoi(text.substr(1, 2));
  const int minutes = std::stoi(text.substr(3));
  if (hours > 23 || minutes > 59) return std::nullopt;
  return (text[0] == '-' ? -60 : 60) * (hours * 60 + minutes);
}

// Names arrive in files too, and must not lead out of the database's folder.
bool is_database_name(std::string_view name) {
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  return is_capital(name[0]) && std::ranges::all_of(name, [&](char c) {
           return is_capital(c) || (c >= 'a' && c <= 'z') || FieldReader::is_digit(c) ||
                  std::string_view("/_+-").find(c) != std::string_view::npos;
         });
}

// The standard offset that holds before an instant.
struct StandardTime {
  int64_t end;
  int32_t offset;
};

std::vector<StandardTime> standard_times_of(const std::string& name, const cctz::time_zone& zone) {
  std::vector<StandardTime> times;
  for (const ZoneEra& era : read_zone_eras(name)) {
    int64_t end = era.until;
    if (era.clock == ZoneEra::Clock::Standard) end -= era.standard_offset;
    // The clocks showed the era's last second before they changed, if they did.
    if (era.clock == ZoneEra::Clock::Wall)
      end = seconds_of(zone.lookup(cctz::civil_second(1970) + (era.until - 1)).pre) + 1;
    times.push_back({end, era.standard_offset});
  }
  return times;
}

}  // namespace

struct TimeZone::Rules {
  std::string name;
  cctz::time_zone zone = cctz::utc_time_zone();
  bool is_fixed = true;
  // Few queries need these, and they take a millisecond to read.
  mutable std::once_flag has_standard_times;
  mutable std::vector<StandardTime> standard_times;
  mutable std::once_flag has_period_table;
  mutable std::unique_ptr<PeriodTable> period_table;
};

TimeZone TimeZone::named(const std::string& name) {
  static auto& mutex = *new ForkSafeMutex;
  static auto& loaded = *new std::unordered_map<std::string, std::shared_ptr<const Rules>>;
  const auto rules = std::make_shared<Rules>(name);
  if (const auto offset = parse_offset(name)) {
    rules->zone = cctz::fixed_time_zone(cctz::seconds(*offset));
    return TimeZone(rules);
  }
  if (name.empty() || name == "UTC") return TimeZone(rules);
  if (const std::scoped_lock lock(mutex); loaded.contains(name)) return TimeZone(loaded[name]);
  rules->is_fixed = false;
  if (!is_database_name(name) || !load_zone(name, rules->zone)) {
    fail<ComputeError>(
        "unable to parse time zone '{}': it is in neither the system's tzdata nor Python's", name);
  }
  const std::scoped_lock lock(mutex);
  return TimeZone(loaded.emplace(name, rules).first->second);
}

std::string TimeZone::canonical_name(const std::string& name) {
  if (name == "utc" || name == "Z") return "UTC";
  const auto offset = parse_offset(name);
  if (!offset) return named(name).name();
  const int hours = *offset / 3'600;
  if (hours * 3'600 != *offset || hours < -12 || hours > 14) {
    return fmt::format("{}{:02}:{:02}", *offset < 0 ? '-' : '+', std::abs(hours),
                       std::abs(*offset) / 60 % 60);
  }
  // These names count hours to the west.
  return hours == 0 ? "UTC" : fmt::format("Etc/GMT{:+}", -hours);
}

const std::string& TimeZone::name() const { return rules_->name; }

bool TimeZone::is_utc() const { return rules_->zone == cctz::utc_time_zone(); }

int32_t TimeZone::offset_at(int64_t instant) const {
  return rules_->zone.lookup(instant_at(instant)).offset;
}

int32_t TimeZone::standard_offset_at(int64_t instant) const {
  const auto found = rules_->zone.lookup(instant_at(instant));
  if (!found.is_dst) return found.offset;
  // A compiled zone only flags daylight saving time, and does not say how much is saved.
  std::call_once(rules_->has_standard_times,
                 [&] { rules_->standard_times = standard_times_of(rules_->name, rules_->zone); });
  return std::ranges::upper_bound(rules_->standard_times, instant, {}, &StandardTime::end)->offset;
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

const TimeZone::PeriodTable& TimeZone::period_table() const {
  std::call_once(rules_->has_period_table, [&] {
    auto table = std::make_unique<PeriodTable>();
    std::vector<Period>& periods = table->periods;
    periods.push_back(period_at(PeriodTable::kFirstInstant));
    for (size_t step = 0; step < PeriodTable::kSteps; ++step) {
      const int64_t begin =
          PeriodTable::kFirstInstant + static_cast<int64_t>(step << PeriodTable::kStepBits);
      table->first_of_step[step] = static_cast<uint16_t>(periods.size() - 1);
      while (periods.back().end <= begin + (int64_t{1} << PeriodTable::kStepBits))
        periods.push_back(period_at(periods.back().end));
    }
    rules_->period_table = std::move(table);
  });
  return *rules_->period_table;
}

TimeZone::Instants TimeZone::to_utc(int64_t local_time) const {
  using Lookup = cctz::time_zone::civil_lookup;
  const Lookup found = rules_->zone.lookup(cctz::civil_second(1970) + local_time);
  Instants instants{Instants::Kind::Unique, seconds_of(std::min(found.pre, found.post)),
                    seconds_of(std::max(found.pre, found.post)),
                    seconds_of(found.kind == Lookup::SKIPPED ? found.trans : found.pre)};
  if (found.kind == Lookup::SKIPPED) instants.kind = Instants::Kind::Skipped;
  if (found.kind == Lookup::REPEATED) instants.kind = Instants::Kind::Repeated;
  return instants;
}

}  // namespace frazil

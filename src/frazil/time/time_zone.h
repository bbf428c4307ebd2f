// Time zones from the IANA database.
//
// Instants are seconds since 1970 in UTC; local times count the same way on the zone's clocks.
// A TimeZone is an immutable value, safe to share between threads.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "frazil/base/export.h"

namespace frazil {

class FRAZIL_EXPORT TimeZone {
 public:
  // A name from the IANA database, or a fixed offset such as "+05:30". An empty name is UTC.
  // Throws ComputeError for any other.
  static TimeZone named(const std::string& name);

  // The name that types carry for a zone: "UTC" for "utc", and "Etc/GMT-1" for "+01:00". Throws
  // ComputeError for one that does not exist.
  static std::string canonical_name(const std::string& name);

  const std::string& name() const;
  bool is_utc() const;

  // Seconds east of UTC.
  int32_t offset_at(int64_t instant) const;
  int32_t standard_offset_at(int64_t instant) const;  // Without daylight saving time.
  std::string abbreviation_at(int64_t instant) const;

  // Instants around a given one that share its offset, so that a loop need not ask for each row.
  struct Period {
    int64_t begin = 0;
    int64_t end = 0;
    int32_t offset = 0;

    bool contains(int64_t instant) const { return instant >= begin && instant < end; }
  };
  Period period_at(int64_t instant) const;

  // The periods of the years in which most instants lie, for loops over rows in any order.
  struct FRAZIL_EXPORT PeriodTable {
    static constexpr int64_t kFirstInstant = -(int64_t{1} << 31);  // In 1901.
    static constexpr int kStepBits = 21;                           // 24 days.
    static constexpr size_t kSteps = 3072;                         // Up to 2106.

    // Null for an instant outside those years.
    const Period* find(int64_t instant) const {
      const uint64_t step = (static_cast<uint64_t>(instant) - kFirstInstant) >> kStepBits;
      if (step >= kSteps) return nullptr;
      const Period* period = &periods[first_of_step[step]];
      period += instant >= period->end ? 1 : 0;
      while (instant >= period->end) ++period;
      return period;
    }

    std::vector<Period> periods;
    std::array<uint16_t, kSteps> first_of_step;
  };
  // It is made on first use, in under a millisecond, and lasts as long as any copy of the zone.
  const PeriodTable& period_table() const;

  // The instants at which the clocks show a local time. Where they skip it, `earliest` and
  // `latest` are its readings with the offsets after and before the change.
  struct Instants {
    enum class Kind : uint8_t { Unique, Skipped, Repeated };
    Kind kind;
    int64_t earliest;
    int64_t latest;
    int64_t first_reached;  // When the clocks first show that time, or skip past it.
  };
  Instants to_utc(int64_t local_time) const;

 private:
  struct Rules;
  explicit TimeZone(std::shared_ptr<const Rules> rules) : rules_(std::move(rules)) {}

  std::shared_ptr<const Rules> rules_;
};

}  // namespace frazil

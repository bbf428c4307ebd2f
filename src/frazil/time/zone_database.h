// Finds the files of the IANA time zone database, and reads what its compiled zones leave out.
// Thread-safe.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frazil/base/export.h"

namespace frazil {

// A folder to search after the system's, which is TZDIR or /usr/share/zoneinfo.
FRAZIL_EXPORT void add_zone_folder(std::string folder);

// The bytes of a zone's compiled file, or none if no folder has it.
std::string read_zone_file(const std::string& name);

// A stretch of a zone's history with one standard offset, from a Zone line of the database's
// source.
struct ZoneEra {
  enum class Clock : uint8_t { Wall, Standard, Universal };

  int32_t standard_offset;
  int64_t until = INT64_MAX;  // In seconds since 1970 on `clock`. The last era has no end.
  Clock clock = Clock::Universal;
};

// In order. Throws ComputeError if no folder has a `tzdata.zi` that lists the zone.
std::vector<ZoneEra> read_zone_eras(const std::string& name);

}  // namespace frazil

// Hands the database's files to cctz, which computes with them. For time_zone.cpp only.
//
// This is Abseil's copy of cctz. Its own last release misreads dozens of zones from the "slim"
// files that zic writes by default, as in Python's tzdata.
#pragma once

#include <absl/time/internal/cctz/include/cctz/time_zone.h>

#include <string>

namespace frazil {

// False if no folder has a sound file for the zone. Thread-safe.
bool load_zone(const std::string& name, absl::time_internal::cctz::time_zone& zone);

}  // namespace frazil

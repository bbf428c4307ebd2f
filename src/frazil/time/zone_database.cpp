// zic(8) describes the source's format. Its names may be cut short to any unambiguous prefix.
#include "frazil/time/zone_database.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <mutex>
#include <span>
#include <sstream>

#include "frazil/base/check.h"
#include "frazil/platform/fork_safe_mutex.h"
#include "frazil/time/calendar.h"
#include "frazil/time/calendar_names.h"

namespace frazil {
namespace {

using Words = std::vector<std::string>;

struct AddedFolders {
  ForkSafeMutex mutex;
  std::vector<std::string> paths;
};

AddedFolders& added_folders() {
  static auto& folders = *new AddedFolders;
  return folders;
}

std::vector<std::string> zone_folders() {
  const char* chosen = std::getenv("TZDIR");
  std::vector<std::string> folders{chosen != nullptr && *chosen != 0 ? chosen
                                                                     : "/usr/share/zoneinfo"};
  const std::scoped_lock lock(added_folders().mutex);
  std::ranges::copy(added_folders().paths, std::back_inserter(folders));
  return folders;
}

// Counts from 1.
int32_t number_of(std::string_view prefix, std::span<const std::string_view> names) {
  const auto found =
      std::ranges::find_if(names, [&](std::string_view name) { return name.starts_with(prefix); });
  if (found == names.end()) fail<ComputeError>("the time zone database is damaged at '{}'", prefix);
  return static_cast<int32_t>(found - names.begin()) + 1;
}

// "-0:25:21", "2" or "23s".
int32_t seconds_in(const std::string& text) {
  int32_t seconds = 0;
  std::istringstream parts(text.substr(text.starts_with('-') ? 1 : 0));
  for (int32_t unit = 3'600, count = 0; parts >> count; unit /= 60, parts.ignore())
    seconds += count * unit;
  return text.starts_with('-') ? -seconds : seconds;
}

// "14", "lastSu", "Su>=8" or "Su<=25".
int64_t day_in(int32_t year, int32_t month, std::string_view rule) {
  const size_t sign = rule.find_first_of("<>");
  const bool is_last = rule.starts_with("last");
  const std::string number(sign == std::string_view::npos ? rule : rule.substr(sign + 2));
  const int64_t day = days_from_civil(
      {year, month, is_last ? days_in_month(year, month) : seconds_in(number) / 3'600});
  if (!is_last && sign == std::string_view::npos) return day;
  const int32_t ahead =
      number_of(is_last ? rule.substr(4) : rule.substr(0, sign), kDayNames) - iso_weekday(day);
  return !is_last && rule[sign] == '>' ? day + floor_modulo(ahead, 7)
                                       : day - floor_modulo(-ahead, 7);
}

// The words are the offset, the rules, the abbreviation, and perhaps a year, month, day and time.
ZoneEra era_of(std::span<const std::string> words) {
  ZoneEra era{seconds_in(words[0])};
  if (words.size() < 4) return era;
  const auto word = [&](size_t i, const char* fallback) {
    return i < words.size() ? words[i] : fallback;
  };
  const std::string time = word(6, "0");
  const int64_t day =
      day_in(std::stoi(words[3]), number_of(word(4, "Jan"), kMonthNames), word(5, "1"));
  era.until = day * kSecondsPerDay + seconds_in(time);
  if (std::string_view("ugz").find(time.back()) == std::string_view::npos)
    era.clock = time.back() == 's' ? ZoneEra::Clock::Standard : ZoneEra::Clock::Wall;
  return era;
}

Words words_of(const std::string& line) {
  std::istringstream text(line);
  return {std::istream_iterator<std::string>(text), {}};
}

std::vector<ZoneEra> eras_in(const std::string& path, const std::string& name, bool follows_links) {
  std::ifstream source(path);
  std::vector<ZoneEra> eras;
  for (std::string line; std::getline(source, line);) {
    if (eras.empty() && line.find(name) == std::string::npos) continue;
    const Words words = words_of(line);
    if (words.size() < 3) continue;
    if (!eras.empty()) {
      eras.push_back(era_of(words));
    } else if (words[0] == "Z" && words[1] == name) {
      eras.push_back(era_of(std::span(words).subspan(2)));
    } else if (words[0] == "L" && words[2] == name && follows_links) {
      return eras_in(path, words[1], /*follows_links=*/false);
    }
    if (!eras.empty() && eras.back().until == INT64_MAX) return eras;
  }
  return {};
}

}  // namespace

void add_zone_folder(std::string folder) {
  const std::scoped_lock lock(added_folders().mutex);
  added_folders().paths.push_back(std::move(folder));
}

std::string read_zone_file(const std::string& name) {
  for (const std::string& folder : zone_folders()) {
    std::ostringstream bytes;
    if (bytes << std::ifstream(folder + '/' + name, std::ios::binary).rdbuf()) return bytes.str();
  }
  return {};
}

std::vector<ZoneEra> read_zone_eras(const std::string& name) {
  for (const std::string& folder : zone_folders()) {
    std::vector<ZoneEra> eras = eras_in(folder + "/tzdata.zi", name, /*follows_links=*/true);
    if (!eras.empty()) return eras;
  }
  fail<ComputeError>(
      "the standard offsets of '{}' are in the file tzdata.zi, which this system lacks: install "
      "its tzdata package, or Python's",
      name);
}

}  // namespace frazil

#include "frazil/time/time_format.h"

#include <algorithm>
#include <cstdlib>

#include "frazil/base/check.h"
#include "frazil/text/number_text.h"
#include "frazil/time/calendar.h"
#include "frazil/time/calendar_names.h"

namespace frazil {
namespace {

std::string_view expansion_of(char letter) {
  switch (letter) {
    case 'D':
    case 'x': return "%m/%d/%y";
    case 'F': return "%Y-%m-%d";
    case 'v': return "%e-%b-%Y";
    case 'R': return "%H:%M";
    case 'T':
    case 'X': return "%H:%M:%S";
    case 'r': return "%I:%M:%S %p";
    case 'c': return "%a %b %e %H:%M:%S %Y";
    case '+': return "%H:%M:%S%.f%#:z";  // After the date.
    case 'h': return "%b";
    case 't': return "\t";
    case 'n': return "\n";
    default: return {};
  }
}

void write_number(int64_t value, size_t width, char flag, std::string& out) {
  if (value < 0) out += '-';
  append_padded(out, static_cast<uint64_t>(std::abs(value)), flag == '-' ? 1 : width,
                flag == '_' ? ' ' : '0');
}

void write_fraction(int64_t nanoseconds, int digits, std::string& out) {
  write_number(nanoseconds, 9, '0', out);
  out.resize(out.size() - 9 + digits);
}

void write_offset(int32_t seconds, int colons, std::string& out) {
  out += seconds < 0 ? '-' : '+';
  seconds = std::abs(seconds) + (colons < 2 ? 30 : 0);
  write_number(seconds / 3'600, 2, '0', out);
  if (colons == 3) return;
  if (colons > 0) out += ':';
  write_number(seconds / 60 % 60, 2, '0', out);
  if (colons == 2) write_number(seconds % 60, 2, '0', out += ':');
}

}  // namespace

TimeFormat::TimeFormat(std::string_view format) {
  add(format);
  find_fixed_places();
}

void TimeFormat::add(std::string_view format) {
  for (size_t i = 0; i < format.size(); ++i) {
    if (format[i] != '%' || format.substr(i).starts_with("%%")) {
      if (items_.empty() || items_.back().letter != 0 || items_.back().flag != 0) {
        items_.emplace_back();
      }
      items_.back().text += format[i];
      i += format[i] == '%' ? 1 : 0;
      continue;
    }
    const auto accept = [&](std::string_view any) {
      const bool found = i + 1 < format.size() && any.find(format[i + 1]) != std::string_view::npos;
      return found ? format[++i] : '\0';
    };
    Item item{.flag = accept("-_0#")};
    const bool has_point = accept(".") != 0;
    if (const char digit = accept("369")) item.count = digit - '0';
    const bool is_fraction = has_point || item.count > 0;
    while (!is_fraction && item.count < 3 && accept(":") != 0) ++item.count;
    item.letter = accept(is_fraction      ? "f"
                         : item.count > 0 ? "z"
                                          : "YCyGgqmbBdeaAwuUWVjHkIlpPMSfszZDxFvRTXrc+htn");
    if (item.letter == 0)
      fail<ComputeError>("cannot format or parse times with format '{}'", format);
    if (item.letter == '+') {
      add("%Y-%m-%d");
      items_.push_back({.flag = '#', .text = "T"});
    }
    if (has_point) item.letter = '.';
    if (const size_t spaced = std::string_view("ekl").find(item.letter); spaced < 3) {
      item = {"dHI"[spaced], item.flag == 0 ? '_' : item.flag};
    }
    const std::string_view expansion = expansion_of(item.letter);
    expansion.empty() ? items_.push_back(item) : add(expansion);
  }
}

bool TimeFormat::has(std::string_view letters) const {
  return std::ranges::any_of(items_, [&](const Item& item) {
    return letters.find(item.letter) != std::string_view::npos;
  });
}

int TimeFormat::decimals() const {
  const auto found = std::ranges::find_if(
      items_, [](const Item& item) { return item.letter == 'f' || item.letter == '.'; });
  return found == items_.end() ? 0 : found->count;
}

void TimeFormat::write(const Moment& moment, std::string& out) const {
  const int64_t days = moment.days;
  const CivilDate date = civil_from_days(days);
  const int64_t seconds = moment.nanoseconds / kNanosecondsPerSecond;
  const int64_t fraction = moment.nanoseconds % kNanosecondsPerSecond;
  const int64_t hour = seconds / 3'600;
  for (const Item& item : items_) {
    const auto number = [&](int64_t value, size_t width = 2) {
      write_number(value, width, item.flag, out);
    };
    const auto year = [&](int64_t value) {
      if (value > 9'999) out += '+';
      number(value, 4);
    };
    switch (item.letter) {
      case 'Y': year(date.year); break;
      case 'C': number(floor_divide(date.year, 100)); break;
      case 'y': number(floor_modulo(date.year, 100)); break;
      case 'G': year(iso_year(days)); break;
      case 'g': number(floor_modulo(iso_year(days), 100)); break;
      case 'q': number((date.month + 2) / 3, 1); break;
      case 'm': number(date.month); break;
      case 'b': out += kMonthNames[date.month - 1].substr(0, 3); break;
      case 'B': out += kMonthNames[date.month - 1]; break;
      case 'd': number(date.day); break;
      case 'a': out += kDayNames[iso_weekday(days) - 1].substr(0, 3); break;
      case 'A': out += kDayNames[iso_weekday(days) - 1]; break;
      case 'w': number(iso_weekday(days) % 7, 1); break;
      case 'u': number(iso_weekday(days), 1); break;
      case 'U': number((ordinal_day(days) + 6 - iso_weekday(days) % 7) / 7); break;
      case 'W': number((ordinal_day(days) + 7 - iso_weekday(days)) / 7); break;
      case 'V': number(iso_week(days)); break;
      case 'j': number(ordinal_day(days), 3); break;
      case 'H': number(hour); break;
      case 'I': number((hour + 11) % 12 + 1); break;
      case 'p': out += hour < 12 ? "AM" : "PM"; break;
      case 'P': out += hour < 12 ? "am" : "pm"; break;
      case 'M': number(seconds / 60 % 60); break;
      case 'S': number(seconds % 60); break;
      case 'f': write_fraction(fraction, item.count == 0 ? 9 : item.count, out); break;
      case '.': {
        const int needed = fraction % 1'000 != 0 ? 9 : (fraction % 1'000'000 != 0 ? 6 : 3);
        if (item.count == 0 && fraction == 0) break;
        write_fraction(fraction, item.count == 0 ? needed : item.count, out += '.');
        break;
      }
      case 's': number(days * kSecondsPerDay + seconds - moment.offset.value_or(0), 1); break;
      case 'z': write_offset(moment.offset.value_or(0), item.count, out); break;
      case 'Z': out += moment.zone_name; break;
      default: item.text.size() == 1 ? out += item.text[0] : out += item.text;
    }
  }
}

}  // namespace frazil

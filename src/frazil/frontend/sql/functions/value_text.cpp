// Kernels for the texts of SQL's values, where CAST differs from the engine's: "sql_read" reads
// Booleans, dates, times, intervals and lists, and "sql_interval_text" writes intervals.
#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/frontend/sql/functions/intervals.h"
#include "frazil/frontend/sql/lexer.h"
#include "frazil/frontend/sql/type_names.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/scalar/text_kernel.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/time/date_parser.h"
#include "frazil/time/time_zone.h"

namespace frazil::sql_frontend {
namespace {

constexpr std::string_view kBlanks = " \t\n\r\f\v";
constexpr int64_t kNanosecondsPerMinute = 60 * kNanosecondsPerSecond;
constexpr int64_t kNanosecondsPerHour = 60 * kNanosecondsPerMinute;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

// These append one value and return true, or append nothing.

bool read_boolean(std::string_view text, ColumnBuilder& out) {
  static const std::map<std::string, bool> kWords{
      {"true", true},   {"t", true},  {"yes", true}, {"y", true},  {"on", true},   {"1", true},
      {"false", false}, {"f", false}, {"no", false}, {"n", false}, {"off", false}, {"0", false}};
  const auto found = kWords.find(ascii_lower(text));
  if (found != kWords.end()) out.append_bool(found->second);
  return found != kWords.end();
}

// As in PostgreSQL, a type without a zone ignores an offset. A date that could have its day or its
// month first is refused.
bool read_moment(std::string_view text, const TimeZone& zone, ColumnBuilder& out) {
  const DataType& type = out.type();
  const std::optional<TemporalText> read =
      parse_temporal_leniently(text == "epoch" ? "1970-01-01" : text);
  if (!read || !(type == Time ? read->has_time : read->has_date) || read->is_ambiguous())
    return false;
  const int64_t days = read->days(DateOrder::Unknown);
  if (type == Date) {
    out.append_value(static_cast<int32_t>(days));
    return true;
  }
  int64_t ticks = read->nanoseconds;
  if (type != Time) {
    int64_t seconds = days * kSecondsPerDay + ticks / kNanosecondsPerSecond;
    if (!type.time_zone().empty())
      seconds = read->has_offset ? seconds - read->offset : zone.to_utc(seconds).latest;
    const int64_t per_second = units_per_second(type.time_unit());
    const int64_t fraction = ticks % kNanosecondsPerSecond / (kNanosecondsPerSecond / per_second);
    if (__builtin_add_overflow(int128_t{seconds} * per_second, fraction, &ticks)) return false;
  }
  out.append_value(ticks);
  return true;
}

// Reads '1 year 2 mons', '1.5 hours ago', '3d4h', '-2 days 04:05:06' and the like.
class IntervalReader {
 public:
  explicit IntervalReader(std::string_view text) : text_(ascii_lower(text)), rest_(text_) {}

  bool read(ColumnBuilder& out) {
    const bool is_past = rest_.ends_with(" ago");
    if (is_past) rest_.remove_suffix(4);
    skip("@ ");
    do {
      if (!read_term()) return false;
      skip(", \t\n");
    } while (!rest_.empty());
    if (!fits_64_bits(months_ * 2) || !fits_64_bits(days_ * 2)) return false;
    const int sign = is_past ? -1 : 1;
    out.field(0).append_value(static_cast<int64_t>(months_ * sign));
    out.field(1).append_value(static_cast<int64_t>(days_ * sign));
    out.field(2).append_value(nanoseconds_ * sign);
    out.close_nested();
    return true;
  }

 private:
  // Numbers are read in billionths.
  static constexpr int64_t kOne = 1'000'000'000;

  struct Unit {
    int64_t months;
    int64_t days;
    int64_t nanoseconds;
  };

  static std::optional<Unit> unit_named(std::string_view word) {
    static const std::map<std::string_view, Unit> kUnits{
        {" millennium millennia mil ", {12'000, 0, 0}},
        {" century centuries cent c ", {1'200, 0, 0}},
        {" decade dec ", {120, 0, 0}},
        {" year yr y ", {12, 0, 0}},
        {" quarter q ", {3, 0, 0}},
        {" month mon mo ", {1, 0, 0}},
        {" week w ", {0, 7, 0}},
        {" day d ", {0, 1, 0}},
        {" hour hr h ", {0, 0, kNanosecondsPerHour}},
        {" minute min m ", {0, 0, kNanosecondsPerMinute}},
        {" second sec s ", {0, 0, kNanosecondsPerSecond}},
        {" millisecond msec ms ", {0, 0, 1'000'000}},
        {" microsecond usec us ", {0, 0, 1'000}},
        {" nanosecond ns ", {0, 0, 1}}};
    for (const size_t dropped : {0, 1}) {
      if (dropped == 1 && !word.ends_with('s')) break;
      const std::string spaced = fmt::format(" {} ", word.substr(0, word.size() - dropped));
      for (const auto& [names, unit] : kUnits) {
        if (names.find(spaced) != std::string_view::npos) return unit;
      }
    }
    return std::nullopt;
  }

  std::string_view skip(std::string_view bytes) {
    const std::string_view skipped = rest_.substr(0, rest_.find_first_not_of(bytes));
    rest_.remove_prefix(skipped.size());
    return skipped;
  }

  bool accept(char byte) {
    const bool is_there = rest_.starts_with(byte);
    if (is_there) rest_.remove_prefix(1);
    return is_there;
  }

  bool read_number(int128_t& out) {
    constexpr std::string_view kDigits = "0123456789";
    const std::string_view whole = skip(kDigits);
    const std::string_view decimals = accept('.') ? skip(kDigits) : "";
    int64_t count = 0;
    if (whole.empty() ? decimals.empty()
                      : std::from_chars(whole.begin(), whole.end(), count).ec != std::errc())
      return false;
    out = count;
    for (size_t i = 0; i < 9; ++i) out = out * 10 + (i < decimals.size() ? decimals[i] - '0' : 0);
    return true;
  }

  // The fraction of a month becomes days, and that of a day time.
  bool add(int128_t count, const Unit& unit) {
    const int128_t months = count * unit.months;
    const int128_t days = count * unit.days + (unit.months == 1 ? months % kOne * 30 : 0);
    months_ += months / kOne;
    days_ += days / kOne;
    nanoseconds_ += days % kOne * kSecondsPerDay + count / kOne * unit.nanoseconds +
                    count % kOne * unit.nanoseconds / kOne;
    return fits_64_bits(nanoseconds_ / kNanosecondsPerDay);
  }

  bool read_term() {
    const int sign = accept('-') ? -1 : 1;
    accept('+');
    int128_t count = 0;
    if (!read_number(count)) return false;
    if (rest_.starts_with(':')) {
      for (int64_t length = kNanosecondsPerHour; add(count * sign, {0, 0, length}); length /= 60) {
        if (length == kNanosecondsPerSecond || !accept(':')) return true;
        if (!read_number(count) || count >= 60 * kOne) break;
      }
      return false;
    }
    skip(kBlanks);
    const std::string_view word = skip("abcdefghijklmnopqrstuvwxyz");
    const std::optional<Unit> unit = unit_named(word.empty() && rest_.empty() ? "second" : word);
    return unit && add(count * sign, *unit);
  }

  std::string text_;
  std::string_view rest_;
  int128_t months_ = 0;
  int128_t days_ = 0;
  int128_t nanoseconds_ = 0;
};

bool is_quote(char byte) { return byte == '\'' || byte == '"'; }

void append_element(std::string_view text, ColumnBuilder& out) {
  if (ascii_lower(text) == "null") return out.append_nulls();
  if (text.size() < 2 || !is_quote(text[0]) || text.back() != text[0])
    return out.append_string(text);
  std::string plain;
  for (size_t i = 1; i + 1 < text.size(); ++i) plain += text[text[i] == '\\' ? ++i : i];
  out.append_string(plain);
}

// '[a, b]', or PostgreSQL's '{a,b}', as a list of the elements' texts.
bool read_list(std::string_view text, ColumnBuilder& out) {
  if (!(text.starts_with('[') && text.ends_with(']')) &&
      !(text.starts_with('{') && text.ends_with('}')))
    return false;
  text = trimmed(text.substr(1, text.size() - 2));
  std::vector<std::string_view> elements;
  size_t start = 0;
  int64_t depth = 0;
  char quote = 0;
  char before = ',';  // The last byte that was no blank. An apostrophe within a word is no quote.
  for (size_t i = 0; i < text.size() && depth >= 0; ++i) {
    const char byte = text[i];
    if (quote != 0) {
      if (byte == '\\') ++i;
      if (byte == quote) quote = 0;
    } else if (is_quote(byte) && std::string_view(",[{:").find(before) != std::string_view::npos) {
      quote = byte;
    } else if (byte == ',' && depth == 0) {
      elements.push_back(text.substr(start, i - start));
      start = i + 1;
    } else {
      depth += byte == '[' || byte == '{' ? 1 : byte == ']' || byte == '}' ? -1 : 0;
    }
    if (kBlanks.find(byte) == std::string_view::npos) before = byte;
  }
  if (depth != 0 || quote != 0) return false;
  if (!text.empty()) elements.push_back(text.substr(start));
  for (const std::string_view element : elements) append_element(trimmed(element), out.elements());
  out.close_nested();
  return true;
}

Binding bind_read(const Call& call) {
  const auto type = call.options.get<DataType>("dtype");
  const bool is_moment = is_instant(type) || type == Time;
  if (call.type() != String ||
      !(is_moment || type == Boolean || type == List(String) || type == full_interval_type()))
    call.refuse();
  const bool is_strict = call.options.get<bool>("strict");
  const auto kernel = [=, zone = TimeZone::named(type.time_zone())](const Column& texts) {
    ColumnBuilder out(type, texts.size());
    const auto read = [&](std::string_view text) {
      if (is_moment) return read_moment(text, zone, out);
      if (type == Boolean) return read_boolean(text, out);
      return type.id() == TypeId::List ? read_list(text, out) : IntervalReader(text).read(out);
    };
    for (size_t row = 0; row < texts.size(); ++row) {
      if (texts.is_valid(row) && read(trimmed(texts.string_at(row)))) continue;
      if (texts.is_valid(row) && is_strict) {
        fail<InvalidOperationError>(
            "cannot read '{:.80}' as {}{}", texts.string_at(row),
            type.id() == TypeId::List ? "a list" : type_name(type),
            is_instant(type) ? ": write it as 2024-12-31, or use strptime" : "");
      }
      out.append_nulls();
    }
    return out.finish();
  };
  return {.type = type, .implementation = unary(kernel), .fallible = is_strict};
}

// As "1 year 2 months 3 days 04:05:06.7".
Column interval_texts(Columns columns) {
  const Rows<int64_t> months(columns[0]);
  const Rows<int64_t> days(columns[1]);
  const Rows<int128_t> times(columns[2]);
  return write_strings(columns, String, [&](size_t row, std::string& out) {
    for (const auto& [count, unit] :
         {std::pair(months[row] / 12, "year"), std::pair(months[row] % 12, "month"),
          std::pair(days[row], "day")}) {
      if (count != 0)
        out += fmt::format("{} {}{} ", count, unit, count == 1 || count == -1 ? "" : "s");
    }
    if (times[row] == 0 && !out.empty()) {
      out.pop_back();
      return true;
    }
    const uint128_t time = magnitude_of(times[row]);
    out += fmt::format("{}{:02}:{:02}:{:02}.{:09}", times[row] < 0 ? "-" : "",
                       time / kNanosecondsPerHour, time / kNanosecondsPerMinute % 60,
                       time / kNanosecondsPerSecond % 60, time % kNanosecondsPerSecond);
    out.resize(out.find_last_not_of('0') + 1);
    if (out.ends_with('.')) out.pop_back();
    return true;
  });
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("sql_read", 1, bind_read,
               {.options = {{"dtype", Boolean}, {"strict", true}},
                .properties = kPropagatesNulls | kInternal});
  registry.add(
      "sql_interval_text", 3,
      [](const Call& call) {
        if (!call.type().is_integer() || !call.type(1).is_integer() || !call.type(2).is_integer())
          call.refuse();
        return Binding{String, interval_texts, {Int64, Int64, Int128}};
      },
      kPropagatesNulls | kInternal);
});

}  // namespace
}  // namespace frazil::sql_frontend

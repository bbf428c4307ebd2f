// str.to_date, str.to_datetime and str.to_time, by a given format or by an inferred one.
#include <charconv>
#include "frazil/function/aggregate/accumulation.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/temporal/instants.h"
#include "frazil/function/text/strings.h"
#include "frazil/text/utf8.h"
#include "frazil/time/time_format.h"
#include "frazil/time/time_zone.h"

namespace frazil {
namespace {

// Formats that may share a column. Its first value that fits any picks the style for all rows.
using Style = std::vector<TimeFormat>;
// The positions of two styles of dates and datetimes, and what stands for a doubt between them.
constexpr uint8_t kDayFirst = 1;
constexpr uint8_t kMonthFirst = 2;
constexpr uint8_t kUnknownOrder = 6;

bool has_year_last(size_t style) { return style == kDayFirst || style == kMonthFirst; }

std::vector<Style> make_styles(TypeId type) {
  if (type == TypeId::Time) return {{TimeFormat("%T%.f")}, {TimeFormat("%R")}};
  const auto style = [&](std::string_view order, std::string_view zone) {
    Style formats;
    for (const char mark : {'-', '/', '.'}) {
      const std::string date =
          fmt::format("%{1}{0}%{2}{0}%{3}", mark, order[0], order[1], order[2]);
      if (zone.empty()) formats.emplace_back(date);
      if (type == TypeId::Date) continue;
      for (const char* time : {"%T%.f", "%R", "%H%M%S%.f", "%H%M"}) {
        for (const char* gap : {" ", "T"}) {
          formats.emplace_back(fmt::format("{}{}{}{}", date, gap, time, zone));
        }
      }
    }
    return formats;
  };
  std::vector<Style> styles{style("Ymd", ""), style("dmY", ""), style("mdY", "")};
  if (type != TypeId::Date) styles.push_back(style("Ymd", "%#z"));
  return styles;
}

const std::vector<Style>& styles_for(const DataType& type) {
  static const auto dates = make_styles(TypeId::Date);
  static const auto times = make_styles(TypeId::Time);
  static const auto datetimes = make_styles(TypeId::Datetime);
  return type == Date ? dates : (type == Time ? times : datetimes);
}

bool read_whole(const TimeFormat& format, std::string_view text, Moment& out) {
  return format.read(text, out) && text.empty();
}

bool read_anywhere(const TimeFormat& format, std::string_view text, Moment& out) {
  for (size_t start = 0; start < text.size(); start = skip_code_points(text, start, 1)) {
    if (std::string_view rest = text.substr(start); format.read(rest, out)) return true;
  }
  return false;
}

// Tries the format that worked last time first.
bool read_in_style(const DataType& type, size_t style, std::string_view text, size_t& last,
                   Moment& out) {
  if (type != Time) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    // A year of fewer than four digits would fit both orders.
    const size_t year =
        has_year_last(style) ? text.find_first_of("-/.", 3) + 1 : (text.starts_with('-') ? 1 : 0);
    if (std::min(text.find_first_not_of("+0123456789", year), text.size()) < year + 4) return false;
  }
  const Style& formats = styles_for(type)[style];
  for (size_t tries = 0; tries < formats.size(); ++tries, ++last) {
    if (last >= formats.size()) last = 0;
    if (read_whole(formats[last], text, out)) return true;
  }
  return false;
}

// Finds the style of each group's first value that has one, and whether the values prove that their
// day comes before their month.
class StyleFinder final : public Accumulator {
 public:
  explicit StyleFinder(DataType type) : type_(std::move(type)) {}

  void resize(size_t groups) override {
    firsts_.resize(groups, UINT64_MAX);
    evidence_.resize(groups, 0);
  }

  void update(Columns arguments, const uint32_t* groups, size_t rows) override {
    for_each_valid(arguments[0].validity(), groups, rows, [&](size_t group, size_t row) {
      const uint64_t rank = arguments[1].values<uint64_t>()[row] << kStyleBits;
      const std::string_view text = arguments[0].string_at(row);
      Moment unused;
      for (size_t style = 0; rank + style < firsts_[group] && style < styles_.size(); ++style) {
        if (size_t last = 0; read_in_style(type_, style, text, last, unused))
          firsts_[group] = rank + style;
      }
      if (type_ != Time) evidence_[group] |= order_shown_by(text);
    });
  }

  void merge(Columns state, const uint32_t* groups, size_t rows) override {
    for_each_valid({}, groups, rows, [&](size_t group, size_t row) {
      firsts_[group] = std::min(firsts_[group], state[0].values<uint64_t>()[row]);
      evidence_[group] |= state[1].values<uint8_t>()[row];
    });
  }

  std::vector<Column> export_state() override {
    return {Column::of_values(UInt64, firsts_.release()),
            Column::of_values(UInt8, evidence_.release())};
  }

  Column finish() override {
    Vector<uint8_t> styles(firsts_.size());
    for (size_t group = 0; group < styles.size(); ++group) {
      const uint8_t style = firsts_[group] & low_bits(kStyleBits);
      styles[group] =
          type_ != Time && has_year_last(style) ? proven_order(evidence_[group]) : style;
    }
    return Column::of_values(UInt8, styles.release());
  }

 private:
  static constexpr size_t kStyleBits = 3;
  enum Evidence : uint8_t { kOfDayFirst = 1, kOfMonthFirst = 2, kOfDoubt = 4 };

  // By the two numbers that a date starts with.
  static uint8_t order_shown_by(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    unsigned first = 0;
    unsigned second = 0;
    const char* mark =
        std::from_chars(text.begin(), text.begin() + std::min<size_t>(text.size(), 2), first).ptr;
    if (mark == text.end() || (*mark != '-' && *mark != '/' && *mark != '.')) return 0;
    std::from_chars(mark + 1, text.end(), second);
    if (first == 0 || second == 0 || std::min(first, second) > 12 || std::max(first, second) > 31)
      return 0;
    if (first > 12) return kOfDayFirst;
    if (second > 12) return kOfMonthFirst;
    return first == second ? 0 : kOfDoubt;
  }

  static uint8_t proven_order(uint8_t evidence) {
    const uint8_t proof = evidence & (kOfDayFirst | kOfMonthFirst);
    if (proof == kOfMonthFirst) return kMonthFirst;
    return proof == kOfDayFirst || evidence == 0 ? kDayFirst : kUnknownOrder;
  }

  DataType type_;
  const std::vector<Style>& styles_ = styles_for(type_);
  Vector<uint64_t> firsts_;  // A position, and then a style. All ones is no style's number.
  Vector<uint8_t> evidence_;
};

// What `%Z` says, if the result has a zone. Abbreviations are not unique, so only those of that
// zone are known.
std::optional<int32_t> offset_named_by(const Moment& moment, const std::string& result_zone) {
  const std::string name(moment.zone_name);
  const bool is_utc = name == "UTC" || name == "GMT" || name == "UT" || name == "Z";
  if (is_utc) return result_zone.empty() ? std::nullopt : std::optional(0);
  if (result_zone.empty()) {
    fail<ComputeError>(
        "a time in the zone '{}' needs `time_zone`, the zone of the result: without one it could "
        "not be told from the same clock time elsewhere",
        name);
  }
  const bool names_zone = name.find_first_of("/+-") != std::string::npos;
  const TimeZone zone = TimeZone::named(names_zone ? name : result_zone);
  const int64_t local = moment.days * kSecondsPerDay + moment.nanoseconds / kNanosecondsPerSecond;
  const TimeZone::Instants found = zone.to_utc(local);
  if (names_zone && found.kind == TimeZone::Instants::Kind::Unique)
    return zone.offset_at(found.earliest);
  for (const int64_t instant : {found.earliest, found.latest}) {
    if (zone.abbreviation_at(instant) == name) return zone.offset_at(instant);
  }
  fail<ComputeError>(
      "the zone name '{}' does not settle the offset of its time in '{}': replace it by an offset, "
      "and read that with %z",
      name, zone.name());
}

// The columns are the strings, how to settle ambiguous times, and without a format their style.
struct Parser {
  DataType type;
  std::optional<TimeFormat> format;
  bool strict;
  bool exact;
  std::string column_name;

  bool to_ticks(const Moment& moment, int64_t& out) const {
    if (type == Date || type == Time) {
      out = type == Date ? moment.days : moment.nanoseconds;
      return type == Time || static_cast<int32_t>(out) == out;
    }
    if (moment.offset && type.time_zone().empty()) {
      fail<ComputeError>(
          "`to_datetime` was called with no format and no time zone, but '{}' has times with one",
          column_name);
    }
    const int64_t per_second = units_per_second(type.time_unit());
    const int128_t seconds = moment.days * kSecondsPerDay - moment.offset.value_or(0);
    return !__builtin_add_overflow(seconds * per_second,
                                   moment.nanoseconds / (kNanosecondsPerSecond / per_second), &out);
  }

  Column operator()(Columns columns) const {
    const TextRows texts(columns[0]);
    const size_t rows = columns[0].size();
    size_t last_format = 0;
    BitmapBuilder has_offset;
    const auto parse = [&](size_t row, Moment& moment) {
      if (type == Time && format && !format->has_time()) return false;
      if (format) {
        if (!(exact ? read_whole : read_anywhere)(*format, texts[row], moment)) return false;
        if (type.id() == TypeId::Datetime && !moment.offset && !moment.zone_name.empty())
          moment.offset = offset_named_by(moment, type.time_zone());
        return true;
      }
      const size_t style = Rows<uint8_t>(columns[2])[row];
      if (style < styles_for(type).size())
        return read_in_style(type, style, texts[row], last_format, moment);
      if (style == kUnknownOrder) {
        fail<ComputeError>(
            "the dates in '{}', such as '{}', do not show whether the day or the month comes "
            "first: "
            "give a `format`, such as \"%d/%m/%Y\" or \"%m/%d/%Y\"",
            column_name, texts[row]);
      }
      if (!strict) return false;
      fail<ComputeError>("could not find an appropriate format to parse '{}': give one",
                         texts[row]);
    };
    const DataType counted = type.id() == TypeId::Datetime ? Datetime(type.time_unit()) : Int64;
    const Column ticks =
        map_or_null<int64_t>(columns.first(1), counted, [&](size_t row, int64_t& out) {
          Moment moment;
          const bool is_read =
              columns[0].is_valid(row) && parse(row, moment) && to_ticks(moment, out);
          has_offset.push_back(moment.offset.has_value());
          return is_read;
        });
    if (const auto row = first_lost_row(columns.first(1), ticks); row && strict) {
      fail<InvalidOperationError>("conversion from `str` to `{}` failed in column '{}' for \"{}\"",
                                  type.short_name(), column_name, texts[*row]);
    }
    if (type == Date) return map_values<int64_t, int32_t>(ticks, Date, std::identity());
    if (type.time_zone().empty() || rows == 0) return ticks.relabel(type);
    const Bitmap is_instant = has_offset.finish();
    const Column local = localize(ticks.keep_valid(invert(is_instant, rows)), type, columns[1]);
    const Bitmap validity = Bitmap::from_test(
        rows, [&](size_t row) { return (is_instant[row] ? ticks : local).is_valid(row); });
    Vector<int64_t> result(rows);
    for (size_t row = 0; row < rows; ++row) {
      result[row] = (is_instant[row] ? ticks : local).values<int64_t>()[row];
    }
    return Column::of_values(type, result.release(), validity);
  }
};

void check_clock_parts(const TimeFormat& format) {
  if (format.has("HI") != format.has("M") || (format.has("S") && !format.has("M")) ||
      format.has("I") != format.has("pP")) {
    fail<ComputeError>(
        "Invalid format string: give both hour and minute or neither, and am or pm with a 12-hour "
        "clock");
  }
}

DataType parsed_type(const Call& call, const std::optional<TimeFormat>& format) {
  if (format) check_clock_parts(*format);
  if (call.name != "str.to_datetime") return call.name == "str.to_date" ? Date : Time;
  const int decimals = format ? format->decimals() : 0;
  const TimeUnit unit =
      decimals == 0 ? TimeUnit::Microseconds : static_cast<TimeUnit>(decimals / 3 - 1);
  const auto zone =
      call.options.get<std::string>("time_zone", format && format->has("z") ? "UTC" : "");
  return Datetime(time_unit_option(call.options, unit), TimeZone::canonical_name(zone));
}

Binding bind_parse(const Call& call) {
  std::vector<DataType> casts = text_casts(call, {String});
  std::optional<TimeFormat> format;
  if (call.options.has("format")) format.emplace(call.options.get<std::string>("format"));
  const DataType type = parsed_type(call, format);
  if (!format && call.arguments.size() == 2) {
    const ExprPtr style = make_expr("str.time_style", {make_argument(0)}, {{"dtype", type}});
    return rewrite(make_expr(std::string(call.name), {make_argument(0), make_argument(1), style},
                             call.options));
  }
  casts.resize(call.arguments.size(), UInt8);
  const Parser parser{type, format, call.options.get<bool>("strict", true),
                      call.options.get<bool>("exact", true), call.arguments[0].name};
  return {type, Elementwise(parser), casts,
          parser.strict || !format || format->has("Z") || !type.time_zone().empty()};
}

const FunctionFamily kFamily([](Registry& registry) {
  for (const char* name : {"str.to_date", "str.to_datetime", "str.to_time"}) {
    registry.add(name, {2, 3}, bind_parse);
  }
  registry.add("str.time_style", 1, [](const Call& call) {
    return Binding{
        .type = UInt8,
        .implementation = null_skipping<StyleFinder>(call.options.get<DataType>("dtype", Date)),
        .casts = text_casts(call),
        .reads_order = true};
  });
});

}  // namespace
}  // namespace frazil

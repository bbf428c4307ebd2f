// str.to_date, str.to_datetime and str.to_time, by a given format or by an inferred one.
#include "frazil/base/time_zone.h"
#include "frazil/base/utf8.h"
#include "frazil/function/aggregate/accumulation.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/temporal/instants.h"
#include "frazil/function/temporal/time_format.h"
#include "frazil/function/text/strings.h"

namespace frazil {
namespace {

// Formats that may share a column. Its first value that fits any picks the style for all rows.
using Style = std::vector<TimeFormat>;
// For dates and datetimes, the style at this position has the day first.
constexpr size_t kDayFirst = 1;

std::vector<Style> make_styles(TypeId type) {
  if (type == TypeId::Time) return {{TimeFormat("%T%.f")}, {TimeFormat("%R")}};
  const auto style = [&](bool day_first, std::string_view zone) {
    Style formats;
    for (const char mark : {'-', '/', '.'}) {
      const std::string date =
          day_first ? fmt::format("%d{0}%m{0}%Y", mark) : fmt::format("%Y{0}%m{0}%d", mark);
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
  if (type == TypeId::Date) return {style(false, ""), style(true, "")};
  return {style(false, ""), style(true, ""), style(false, "%#z")};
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
        style == kDayFirst ? text.find_first_of("-/.", 3) + 1 : (text.starts_with('-') ? 1 : 0);
    if (std::min(text.find_first_not_of("+0123456789", year), text.size()) < year + 4) return false;
  }
  const Style& formats = styles_for(type)[style];
  for (size_t tries = 0; tries < formats.size(); ++tries, ++last) {
    if (last >= formats.size()) last = 0;
    if (read_whole(formats[last], text, out)) return true;
  }
  return false;
}

// The style of each group's first value that has one.
class FirstStyle final : public Accumulator {
 public:
  explicit FirstStyle(DataType type) : type_(std::move(type)) {}

  void resize(size_t groups) override { firsts_.resize(groups, UINT64_MAX); }

  void update(Columns arguments, const uint32_t* groups, size_t rows) override {
    for_each_valid(arguments[0].validity(), groups, rows, [&](size_t group, size_t row) {
      const uint64_t rank = arguments[1].values<uint64_t>()[row] << kStyleBits;
      Moment unused;
      for (size_t style = 0; rank + style < firsts_[group] && style < styles_.size(); ++style) {
        if (size_t last = 0;
            read_in_style(type_, style, arguments[0].string_at(row), last, unused)) {
          firsts_[group] = rank + style;
        }
      }
    });
  }

  void merge(Columns state, const uint32_t* groups, size_t rows) override {
    for_each_valid({}, groups, rows, [&](size_t group, size_t row) {
      firsts_[group] = std::min(firsts_[group], state[0].values<uint64_t>()[row]);
    });
  }

  std::vector<Column> export_state() override {
    return {Column::of_values(UInt64, firsts_.release())};
  }

  // A group without any has a number that is no style's.
  Column finish() override {
    return map_values<uint64_t, uint8_t>(
        export_state()[0], UInt8, [](uint64_t first) { return first & low_bits(kStyleBits); });
  }

 private:
  static constexpr size_t kStyleBits = 2;

  DataType type_;
  const std::vector<Style>& styles_ = styles_for(type_);
  Vector<uint64_t> firsts_;  // A position, and then a style.
};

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
      if (format) return (exact ? read_whole : read_anywhere)(*format, texts[row], moment);
      const size_t style = Rows<uint8_t>(columns[2])[row];
      if (style < styles_for(type).size())
        return read_in_style(type, style, texts[row], last_format, moment);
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
  return Datetime(time_unit_option(call.options, unit), canonical_zone(zone));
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
  return {type, Elementwise(parser), casts, parser.strict || !format || !type.time_zone().empty()};
}

const FunctionFamily kFamily([](Registry& registry) {
  for (const char* name : {"str.to_date", "str.to_datetime", "str.to_time"}) {
    registry.add(name, {2, 3}, bind_parse);
  }
  registry.add("str.time_style", 1, [](const Call& call) {
    return Binding{
        .type = UInt8,
        .implementation = null_skipping<FirstStyle>(call.options.get<DataType>("dtype", Date)),
        .casts = text_casts(call),
        .reads_order = true};
  });
});

}  // namespace
}  // namespace frazil

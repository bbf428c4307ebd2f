// str.to_date, str.to_datetime and str.to_time, by a given format or by an inferred one.
#include "frazil/function/aggregate/accumulation.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/temporal/instants.h"
#include "frazil/function/text/strings.h"
#include "frazil/text/utf8.h"
#include "frazil/time/date_parser.h"
#include "frazil/time/time_format.h"
#include "frazil/time/time_zone.h"

namespace frazil {
namespace {

// Without a format, a column's first value that parses picks one of these styles for all its rows.
enum Style : uint8_t {
  kYearFirst,
  kDayFirst,
  kMonthFirst,
  kYearFirstWithOffset,
  kTimeWithSeconds,
  kTimeWithoutSeconds,
  kUnknownOrder,  // The year comes last, and the values do not prove the order of the rest.
  kNoStyle,
};

// Gives kDayFirst for every date that ends with its year.
Style style_of(const TemporalText& text, TypeId type) {
  if (text.has_date == (type == TypeId::Time) || (type == TypeId::Date && text.has_time))
    return kNoStyle;
  if (!text.has_date) return text.has_seconds ? kTimeWithSeconds : kTimeWithoutSeconds;
  if (text.has_year_last()) return text.has_offset ? kNoStyle : kDayFirst;
  return text.has_offset ? kYearFirstWithOffset : kYearFirst;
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

bool read_in_style(TypeId type, uint8_t style, std::string_view text, Moment& out) {
  if (int32_t days = 0; style == kYearFirst && text.size() == kIsoDateBytes &&
                        parse_iso_date(text.data(), text.size(), days)) {
    out.days = days;
    return true;
  }
  const std::optional<TemporalText> parsed = parse_temporal_leniently(text);
  const DateOrder order = style == kMonthFirst ? DateOrder::MonthFirst : DateOrder::DayFirst;
  if (!parsed || style_of(*parsed, type) != (style == kMonthFirst ? uint8_t{kDayFirst} : style) ||
      !parsed->fits(order))
    return false;
  out.days = parsed->days(order);
  out.nanoseconds = parsed->nanoseconds;
  if (parsed->has_offset) out.offset = parsed->offset;
  return true;
}

// Finds the style of each group's first value that has one, and whether the values prove that their
// day comes before their month.
class StyleFinder final : public Accumulator {
 public:
  explicit StyleFinder(DataType type) : type_(std::move(type)) {}

  void resize(size_t groups) override {
    firsts_.resize(groups, UINT64_MAX);
    evidence_.resize(groups, {});
  }

  void update(Columns arguments, const uint32_t* groups, size_t rows) override {
    for_each_valid(arguments[0].validity(), groups, rows, [&](size_t group, size_t row) {
      const uint64_t rank = arguments[1].values<uint64_t>()[row] << kStyleBits;
      const std::string_view text = arguments[0].string_at(row);
      if (type_.id() != TypeId::Time) evidence_[group].add_leading_numbers(text);
      if (rank > firsts_[group]) return;
      const std::optional<TemporalText> parsed = parse_temporal_leniently(text);
      if (const Style style = parsed ? style_of(*parsed, type_.id()) : kNoStyle; style != kNoStyle)
        firsts_[group] = std::min(firsts_[group], rank + style);
    });
  }

  void merge(Columns state, const uint32_t* groups, size_t rows) override {
    for_each_valid({}, groups, rows, [&](size_t group, size_t row) {
      firsts_[group] = std::min(firsts_[group], state[0].values<uint64_t>()[row]);
      evidence_[group].add(state[1].values<DateOrderEvidence>()[row]);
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
      styles[group] = style == kDayFirst ? proven_order(evidence_[group]) : style;
    }
    return Column::of_values(UInt8, styles.release());
  }

 private:
  static constexpr size_t kStyleBits = 3;
  static_assert(sizeof(DateOrderEvidence) == 1, "it is exported as UInt8");

  static uint8_t proven_order(DateOrderEvidence evidence) {
    if (evidence.is_inconclusive()) return kUnknownOrder;
    return evidence.order() == DateOrder::MonthFirst ? kMonthFirst : kDayFirst;
  }

  DataType type_;
  Vector<uint64_t> firsts_;  // A row's position, and then its style. All ones gives kNoStyle.
  Vector<DateOrderEvidence> evidence_;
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
    BitmapBuilder has_offset;
    const auto parse = [&](size_t row, Moment& moment) {
      if (type == Time && format && !format->has_time()) return false;
      if (format) {
        if (!(exact ? read_whole : read_anywhere)(*format, texts[row], moment)) return false;
        if (type.id() == TypeId::Datetime && !moment.offset && !moment.zone_name.empty())
          moment.offset = offset_named_by(moment, type.time_zone());
        return true;
      }
      const uint8_t style = Rows<uint8_t>(columns[2])[row];
      if (style < kUnknownOrder) return read_in_style(type.id(), style, texts[row], moment);
      if (style == kUnknownOrder) {
        fail<ComputeError>(
            "the dates in '{}', such as '{}', do not show whether the day or the month comes "
            "first: give a `format`, such as \"%d/%m/%Y\" or \"%m/%d/%Y\"",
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
      call.options.get_or<std::string>("time_zone", format && format->has("z") ? "UTC" : "");
  return Datetime(call.options.has("time_unit") ? time_unit_option(call.options) : unit,
                  TimeZone::canonical_name(zone));
}

// A pattern for the first part of a text that looks like a value of the type. Its last fields take
// all their digits, and a time its "pm", so that what is not understood fails to parse rather than
// being cut short.
std::string pattern_to_find(const DataType& type) {
  const std::string time =
      R"([0-9]{1,2}:\s*[0-9]+(?::\s*[0-9]+(?:\.[0-9]+)?)?(?:\s*(?i:[ap]\.?m)\b)?)";
  if (type == Time) return "(?:^|[^0-9])(" + time + ")";
  std::string part =
      "(?:[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]+|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4,})";
  // Signs, padding and times without colons count only where the text holds nothing else.
  std::string whole = R"(^\s*[+-]?[0-9]+[-/.]\s*[0-9]+[-/.][\s+]*[0-9]+)";
  if (type != Date) {
    const std::string offset = R"((?:\s*(?:(?i:Z|UTC)\b|[+\-−][0-9]{2}(?::?[0-9]+)?))?)";
    part += R"((?:(?:T|\s+)(?:)" + time + ")" + offset + R"(|T[0-9]+(?:\.[0-9]+)?)" + offset + ")?";
    whole += R"((?:T?[\s0-9:.]*[0-9])" + offset + ")?";
  }
  return "(?:^|[^0-9])(" + whole + "$|" + part + ")";
}

Binding bind_parse(const Call& call) {
  std::vector<DataType> casts = text_casts(call, {String});
  std::optional<TimeFormat> format;
  if (call.options.has("format")) format.emplace(call.options.get<std::string>("format"));
  const DataType type = parsed_type(call, format);
  if (!format && call.arguments.size() == 2) {
    ExprPtr texts = make_argument(0);
    if (!call.options.get<bool>("exact")) {
      const ExprPtr whole = make_cast(texts, String);
      const ExprPtr found = make_expr("str.extract", {whole, make_literal(pattern_to_find(type))});
      texts = make_expr("coalesce", {found, whole});
    }
    const ExprPtr style = make_expr("str.time_style", {texts}, {{"dtype", type}});
    return rewrite(
        make_expr(std::string(call.name), {texts, make_argument(1), style}, call.options.given()));
  }
  casts.resize(call.arguments.size(), UInt8);
  const Parser parser{type, format, call.options.get<bool>("strict"),
                      call.options.get<bool>("exact"), call.arguments[0].name};
  return {type, Elementwise(parser), casts,
          parser.strict || !format || format->has("Z") || !type.time_zone().empty()};
}

const FunctionFamily kFamily([](Registry& registry) {
  const OptionSpecs parsing = {{"format", OptionKind::Text}, {"strict", true}, {"exact", true}};
  registry.add("str.to_date", {2, 3}, bind_parse, {.options = parsing});
  registry.add("str.to_time", {2, 3}, bind_parse, {.options = parsing});
  registry.add("str.to_datetime", {2, 3}, bind_parse,
               {.options = parsing + OptionSpecs{common_options::time_unit(std::nullopt),
                                                 {"time_zone", OptionKind::Text}}});
  registry.add("str.time_style", 1,
               [](const Call& call) {
                 return Binding{.type = UInt8,
                                .implementation =
                                    null_skipping<StyleFinder>(call.options.get<DataType>("dtype")),
                                .casts = text_casts(call),
                                .reads_order = true};
               },
               {.options = {{"dtype", Date}}, .properties = kInternal});
});

}  // namespace
}  // namespace frazil

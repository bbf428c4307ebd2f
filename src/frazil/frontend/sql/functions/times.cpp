// The parts of dates and times, their differences and zones, and making them from parts.
#include <map>

#include "frazil/base/check.h"
#include "frazil/frontend/sql/functions/expansions.h"
#include "frazil/frontend/sql/functions/intervals.h"
#include "frazil/frontend/sql/lexer.h"
#include "frazil/function/scalar/time_units.h"

namespace frazil::sql_frontend {
namespace {

// The usual name of a part, whatever its spelling.
std::string part_named(std::string_view spelling) {
  static const std::map<std::string, std::string> kSpellings{{"y", "year"},
                                                             {"yr", "year"},
                                                             {"yrs", "year"},
                                                             {"mon", "month"},
                                                             {"mons", "month"},
                                                             {"q", "quarter"},
                                                             {"w", "week"},
                                                             {"isoweek", "week"},
                                                             {"weekofyear", "week"},
                                                             {"d", "day"},
                                                             {"dayofmonth", "day"},
                                                             {"dayofweek", "dow"},
                                                             {"weekday", "dow"},
                                                             {"dayofyear", "doy"},
                                                             {"h", "hour"},
                                                             {"hr", "hour"},
                                                             {"hrs", "hour"},
                                                             {"m", "minute"},
                                                             {"min", "minute"},
                                                             {"mins", "minute"},
                                                             {"s", "second"},
                                                             {"sec", "second"},
                                                             {"secs", "second"},
                                                             {"ms", "millisecond"},
                                                             {"msec", "millisecond"},
                                                             {"msecs", "millisecond"},
                                                             {"us", "microsecond"},
                                                             {"usec", "microsecond"},
                                                             {"usecs", "microsecond"},
                                                             {"ns", "nanosecond"},
                                                             {"dec", "decade"},
                                                             {"c", "century"},
                                                             {"cent", "century"},
                                                             {"centuries", "century"},
                                                             {"mil", "millennium"},
                                                             {"millennia", "millennium"}};
  std::string name = ascii_lower(spelling);
  if (const auto found = kSpellings.find(name); found != kSpellings.end()) return found->second;
  if (name.ends_with('s')) name.pop_back();
  return name;
}

[[noreturn]] void refuse_part(const SqlCall& call, const std::string& part) {
  fail<SQLSyntaxError>("{} does not take the part '{}' for these values", call.name(), part);
}

int years_in(const std::string& part) {
  return part == "decade" ? 10 : part == "century" ? 100 : part == "millennium" ? 1'000 : 0;
}

// The nanoseconds in a part of fixed length, and else zero.
int64_t length_of(const std::string& part) {
  static const std::map<std::string, int64_t> kLengths{{"week", 7 * kNanosecondsPerDay},
                                                       {"day", kNanosecondsPerDay},
                                                       {"hour", 3'600 * kNanosecondsPerSecond},
                                                       {"minute", 60 * kNanosecondsPerSecond},
                                                       {"second", kNanosecondsPerSecond},
                                                       {"millisecond", 1'000'000},
                                                       {"microsecond", 1'000},
                                                       {"nanosecond", 1}};
  const auto found = kLengths.find(part);
  return found == kLengths.end() ? 0 : found->second;
}

bool is_below_a_second(const std::string& part) {
  return length_of(part) > 0 && length_of(part) < kNanosecondsPerSecond;
}

ExprPtr part_of_interval(const SqlCall& call, const std::string& part, size_t index) {
  const IntervalParts parts = displayed_interval(call, index);
  // A year has 365.25 days here, rather than twelve months of 30.
  if (part == "epoch")
    return formula("a / 1e9 + b // 12 * 453600", {parts.rough_nanoseconds(), parts.months});
  if (is_below_a_second(part))
    return formula("a % 60000000000 / b", {parts.nanoseconds, length_of(part)});
  const ExprPtr count = part == "day"    ? parts.days
                        : part == "hour" ? formula("a // b", {parts.nanoseconds, length_of(part)})
                        : part == "minute" || part == "second"
                            ? formula("a // b % 60", {parts.nanoseconds, length_of(part)})
                        : part == "month"   ? formula("a % 12", {parts.months})
                        : part == "quarter" ? formula("a % 12 // 3 + 1", {parts.months})
                        : part == "year" || years_in(part) > 0
                            ? formula("a // b", {parts.months, 12 * std::max(years_in(part), 1)})
                            : nullptr;
  if (!count) refuse_part(call, part);
  return cast(count, Int64);
}

// As in Polars, the epoch and the parts below a second are floats, which include the seconds.
ExprPtr part_of(const SqlCall& call, const std::string& part, size_t index) {
  static const std::map<std::string, const char*> kOfDays{
      {"year", "dt.year"},       {"quarter", "dt.quarter"},
      {"month", "dt.month"},     {"week", "dt.week"},
      {"day", "dt.day"},         {"doy", "dt.ordinal_day"},
      {"isodow", "dt.weekday"},  {"isoyear", "dt.iso_year"},
      {"century", "dt.century"}, {"millennium", "dt.millennium"}};
  static const std::map<std::string, const char*> kFormulas{
      {"dow", "isodow(a) % 7"},
      {"decade", "year(a) // 10"},
      {"yearweek", "isoyear(a) * 100 + week(a)"},
      {"era", "(year(a) > 0)::bigint"},
      {"julian", "epoch(a) / 86400 + 2440588"},
      {"timezone_hour", "date_part('timezone', a) // 3600"},
      {"timezone_minute", "date_part('timezone', a) // 60 % 60"}};
  const DataType& type = call.type(index);
  if (is_interval(type)) return part_of_interval(call, part, index);
  const ExprPtr moment = type == Date ? cast(call[index], Datetime()) : call[index];
  if (part == "hour" || part == "minute" || part == "second")
    return cast(make_expr("dt." + part, {moment}), Int64);
  if (is_below_a_second(part)) {
    return formula("(a::bigint * 1000000000 + b) / c",
                   {op("dt.second", {moment}), op("dt.nanosecond", {moment}), length_of(part)});
  }
  if (part == "epoch") {
    const int64_t per_second = ticks_per_day(type == Date ? Datetime() : type) / kSecondsPerDay;
    return op("truediv", {cast(moment, Int64), per_second});
  }
  if (part == "time") return cast(moment, Time);
  if (type == Time) refuse_part(call, part);
  if (const auto found = kOfDays.find(part); found != kOfDays.end())
    return cast(op(found->second, {call[index]}), Int64);
  if (const auto found = kFormulas.find(part); found != kFormulas.end())
    return formula(found->second, {call[index]});
  if (part != "timezone") refuse_part(call, part);
  if (type.time_zone().empty()) return null_with_arguments(call, literal(int64_t{0}));
  return op("dt.total_seconds",
            {op("add", {op("dt.base_utc_offset", {moment}), op("dt.dst_offset", {moment})})});
}

// With a list of parts, a struct of them.
ExprPtr expand_date_part(const SqlCall& call) {
  if (call.type() == List(String) && call.constant(0) && !call.constant(0)->is_null()) {
    const Column given = call.constant(0)->column().elements_at(0);
    std::vector<std::string> names;
    std::vector<ExprPtr> fields;
    for (size_t i = 0; i < given.size(); ++i) {
      names.push_back(Scalar::at(given, i).as_string());
      fields.push_back(part_of(call, part_named(names.back()), 1));
    }
    if (names.empty()) call.refuse();
    return named(null_with_arguments(call, make_expr("struct", fields, {{"names", names}})),
                 call.argument_name(1));
  }
  return taking({kText, kTemporal}, [](const SqlCall& one) {
    if (ExprPtr general = unless_known(one, 0, Float64))
      return named(general, one.argument_name(1));
    const std::string part = part_named(one.constant_text(0));
    return named(part_of(one, part, 1), part == "dow" ? "literal" : one.argument_name(1));
  })(call);
}

ExprPtr expand_named_part(const SqlCall& call) {
  const std::string part = part_named(call.name());
  const ExprPtr value = part_of(call, part, 0);
  if (part == "dow") return named(value, "literal");
  return is_below_a_second(part) ? cast(value, Int64) : value;
}

ExprPtr expand_date_trunc(const SqlCall& call) {
  static const std::map<std::string, const char*> kSteps{
      {"year", "1y"},         {"quarter", "1q"},     {"month", "1mo"}, {"week", "1w"},
      {"day", "1d"},          {"dow", "1d"},         {"isodow", "1d"}, {"doy", "1d"},
      {"hour", "1h"},         {"minute", "1m"},      {"second", "1s"}, {"epoch", "1s"},
      {"millisecond", "1ms"}, {"microsecond", "1us"}};
  const DataType& type = call.type(1);
  if (ExprPtr general = unless_known(call, 0, type)) return general;
  const std::string part = part_named(call.constant_text(0));
  if (length_of(part) > 0 && length_of(part) <= kNanosecondsPerDay / ticks_per_day(type))
    return call[1];
  if (const auto found = kSteps.find(part); found != kSteps.end())
    return op("dt.truncate", {call[1], found->second});
  if (part == "isoyear")
    return formula("date_trunc('week', a) - (week(a) - 1) * INTERVAL '1 week'", {call[1]});
  if (years_in(part) == 0) refuse_part(call, part);
  // Centuries and millennia start with their year 1, as in PostgreSQL.
  const ExprPtr year = formula("year(a) - b", {call[1], part == "decade" ? 0 : 1});
  return formula("date_trunc('year', a) - b * INTERVAL '1 year'",
                 {call[1], op("mod", {year, years_in(part)})});
}

ExprPtr count_boundaries(const SqlCall& call, const std::string& part) {
  if (years_in(part) > 0)
    return formula("year(b) // c - year(a) // c", {call[1], call[2], years_in(part)});
  if (part == "isoyear") return formula("isoyear(b) - isoyear(a)", {call[1], call[2]});
  if (length_of(part) == 0 && part != "year" && part != "quarter" && part != "month")
    refuse_part(call, part);
  return op("date_diff", {call[1], call[2]}, {{"unit", part}});
}

ExprPtr count_whole_parts(const SqlCall& call, const std::string& part) {
  if (part == "nanosecond") return op("dt.total_nanoseconds", {op("sub", {call[2], call[1]})});
  if (length_of(part) > 0) {
    const ExprPtr elapsed =
        cast(op("dt.total_microseconds", {op("sub", {call[2], call[1]})}), Int128);
    return cast(formula("a * 1000 // b", {elapsed, length_of(part)}), Int64);
  }
  const int months = part == "month"     ? 1
                     : part == "quarter" ? 3
                     : part == "year"    ? 12
                                         : 12 * years_in(part);
  if (months == 0) refuse_part(call, part);
  const ExprPtr early = sql_call("least", {call[1], call[2]});
  const ExprPtr late = sql_call("greatest", {call[1], call[2]});
  const ExprPtr whole = formula("c - (a + c * INTERVAL '1 month' > b)::bigint",
                                {early, late, op("date_diff", {early, late}, {{"unit", "month"}})});
  return formula("CASE WHEN a <= b THEN c WHEN a > b THEN -c END // d",
                 {call[1], call[2], whole, months});
}

Expansion difference_by(ExprPtr (*count)(const SqlCall&, const std::string&)) {
  return taking({kText, kTemporal}, [count](const SqlCall& call) {
    const ExprPtr general = unless_known(call, 0, Int64);
    if (is_interval(call.type(1)) || is_interval(call.type(2)) ||
        (call.type(1) == Time) != (call.type(2) == Time))
      call.refuse();
    return named(general ? general : count(call, part_named(call.constant_text(0))),
                 call.argument_name(1));
  });
}

// A time without a zone is read on that zone's clocks, and one with a zone is shown on them.
ExprPtr expand_at_time_zone(const SqlCall& call) {
  const bool has_zone = !call.type().time_zone().empty();
  const DataType type = Datetime(call.type().time_unit(), has_zone ? "" : "UTC");
  if (ExprPtr general = unless_known(call, 1, type)) return general;
  const Options zone{{"time_zone", call.constant_text(1)}};
  if (has_zone)
    return op("dt.replace_time_zone", {op("dt.convert_time_zone", {call[0]}, zone), "raise"});
  return op("dt.convert_time_zone", {op("dt.replace_time_zone", {call[0], "raise"}, zone)},
            {{"time_zone", "UTC"}});
}

// Of a number, the timestamp; of a time, the number.
Expansion epoch_in(const char* unit) {
  return [unit](const SqlCall& call) {
    const Options options{{"time_unit", unit}};
    if (call.type().is_integer()) return op("from_epoch", {call[0]}, options);
    return taking({kTemporal}, [&](const SqlCall& time) {
      if (is_instant(time.type())) return op("dt.epoch", {time[0]}, options);
      const ExprPtr nanoseconds = time.type() == Time
                                      ? cast(time[0], Int64)
                                      : interval_argument(time, 0).rough_nanoseconds();
      return cast(formula("a // b", {nanoseconds, length_of(part_named(unit))}), Int64);
    })(call);
  };
}

ExprPtr expand_make_time(const SqlCall& call) {
  const ExprPtr microseconds = formula("round(a::double * 1e6)::bigint", {call[2]});
  return op("time", {call[0], call[1], op("floordiv", {microseconds, 1'000'000}),
                     op("mod", {microseconds, 1'000'000})});
}

Expansion from_the_clock(DataType type) {
  return [type = std::move(type)](const SqlCall& call) {
    return cast(literal(Scalar(Datetime(), call.options().get<int64_t>("now"))), type);
  };
}

const SqlFamily kFamily(
    "Dates and times",
    {
        {"date_part,datepart", 2, "part, time",
         "A part as a number. Also `EXTRACT(part FROM time)`. The parts are `year` and its kin, "
         "`dow`, "
         "`doy`, `time` and `timezone`.",
         expand_date_part, kKeepsMonths},
        {"year,quarter,month,week,weekofyear,day,dayofmonth,dayofweek,weekday,isodow,dayofyear,"
         "isoyear,yearweek,decade,century,millennium,era,hour,minute,second,millisecond,"
         "microsecond,"
         "nanosecond,epoch,julian,timezone_hour,timezone_minute",
         1, "time",
         "That part. Sunday is 0, but 7 for `isodow`. Parts below a second include the seconds.",
         taking({kTemporal}, expand_named_part), kKeepsMonths},
        {"dayname", 1, "time", "The day of the week, in English.",
         macro({kInstant}, "strftime(a, '%A')")},
        {"monthname", 1, "time", "The month, in English.", macro({kInstant}, "strftime(a, '%B')")},
        {"last_day", 1, "time", "The last day of its month.",
         taking({kInstant},
                [](const SqlCall& call) { return op("dt.month_end", {cast(call[0], Date)}); })},
        {"days_in_month", 1, "time", "The length of its month.",
         macro({kInstant}, "day(last_day(a))")},
        {"date_trunc,datetrunc", 2, "part, time", "The start of its year, week, hour and so on.",
         taking({kText, kTimestamp},
                [](const SqlCall& call) {
                  return named(expand_date_trunc(call), call.argument_name(1));
                })},
        {"date_diff,datediff", 3, "part, start, end",
         "How many starts of that part lie between them.", difference_by(count_boundaries)},
        {"date_sub,datesub", 3, "part, start, end", "How many whole such parts lie between them.",
         difference_by(count_whole_parts)},
        {"at time zone", 2, "", "", taking({kTimestamp, kText}, expand_at_time_zone)},
        {"timezone", 2, "zone, time", "`time AT TIME ZONE zone`.",
         macro({kText, kTimestamp}, "b AT TIME ZONE a")},
        {"epoch_ms", 1, "x", "A time as milliseconds since 1970, or the other way.",
         epoch_in("ms")},
        {"epoch_us", 1, "x", "Likewise in microseconds.", epoch_in("us")},
        {"epoch_ns", 1, "x", "Likewise in nanoseconds.", epoch_in("ns")},
        {"make_date", 3, "year, month, day", "A date.", taking({kInteger}, calling("date"))},
        {"make_date", 1, "days", "The date that many days after the start of 1970.",
         macro({kInteger}, "a::int::date")},
        {"make_time", 3, "hour, minute, seconds", "A time.",
         taking({kInteger, kInteger, kNumber}, expand_make_time)},
        {"make_timestamp", 6, "year, month, day, hour, minute, seconds", "A timestamp.",
         macro({kNumber}, "make_date(a, b, c) + make_time(d, e, f)")},
        {"make_timestamp", 1, "microseconds", "The timestamp that long after the start of 1970.",
         macro({kInteger}, "epoch_us(a)")},
        {"make_timestamp_ms", 1, "milliseconds", "Likewise.", macro({kInteger}, "epoch_ms(a)")},
        {"make_timestamp_ns", 1, "nanoseconds", "Likewise.", macro({kInteger}, "epoch_ns(a)")},
        {"now,current_timestamp,localtimestamp,get_current_timestamp,transaction_timestamp", 0, "",
         "The local date and time at which the statement was made, without a zone.",
         from_the_clock(Datetime()), kVolatile},
        {"current_date,today", 0, "", "Its date.", from_the_clock(Date), kVolatile},
        {"current_time,localtime,get_current_time", 0, "", "Its time.", from_the_clock(Time),
         kVolatile},
    });

}  // namespace
}  // namespace frazil::sql_frontend

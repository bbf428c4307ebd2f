#include "frazil/frontend/sql/functions/intervals.h"

#include <algorithm>
#include <array>

#include "frazil/base/check.h"
#include "frazil/frontend/sql/functions/expansions.h"
#include "frazil/function/nested/structs.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/supertype.h"

namespace frazil::sql_frontend {
namespace {

constexpr std::array kParts{&IntervalParts::months, &IntervalParts::days,
                            &IntervalParts::nanoseconds};
constexpr int kDaysPerMonth = 30;

ExprPtr wide_number(int64_t value) { return literal(int128_t{value}); }

ExprPtr sum_of_parts(const ExprPtr& left, const ExprPtr& right) {
  return left && right ? op("add", {left, right}) : left ? left : right;
}

ExprPtr nanoseconds_per_tick(const DataType& type) {
  return wide_number(kNanosecondsPerDay / ticks_per_day(type));
}

ExprPtr duration_of(const ExprPtr& nanoseconds, TimeUnit unit) {
  const ExprPtr ticks = op("truncdiv", {nanoseconds, nanoseconds_per_tick(Duration(unit))});
  return cast(cast(ticks, Int64), Duration(unit));
}

// The parts that `value` has, where `known` is its value if that is a constant.
IntervalParts unpacked(const ExprPtr& value, const DataType& type,
                       const std::optional<Scalar>& known) {
  const DataType full = full_interval_type();
  IntervalParts parts;
  for (size_t i = 0; i < type.fields().size(); ++i) {
    const Field& field = type.fields()[i];
    const auto part = kParts.at(std::ranges::find(full.fields(), field) - full.fields().begin());
    if (!known) {
      parts.*part = make_field(value, field.name);
    } else if (const Scalar count = Scalar::at(known->column().fields()[i], 0);
               !known->is_null() && (count.is_null() || count.as_double() != 0)) {
      parts.*part = make_literal(count);
    }
  }
  if (!parts.months && !parts.days && !parts.nanoseconds)
    parts.days = known->is_null() ? null_of(Int64) : literal(int64_t{0});
  return parts;
}

IntervalParts parsed_interval(const ExprPtr& text, const std::optional<Scalar>& known) {
  const auto parse = [](const ExprPtr& value) {
    return op("sql_read", {value}, {{"dtype", full_interval_type()}});
  };
  return unpacked(parse(text), full_interval_type(),
                  known ? folded(parse(make_literal(*known))) : std::nullopt);
}

// The fraction of a month becomes days, and that of a day time.
IntervalParts scaled(IntervalParts parts, const char* function, const ExprPtr& factor,
                     bool is_whole) {
  if (is_whole) {
    for (const auto part : kParts) {
      if (parts.*part) parts.*part = op("mul", {parts.*part, cast(factor, Int64)});
    }
    return parts;
  }
  ExprPtr carried;
  for (const auto part : kParts) {
    const ExprPtr own =
        parts.*part ? op(function, {cast(parts.*part, Float64), cast(factor, Float64)}) : nullptr;
    const ExprPtr exact = sum_of_parts(own, carried);
    if (!exact) continue;
    if (part == &IntervalParts::nanoseconds) {
      // Floats are not exact to the nanosecond.
      parts.nanoseconds = op("mul", {cast(formula("round(a / 1000)", {exact}), Int128), 1'000});
      break;
    }
    const ExprPtr whole = op("truncate", {op("round", {exact}, {{"decimals", 12}})});
    parts.*part = cast(whole, Int64);
    const double per_unit = part == &IntervalParts::months ? kDaysPerMonth : kNanosecondsPerDay;
    carried = op("mul", {op("sub", {exact, whole}), per_unit});
  }
  return parts;
}

IntervalParts negated(const IntervalParts& parts) {
  return scaled(parts, "mul", literal(-1), /*is_whole=*/true);
}

ExprPtr days_later(const ExprPtr& date, const char* function, const ExprPtr& days) {
  return cast(op(function, {cast(date, Int32), cast(days, Int32)}), Date);
}

// A date stays one unless the interval can have a part of a day. A time goes round the clock.
ExprPtr moved_by(ExprPtr value, DataType type, const IntervalParts& parts) {
  if (type == Time) {
    const ExprPtr total = op("add", {cast(cast(value, Int64), Int128), parts.rough_nanoseconds()});
    return cast(cast(op("mod", {total, wide_number(kNanosecondsPerDay)}), Int64), Time);
  }
  if (type == Date && parts.nanoseconds) value = cast(value, type = Datetime());
  const auto offset = [&](const ExprPtr& count, const char* unit) {
    return op("dt.offset_by", {value, op("concat_str", {count, unit})});
  };
  if (parts.months) value = offset(parts.months, "mo");
  if (parts.days)
    value = type == Date ? days_later(value, "add", parts.days) : offset(parts.days, "d");
  if (!parts.nanoseconds) return value;
  return op("add", {value, duration_of(parts.nanoseconds, type.time_unit())});
}

ExprPtr expand_temporal_sum(const SqlCall& call) {
  const bool adds = call.name() == "+";
  const char* function = adds ? "add" : "sub";
  if (has_interval_parts(call.type(0)) && has_interval_parts(call.type(1))) {
    IntervalParts sum = interval_argument(call, 0);
    const IntervalParts right = interval_argument(call, 1);
    const IntervalParts added = adds ? right : negated(right);
    for (const auto part : kParts) sum.*part = sum_of_parts(sum.*part, added.*part);
    return sum.as_struct();
  }
  for (size_t at = 0; at < (adds ? 2 : 1); ++at) {
    const DataType& own = call.type(at);
    const DataType& other = call.type(1 - at);
    if (own == Date && other.is_integer()) return days_later(call[at], function, call[1 - at]);
    if (own == Date && other == Time && adds) return op("dt.combine", {call[at], call[1 - at]});
    const bool is_literal = own == String && call.constant(at) && has_interval_parts(other);
    const bool is_step = is_interval(other) || (adds && other == String && call.constant(1 - at));
    if (own.id() == TypeId::Datetime && other.id() == TypeId::Duration)
      return op(function, {call[at], call[1 - at]});
    if (!is_literal && !(is_step && (is_instant(own) || own == Time))) continue;
    const IntervalParts parts = interval_argument(call, 1 - at);
    const DataType type = is_literal ? Datetime() : own;
    return moved_by(call.as(at, type), type, adds ? parts : negated(parts));
  }
  if (is_interval(call.type(0)) && is_interval(call.type(1)))
    return op(function, {without_months(call, 0), without_months(call, 1)});
  const auto is_point = [&](size_t i) {
    return is_instant(call.type(i)) || call.type(i) == Time ||
           (call.type(i) == String && call.constant(i));
  };
  if (adds || !is_point(0) || !is_point(1)) call.refuse();
  return make_expr("sub", call.alike());
}

// INTERVAL 'text', or INTERVAL count unit.
ExprPtr expand_interval_parts(const SqlCall& call) {
  if (call.size() == 1) return interval_argument(call, 0).as_struct();
  const std::string unit = call.constant_text(1);
  const bool is_one_word = unit.find_first_of("0123456789.:") == std::string::npos;
  if (call.type() == String || call.constant(0) || !is_one_word) {
    const auto text = [&](const ExprPtr& count) {
      return op("concat_str", {sql_cast(count, call.type(), String), unit});
    };
    const auto known =
        call.constant(0) ? folded(text(make_literal(*call.constant(0)))) : std::nullopt;
    return parsed_interval(text(call[0]), known).as_struct();
  }
  if (!call.type().is_numeric() && !call.type().is_null()) call.refuse();
  const Scalar one("1" + unit);
  return scaled(parsed_interval(literal(one), one), "mul", call[0], call.type().is_integer())
      .as_struct();
}

ExprPtr expand_interval_of(const SqlCall& call) {
  return sql_call("interval parts", {call[0], literal(" " + call.name().substr(3))});
}

// Counts back from the later time as people tell an age: whole months, then days, then time.
ExprPtr expand_age(const SqlCall& call) {
  const ExprPtr today = sql_call("current_date", {}, call.options().given());
  const ExprPtr end = call.size() == 2 ? call[0] : cast(today, Datetime());
  const ExprPtr start = call[call.size() - 1];
  const ExprPtr is_forward = op("ge", {end, start});
  const ExprPtr late = when(is_forward, end, start);
  const ExprPtr early = when(is_forward, start, end);
  const auto difference = [&](const char* field) {
    return op("sub", {cast(op(field, {late}), Int64), cast(op(field, {early}), Int64)});
  };
  const auto is_short = [](const ExprPtr& count) { return cast(op("lt", {count, 0}), Int64); };
  const ExprPtr time = difference("dt.time");
  const ExprPtr days = op("sub", {difference("dt.day"), is_short(time)});
  const IntervalParts parts{
      formula("a * 12 + b - c", {difference("dt.year"), difference("dt.month"), is_short(days)}),
      formula("a + b * c", {days, is_short(days), op("dt.days_in_month", {early})}),
      cast(op("mod", {time, kNanosecondsPerDay}), Int128)};
  return scaled(parts, "mul", formula("CASE WHEN a THEN 1 WHEN NOT a THEN -1 END", {is_forward}),
                /*is_whole=*/true)
      .as_struct();
}

// Without an origin, weeks start on Monday and longer spans with the year 2000.
ExprPtr expand_time_bucket(const SqlCall& call) {
  const IntervalParts width = interval_argument(call, 0);
  if (width.months && (width.days || width.nanoseconds))
    fail<InvalidOperationError>("the width of {} cannot mix months with days or time", call.name());
  const DataType type = call.type(1) == Date ? Datetime() : call.type(1);
  const bool has_offset = call.size() == 3 && is_interval(call.type(2));
  ExprPtr value = cast(call[1], type);
  if (has_offset) value = moved_by(value, type, negated(interval_argument(call, 2)));
  const ExprPtr origin =
      call.size() == 3 && !has_offset
          ? call.as(2, type)
          : sql_cast(literal(width.months ? "2000-01-01" : "2000-01-03"), String, type);
  const ExprPtr size = width.months
                           ? width.months
                           : cast(duration_of(width.rough_nanoseconds(), type.time_unit()), Int64);
  const ExprPtr step = formula(
      "CASE WHEN a <= 0 THEN error('the width of a bucket must be positive') ELSE a END", {size});
  ExprPtr start;
  if (width.months) {
    const ExprPtr months = op("date_diff", {origin, value}, {{"unit", "month"}});
    start = moved_by(op("dt.truncate", {origin, "1mo"}), type,
                     {.months = op("sub", {months, op("mod", {months, step})})});
  } else {
    const ExprPtr rest = op("mod", {cast(op("sub", {value, origin}), Int64), step});
    start = op("sub", {value, cast(rest, Duration(type.time_unit()))});
  }
  if (has_offset) start = moved_by(start, type, interval_argument(call, 2));
  return named(cast(start, call.type(1)), call.argument_name(1));
}

const SqlFamily kFamily(
    "Dates and times",
    {
        {"interval parts", {1, 2}, "", "", expand_interval_parts},
        {"interval", 1, "", "", [](const SqlCall& call) { return without_months(call, 0); }},
        {"to_days,to_weeks,to_months,to_quarters,to_years,to_decades,to_centuries,to_millennia,"
         "to_hours,to_minutes,to_seconds,to_milliseconds,to_microseconds",
         1,
         "n",
         "An interval of `n` such units.",
         taking({kNumber}, expand_interval_of),
         {.gives_months = true}},
        {"age",
         {1, 2},
         "[end, ]start",
         "The years, months, days and time between them; without `end`, up to today.",
         taking({kTimestamp}, expand_age),
         {.is_volatile = true, .gives_months = true}},
        {"date_add", 2, "time, interval", "The same as `time + interval`.",
         macro({kTemporal, kAnything}, "a + b"), kKeepsMonths},
        {"time_bucket,date_bin",
         {2, 3},
         "width, time[, origin or offset]",
         "The start of the span of that width which holds the time.",
         taking({kAnything, kInstant, kTemporal}, expand_time_bucket),
         kKeepsMonths},
    });

}  // namespace

DataType full_interval_type() {
  static const DataType kType = Struct(
      {{"interval months", Int64}, {"interval days", Int64}, {"interval nanoseconds", Int128}});
  return kType;
}

bool has_interval_parts(const DataType& type) {
  const auto is_part = [](const Field& field) {
    return std::ranges::count(full_interval_type().fields(), field) > 0;
  };
  return !fields_if_any(type).empty() && std::ranges::all_of(type.fields(), is_part);
}

ExprPtr IntervalParts::as_struct() const {
  std::vector<ExprPtr> values;
  std::vector<std::string> names;
  for (size_t i = 0; i < kParts.size(); ++i) {
    if (!(this->*kParts.at(i))) continue;
    const Field field = full_interval_type().fields()[i];
    values.push_back(cast(this->*kParts.at(i), field.type));
    names.push_back(field.name);
  }
  return make_expr("struct", values, {{"names", names}});
}

ExprPtr IntervalParts::rough_nanoseconds() const {
  const auto times = [](const ExprPtr& count, int64_t length) {
    return count ? op("mul", {cast(count, Int128), wide_number(length)}) : nullptr;
  };
  return sum_of_parts(sum_of_parts(times(months, kDaysPerMonth * kNanosecondsPerDay),
                                   times(days, kNanosecondsPerDay)),
                      nanoseconds);
}

IntervalParts IntervalParts::filled() const {
  // It is null where the interval is.
  const ExprPtr zero = op("mul", {cast(months ? months : days ? days : nanoseconds, Int128), 0});
  return {months ? months : cast(zero, Int64), days ? days : cast(zero, Int64),
          nanoseconds ? nanoseconds : zero};
}

IntervalParts interval_argument(const SqlCall& call, size_t index) {
  const DataType& type = call.type(index);
  const std::optional<Scalar>& known = call.constant(index);
  if (has_interval_parts(type)) return unpacked(call[index], type, known);
  if (type == String) return parsed_interval(call[index], known);
  if (type.is_null()) return {.days = cast(call[index], Int64)};
  if (type.id() != TypeId::Duration) call.refuse();
  if (known && !known->is_null() && known->as_int() % ticks_per_day(type) == 0)
    return {.days = literal(known->as_int() / ticks_per_day(type))};
  return {.nanoseconds =
              op("mul", {cast(cast(call[index], Int64), Int128), nanoseconds_per_tick(type)})};
}

IntervalParts displayed_interval(const SqlCall& call, size_t index) {
  IntervalParts parts = interval_argument(call, index).filled();
  if (has_interval_parts(call.type(index))) return parts;
  const ExprPtr total = parts.rough_nanoseconds();
  return {parts.months, cast(op("truncdiv", {total, wide_number(kNanosecondsPerDay)}), Int64),
          op("remainder", {total, wide_number(kNanosecondsPerDay)})};
}

ExprPtr without_months(const SqlCall& call, size_t index) {
  if (!has_interval_parts(call.type(index))) return call[index];
  const IntervalParts parts = interval_argument(call, index);
  const bool is_known = call.constant(index).has_value();
  const char* refusal =
      "an interval with months or years has no fixed length: add it to a date, compare it, "
      "take a part of it or cast it to text";
  if (parts.months && is_known) fail<SQLSyntaxError>("{}", refusal);
  ExprPtr total = parts.rough_nanoseconds();
  if (parts.months)
    total = formula("CASE WHEN a <> 0 THEN error(b) ELSE c END", {parts.months, refusal, total});
  // Nanoseconds reach only 292 years.
  const ExprPtr fine = duration_of(total, TimeUnit::Nanoseconds);
  return !is_known || folded(fine) ? fine : duration_of(total, TimeUnit::Microseconds);
}

ExprPtr expand_temporal_arithmetic(const SqlCall& call) {
  const DataType& left = call.type(0);
  if (call.size() == 1) {
    if (!is_interval(left)) call.refuse();
    return has_interval_parts(left) ? negated(interval_argument(call, 0)).as_struct()
                                    : op("neg", {call[0]});
  }
  const DataType& right = call.type(1);
  if (left.is_null() || right.is_null()) return literal({});
  if (call.name() == "+" || call.name() == "-") return expand_temporal_sum(call);
  const bool divides = call.name() == "/";
  const char* function = divides ? "truediv" : "mul";
  if (divides && is_interval(left) && is_interval(right))
    return op(function, {without_months(call, 0), without_months(call, 1)});
  const size_t at = is_interval(left) || divides ? 0 : 1;
  const DataType& factor = call.type(1 - at);
  if (!is_interval(call.type(at)) || !factor.is_numeric()) call.refuse();
  const ExprPtr by = divides ? formula("nullif(a, 0)", {call[1]}) : call[1 - at];
  if (!has_interval_parts(call.type(at)))
    return op(function, {call[at], factor.is_decimal() ? cast(by, Float64) : by});
  return scaled(interval_argument(call, at), function, by, factor.is_integer() && !divides)
      .as_struct();
}

ExprPtr expand_temporal_range(const SqlCall& call) {
  if (call.size() != 3) call.refuse();
  return taking({kTimestamp, kTimestamp, kAnything}, [](const SqlCall& range) {
    const std::optional<DataType> type = supertype(range.type(0), range.type(1));
    if (!type) range.refuse();
    const IntervalParts step = interval_argument(range, 2).filled();
    return op(
        "sql_time_ranges",
        {cast(range[0], *type), cast(range[1], *type), step.months, step.days, step.nanoseconds},
        {{"has_end", range.name() != "range"}});
  })(call);
}

}  // namespace frazil::sql_frontend

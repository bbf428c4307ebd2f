// Expr's methods for dates and times.
#include "frazil/api/expr_namespaces.h"

namespace frazil {

Expr DateTimeExpr::millennium() const { return self().call("dt.millennium"); }
Expr DateTimeExpr::century() const { return self().call("dt.century"); }
Expr DateTimeExpr::iso_year() const { return self().call("dt.iso_year"); }
Expr DateTimeExpr::is_leap_year() const { return self().call("dt.is_leap_year"); }
Expr DateTimeExpr::days_in_month() const { return self().call("dt.days_in_month"); }
Expr DateTimeExpr::week() const { return self().call("dt.week"); }
Expr DateTimeExpr::total_days(bool fractional) const {
  return self().call("dt.total_days", {}, {{"fractional", fractional}});
}
Expr DateTimeExpr::total_hours(bool fractional) const {
  return self().call("dt.total_hours", {}, {{"fractional", fractional}});
}
Expr DateTimeExpr::total_minutes(bool fractional) const {
  return self().call("dt.total_minutes", {}, {{"fractional", fractional}});
}
Expr DateTimeExpr::total_seconds(bool fractional) const {
  return self().call("dt.total_seconds", {}, {{"fractional", fractional}});
}
Expr DateTimeExpr::total_milliseconds(bool fractional) const {
  return self().call("dt.total_milliseconds", {}, {{"fractional", fractional}});
}
Expr DateTimeExpr::total_microseconds(bool fractional) const {
  return self().call("dt.total_microseconds", {}, {{"fractional", fractional}});
}
Expr DateTimeExpr::total_nanoseconds(bool fractional) const {
  return self().call("dt.total_nanoseconds", {}, {{"fractional", fractional}});
}
Expr DateTimeExpr::epoch(const std::string& time_unit) const {
  return self().call("dt.epoch", {}, {{"time_unit", time_unit}});
}
Expr DateTimeExpr::timestamp(TimeUnit time_unit) const {
  return self().call("dt.epoch", {}, {{"time_unit", name_of(time_unit)}});
}
Expr DateTimeExpr::cast_time_unit(TimeUnit time_unit) const {
  return self().call("dt.cast_time_unit", {}, {{"time_unit", name_of(time_unit)}});
}
Expr DateTimeExpr::to_string(const std::optional<std::string>& format) const {
  return self().call("dt.to_string", {}, {{"format", format}});
}
Expr DateTimeExpr::strftime(const std::string& format) const {
  return self().call("dt.to_string", {}, {{"format", format}});
}
Expr DateTimeExpr::offset_by(const Expr& by) const { return self().call("dt.offset_by", {by}); }
Expr DateTimeExpr::truncate(const Expr& every) const { return self().call("dt.truncate", {every}); }
Expr DateTimeExpr::round(const Expr& every) const { return self().call("dt.round", {every}); }
Expr DateTimeExpr::month_start() const { return self().call("dt.month_start"); }
Expr DateTimeExpr::month_end() const { return self().call("dt.month_end"); }
Expr DateTimeExpr::combine(const IntoExpr& time, TimeUnit time_unit) const {
  return self().call("dt.combine", {time}, {{"time_unit", name_of(time_unit)}});
}
Expr DateTimeExpr::replace(const ReplacePartsOptions& options) const {
  return self().call("dt.replace",
                     {options.year, options.month, options.day, options.hour, options.minute,
                      options.second, options.microsecond, options.ambiguous});
}
Expr DateTimeExpr::convert_time_zone(const std::string& time_zone) const {
  return self().call("dt.convert_time_zone", {}, {{"time_zone", time_zone}});
}
Expr DateTimeExpr::replace_time_zone(const std::optional<std::string>& time_zone,
                                     const ReplaceTimeZoneOptions& options) const {
  return self().call("dt.replace_time_zone", {options.ambiguous},
                     {{"time_zone", time_zone}, {"non_existent", options.non_existent}});
}
Expr DateTimeExpr::base_utc_offset() const { return self().call("dt.base_utc_offset"); }
Expr DateTimeExpr::dst_offset() const { return self().call("dt.dst_offset"); }
Expr DateTimeExpr::is_business_day(const BusinessDayOptions& options) const {
  return self().call("dt.is_business_day", {options.holidays}, {{"week_mask", options.week_mask}});
}
Expr DateTimeExpr::add_business_days(const IntoExpr& n,
                                     const AddBusinessDaysOptions& options) const {
  return self().call("dt.add_business_days", {options.holidays, n},
                     {{"week_mask", options.week_mask}, {"roll", options.roll}});
}

}  // namespace frazil

#include "frazil/io/text/temporal_text.h"

#include "frazil/base/numbers.h"

namespace frazil {

std::optional<int64_t> temporal_value(const TemporalText& text, const DataType& type,
                                      DateOrder order) {
  if (text.has_date == (type.id() == TypeId::Time)) return std::nullopt;
  if (type.id() == TypeId::Time) return text.nanoseconds;
  if (!text.fits(order)) return std::nullopt;
  const int64_t days = text.days(order);
  if (type.id() == TypeId::Date) return text.has_time ? std::nullopt : std::optional(days);
  const int64_t per_second = units_per_second(type.time_unit());
  const int128_t ticks = int128_t{days * kSecondsPerDay - text.offset} * per_second +
                         text.nanoseconds / (kNanosecondsPerSecond / per_second);
  if (ticks < INT64_MIN || ticks > INT64_MAX) return std::nullopt;
  return static_cast<int64_t>(ticks);
}

bool is_finer_than(const TemporalText& text, const DataType& type) {
  return type.id() == TypeId::Datetime &&
         text.nanoseconds % (kNanosecondsPerSecond / units_per_second(type.time_unit())) != 0;
}

std::string date_order_cure(std::string_view text) {
  const std::optional<TemporalText> parsed = parse_temporal(text);
  if (!parsed || !parsed->is_ambiguous()) return {};
  return "it could be day-first or month-first, and the other dates do not tell; read the column "
         "as String, and give str.to_date or str.to_datetime a format";
}

}  // namespace frazil

// dt.to_string.
#include "frazil/column/value_text.h"
#include "frazil/function/scalar/text_kernel.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/scalar/zone_clock.h"
#include "frazil/time/time_format.h"

namespace frazil {
namespace {

void append_iso_duration(std::string& out, int64_t ticks, TimeUnit unit) {
  const auto per_second = static_cast<uint64_t>(units_per_second(unit));
  const uint64_t magnitude = ticks < 0 ? -static_cast<uint64_t>(ticks) : ticks;
  const uint64_t seconds = magnitude / per_second;
  const auto part = [&](uint64_t count, char letter) {
    if (count > 0) out += fmt::format("{}{}", count, letter);
  };
  out += ticks < 0 ? "-P" : "P";
  part(seconds / kSecondsPerDay, 'D');
  if (magnitude % (per_second * kSecondsPerDay) == 0 && ticks != 0) return;
  out += 'T';
  part(seconds / 3'600 % 24, 'H');
  part(seconds / 60 % 60, 'M');
  if (magnitude % (per_second * 60) == 0 && ticks != 0) return;
  out += fmt::format("{}.{:0{}}", seconds % 60, magnitude % per_second, fraction_digits(unit));
  out.resize(out.find_last_not_of('0') + 1);
  if (out.ends_with('.')) out.pop_back();
  out += 'S';
}

Binding bind_duration_to_string(const std::string& format) {
  if (format != "iso" && format != "iso:strict" && format != "polars") {
    fail<InvalidOperationError>("the format of a Duration is 'iso' or 'polars', not '{}'", format);
  }
  return {String,
          [append = format == "polars" ? append_duration : append_iso_duration](Columns in) {
            return write_strings(in, String, [&](size_t row, std::string& out) {
              append(out, in[0].values<int64_t>()[row], in[0].type().time_unit());
              return true;
            });
          }};
}

std::string iso_format(const DataType& type, char separator) {
  if (type == Date) return "%F";
  if (type == Time) return "%T%.f";
  return fmt::format("%F{}%T%.{}f{}", separator, fraction_digits(type.time_unit()),
                     type.time_zone().empty() ? "" : "%:z");
}

Binding bind_to_string(const Call& call) {
  const DataType& type = call.type();
  if (!type.is_temporal()) call.refuse();
  auto text = call.options.get<std::string>("format");
  if (type.id() == TypeId::Duration) return bind_duration_to_string(text);
  if (text == "polars") fail<InvalidOperationError>("the format 'polars' is for durations only");
  if (text == "iso" || text == "iso:strict") text = iso_format(type, text == "iso" ? ' ' : 'T');
  const TimeFormat format(text);
  if ((type == Date && format.has_time()) || (type == Time && format.has_date()) ||
      (type.time_zone().empty() && format.has_zone())) {
    fail<ComputeError>("cannot format {} with format '{}'", type.to_string(), text);
  }
  return {String, [format, type](Columns in) {
            const int64_t per_day = ticks_per_day(type);
            const bool has_zone = !type.time_zone().empty();
            const bool names_zone = format.has("Z");
            ZoneClock clock(type);
            std::string zone_name;
            return write_strings(in, String, [&](size_t row, std::string& out) {
              int64_t ticks =
                  type == Date ? in[0].values<int32_t>()[row] : in[0].values<int64_t>()[row];
              Moment moment;
              if (names_zone) {
                moment.zone_name = zone_name =
                    clock.zone().abbreviation_at(floor_divide(ticks, clock.per_second()));
              }
              if (has_zone) {
                moment.offset = clock.offset_at(ticks);
                ticks = clock.to_local(ticks);
              }
              moment.days = floor_divide(ticks, per_day);
              moment.nanoseconds = floor_modulo(ticks, per_day) * (kNanosecondsPerDay / per_day);
              format.write(moment, out);
              return true;
            });
          }};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("dt.to_string", 1, bind_to_string,
               {.options = {{"format", "iso"}}, .properties = kPropagatesNulls});
});

}  // namespace
}  // namespace frazil

// Summary statistics of each column.

#include "frazil/api/column_names.h"
#include "frazil/api/data_frame.h"
#include "frazil/api/functions.h"
#include "frazil/base/check.h"
#include "frazil/column/extension.h"
#include "frazil/column/format_value.h"
#include "frazil/display/print_options.h"

namespace frazil {
namespace {

// In the order of `statistic_names`; a null where the type has no such statistic.
std::vector<Expr> statistics_of(const Field& field, const DescribeOptions& options) {
  const DataType& type = field.type;
  const Expr values = exact(field.name);
  const bool is_measure = type.is_numeric() || type.is_temporal();
  const bool has_order = is_measure || type == Boolean || type == String || type == Binary;
  const auto when_defined = [](bool is_defined, const Expr& statistic) {
    return is_defined ? statistic : lit(std::nullopt);
  };
  std::vector<Expr> statistics{values.count(), values.null_count(),
                               when_defined(is_measure || type == Boolean, values.mean()),
                               when_defined(type.is_numeric(), values.std()),
                               when_defined(has_order, values.min())};
  for (const double percentile : options.percentiles) {
    const Expr quantile =
        values.call("quantile", {percentile}, {{"interpolation", options.interpolation}});
    statistics.push_back(when_defined(is_measure, type == Date ? quantile.cast(Date) : quantile));
  }
  statistics.push_back(when_defined(has_order, values.max()));
  return statistics;
}

std::vector<std::string> statistic_names(const DescribeOptions& options) {
  std::vector<std::string> names{"count", "null_count", "mean", "std", "min"};
  for (const double percentile : options.percentiles) {
    if (!(percentile >= 0 && percentile <= 1)) {
      fail<ComputeError>("percentiles must be from 0 to 1, not {}", percentile);
    }
    names.push_back(fmt::format("{:g}%", percentile * 100));
  }
  names.emplace_back("max");
  return names;
}

// As Python writes a time or a timedelta.
std::string clock_text(int64_t microseconds, int hour_digits) {
  const int64_t seconds = microseconds / 1'000'000;
  const int64_t fraction = microseconds % 1'000'000;
  return fmt::format("{:0{}}:{:02}:{:02}{}", seconds / 3600, hour_digits, seconds / 60 % 60,
                     seconds % 60, fraction == 0 ? "" : fmt::format(".{:06}", fraction));
}

std::string statistic_text(const Series& statistic) {
  constexpr int64_t kDay = 86'400'000'000;
  switch (statistic.dtype().id()) {
    case TypeId::String: return statistic[0].as_string();
    case TypeId::UInt32: return format_value(statistic[0].column(), 0, print_options().values);
    case TypeId::Binary: {
      const std::string text = format_value(statistic[0].column(), 0);
      return "b'" + text.substr(2, text.size() - 3) + "'";
    }
    case TypeId::Time: return clock_text(statistic[0].as_int() / 1000, 2);
    case TypeId::Duration: {
      const int64_t span = statistic.cast(Duration())[0].as_int();
      const int64_t days = span / kDay - (span % kDay < 0 ? 1 : 0);
      const std::string clock = clock_text((span % kDay + kDay) % kDay, 1);
      return days == 0 ? clock
                       : fmt::format("{} day{}, {}", days, std::abs(days) == 1 ? "" : "s", clock);
    }
    case TypeId::Datetime: {
      const DataType in_microseconds =
          Datetime(TimeUnit::Microseconds, statistic.dtype().time_zone());
      std::string text = statistic.cast(in_microseconds).cast(String)[0].as_string();
      constexpr std::string_view kNoFraction = ".000000";
      if (const size_t at = text.find(kNoFraction); at != text.npos)
        text.erase(at, kNoFraction.size());
      return text;
    }
    default: return format_value(statistic[0].column(), 0);
  }
}

}  // namespace

DataFrame LazyFrame::describe(DescribeOptions options) const {
  std::ranges::sort(options.percentiles);
  const std::vector<std::string> names = statistic_names(options);
  const Schema schema = collect_schema();
  if (schema.empty()) fail<InvalidOperationError>("cannot describe a frame without columns");
  std::vector<Expr> wanted;
  for (const Field& field : schema) {
    for (const Expr& statistic : statistics_of(field, options)) {
      wanted.push_back(statistic.alias(std::to_string(wanted.size())));
    }
  }
  const DataFrame found = select(wanted).collect();

  std::vector<Series> columns{Series("statistic", names)};
  int64_t next = 0;
  for (const auto& [name, type] : schema) {
    const bool as_numbers = type.is_numeric() || (type.is_nested() && !is_extension(type)) ||
                            type.is_null() || type == Boolean;
    ColumnBuilder cells(as_numbers ? Float64 : String);
    while (cells.size() < names.size()) {
      const Series statistic = found.to_series(next++);
      if (statistic.null_count() > 0) {
        cells.append_nulls();
      } else if (as_numbers) {
        cells.append_column(statistic.cast(Float64).values().contiguous());
      } else {
        cells.append_string(statistic_text(statistic));
      }
    }
    columns.emplace_back(name, cells.finish());
  }
  return DataFrame(columns);
}

}  // namespace frazil

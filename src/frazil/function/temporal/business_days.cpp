// Working days: dt.is_business_day, dt.add_business_days, business_day_count.
#include "frazil/function/nested/lists.h"
#include "frazil/function/temporal/instants.h"
#include "frazil/function/temporal/interval.h"

namespace frazil {
namespace {

// Numbers the working days, so that counting and stepping are subtraction and addition.
class WorkingDays {
 public:
  WorkingDays(const std::vector<bool>& week, const Column& holidays) {
    for (int64_t day = 0; day < 7; ++day) {
      weekdays_[before_[day]] = day;
      before_[day + 1] = before_[day] + (week[day] ? 1 : 0);
    }
    for (size_t i = 0; i < holidays.size(); ++i) {
      const int32_t day = holidays.values<int32_t>()[i];
      if (week[iso_weekday(day) - 1]) holidays_.push_back(day);
    }
    std::ranges::sort(holidays_);
    holidays_.erase(std::unique(holidays_.begin(), holidays_.end()), holidays_.end());
    for (const int64_t day : holidays_) holiday_numbers_.push_back(number_of(day));
  }

  // The number of `day`, or of the next working day.
  int64_t number_of(int64_t day) const {
    return floor_divide(day + 3, 7) * before_[7] + before_[iso_weekday(day) - 1] -
           (std::ranges::lower_bound(holidays_, day) - holidays_.begin());
  }
  bool is_working(int64_t day) const { return number_of(day + 1) > number_of(day); }

  // The working day with that number.
  int64_t day_of(int64_t number) const {
    // The holidays before it are those with no more working days before them than it has.
    const int64_t place =
        number + (std::ranges::upper_bound(holiday_numbers_, number) - holiday_numbers_.begin());
    const int64_t week = floor_divide(place, before_[7]);
    return week * 7 - 3 + weekdays_[place - week * before_[7]];
  }

 private:
  std::array<int64_t, 8> before_ = {};    // The working days of a week before each weekday.
  std::array<int64_t, 7> weekdays_ = {};  // The weekday of each of those, from 0 for Monday.
  std::vector<int64_t> holidays_;
  std::vector<int64_t> holiday_numbers_;
};

// Argument 1 is a list of holidays; `third` is the type of the one after it, if there is one.
Binding with_working_days(const Call& call, const DataType& type, std::optional<DataType> third,
                          std::function<Column(Columns, const WorkingDays&)> kernel) {
  if (!is_instant(call.type()) || !is_list_like(call.type(1))) call.refuse();
  if (const DataType& day = call.type(1).inner(); !is_instant(day) && !day.is_null())
    fail<ComputeError>("holidays must be dates, not {}", day.to_string());
  std::vector<bool> week = call.options.list<bool>("week_mask");

  if (week.size() != 7) fail<ArgumentError>("`week_mask` must have 7 values, not {}", week.size());
  if (std::ranges::count(week, true) == 0) {
    fail<ComputeError>("`week_mask` must have at least one business day");
  }
  const auto prepare = [=](Columns lists) -> Elementwise {
    if (!lists[0].is_valid(0))
      return [type](Columns columns) { return Column::nulls(type, columns[0].size()); };
    if (lists[0].elements_at(0).null_count() > 0)
      fail<ComputeError>("a list of holidays must not hold a null");
    return [kernel, days = WorkingDays(week, lists[0].elements_at(0))](Columns columns) {
      return kernel(columns, days);
    };
  };
  std::vector<DataType> casts = {call.type(), List(Date)};
  if (third) casts.push_back(*third);
  const auto& holidays = call.arguments[1].literal;
  const bool may_hold_null =
      !holidays || (!holidays->is_null() && holidays->column().elements_at(0).null_count() > 0);
  return {type, with_prepared_lists(type, 1, prepare), casts, may_hold_null};
}

Column is_business_day(Columns columns, const WorkingDays& working) {
  const Column days = local_days(columns[0]);
  const Bitmap bits = Bitmap::from_test(
      days.size(), [&](size_t row) { return working.is_working(days.values<int64_t>()[row]); });
  return Column::of_bits(days.size(), bits, days.validity());
}

Column count_business_days(Columns columns, const WorkingDays& working) {
  const Rows<int32_t> starts(columns[0]);
  const Rows<int32_t> ends(columns[2]);
  return map_or_null<int32_t>({{columns[0], columns[2]}}, Int32, [&](size_t row, int32_t& out) {
    // The start counts and the end does not, in either direction.
    const int64_t shift = ends[row] < starts[row] ? 1 : 0;
    return !__builtin_sub_overflow(working.number_of(ends[row] + shift),
                                   working.number_of(starts[row] + shift), &out);
  });
}

Binding bind_add_business_days(const Call& call) {
  if (!call.type(2).is_integer() && !call.type(2).is_null()) call.refuse();
  const size_t roll = call.options.choice("roll");
  const auto kernel = [roll](Columns columns, const WorkingDays& working) {
    Calendar calendar(columns[0].type());
    const Rows<int32_t> steps(columns[2]);
    return map_ticks({{columns[0], columns[2]}}, columns[0].type(), [&](size_t row, int64_t ticks) {
      const int64_t day = floor_divide(calendar.to_local(ticks), calendar.ticks_per_day());
      const bool is_working = working.is_working(day);
      if (!is_working && roll == 0) {
        const CivilDate date = civil_from_days(day);
        fail<ComputeError>("date {}-{:02}-{:02} is not a business date: set `roll`", date.year,
                           date.month, date.day);
      }
      const int64_t number =
          working.number_of(day) + steps[row] - (!is_working && roll == 2 ? 1 : 0);
      return calendar.add(ticks, {.days = working.day_of(number) - day});
    });
  };
  Binding binding = with_working_days(call, call.type(), Int32, kernel);
  binding.fallible = true;
  return binding;
}

const FunctionFamily kFamily([](Registry& registry) {
  const OptionSpec week_mask = {"week_mask", OptionKind::Flags,
                                Option::List{true, true, true, true, true, false, false}};
  registry.add("dt.is_business_day", 2,
               [](const Call& call) {
                 return with_working_days(call, Boolean, std::nullopt, is_business_day);
               },
               {.options = {week_mask}, .properties = kPropagatesNulls});
  registry.add("dt.add_business_days", 3, bind_add_business_days,
               {.options = {week_mask, one_of("roll", {"raise", "forward", "backward"})},
                .properties = kPropagatesNulls});
  registry.add("business_day_count", 3,
               [](const Call& call) {
                 if (call.type(0) != Date || call.type(2) != Date) refuse_with<SchemaError>(call);
                 return with_working_days(call, Int32, Date, count_business_days);
               },
               {.options = {week_mask}, .properties = kPropagatesNulls});
});

}  // namespace
}  // namespace frazil

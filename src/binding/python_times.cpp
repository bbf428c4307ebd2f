#include "binding/python_times.h"

namespace frazil::binding {
namespace {

// In the order of TimeClass, which has the datetime before the date, its base class.
std::array<Imported, 4> time_classes = {Imported("datetime", "datetime"),
                                        Imported("datetime", "date"), Imported("datetime", "time"),
                                        Imported("datetime", "timedelta")};
Imported timezone_class("datetime", "timezone");

nb::handle class_for(TimeClass wanted) { return *time_classes[static_cast<size_t>(wanted)]; }

// Found on first use, and never released.
class TimeField {
 public:
  constexpr TimeField(TimeClass owner, const char* name) : owner_(owner), name_(name) {}

  nb::object object_in(PyObject* value) {
    if (get_ == nullptr) {
      descriptor_ = nb::object(class_for(owner_).attr(name_)).release().ptr();
      get_ = reinterpret_cast<descrgetfunc>(PyType_GetSlot(Py_TYPE(descriptor_), Py_tp_descr_get));
    }
    return checked(get_(descriptor_, value, nullptr));
  }
  int32_t in(PyObject* value) {
    return static_cast<int32_t>(PyLong_AsLong(object_in(value).ptr()));
  }

 private:
  TimeClass owner_;
  const char* name_;
  PyObject* descriptor_ = nullptr;
  descrgetfunc get_ = nullptr;
};

struct ClockFields {
  constexpr explicit ClockFields(TimeClass owner)
      : hour(owner, "hour"),
        minute(owner, "minute"),
        second(owner, "second"),
        microsecond(owner, "microsecond") {}

  int64_t microseconds_in(PyObject* value) {
    const int64_t seconds = hour.in(value) * 3600 + minute.in(value) * 60 + second.in(value);
    return seconds * kMicrosecondsPerSecond + microsecond.in(value);
  }

  TimeField hour;
  TimeField minute;
  TimeField second;
  TimeField microsecond;
};

}  // namespace

std::optional<TimeClass> time_class_of(PyObject* value) {
  for (size_t i = 0; i < time_classes.size(); ++i) {
    if (PyObject_TypeCheck(value, reinterpret_cast<PyTypeObject*>((*time_classes[i]).ptr())))
      return static_cast<TimeClass>(i);
  }
  return std::nullopt;
}

bool is_exactly(TimeClass wanted, PyObject* value) {
  return nb::handle(value).type().is(class_for(wanted));
}

int64_t days_of(PyObject* date) {
  static constinit TimeField year(TimeClass::Date, "year");
  static constinit TimeField month(TimeClass::Date, "month");
  static constinit TimeField day(TimeClass::Date, "day");
  return days_from_civil({year.in(date), month.in(date), day.in(date)});
}

int64_t microseconds_of_datetime(PyObject* datetime) {
  static constinit ClockFields clock(TimeClass::Datetime);
  return clock.microseconds_in(datetime);
}

int64_t microseconds_of_time(PyObject* time) {
  static constinit ClockFields clock(TimeClass::Time);
  return clock.microseconds_in(time);
}

int128_t microseconds_of_timedelta(PyObject* timedelta) {
  static constinit TimeField days(TimeClass::Timedelta, "days");
  static constinit TimeField seconds(TimeClass::Timedelta, "seconds");
  static constinit TimeField microseconds(TimeClass::Timedelta, "microseconds");
  const int128_t whole = days.in(timedelta) * kSecondsPerDay + seconds.in(timedelta);
  return whole * kMicrosecondsPerSecond + microseconds.in(timedelta);
}

nb::object tzinfo_of(PyObject* datetime) {
  static constinit TimeField tzinfo(TimeClass::Datetime, "tzinfo");
  return tzinfo.object_in(datetime);
}

nb::object make_date(CivilDate date) {
  return class_for(TimeClass::Date)(date.year, date.month, date.day);
}

nb::object make_time(int second, int microsecond) {
  return class_for(TimeClass::Time)(second / 3600, second / 60 % 60, second % 60, microsecond);
}

nb::object make_datetime(CivilDate date, int second, int microsecond, nb::handle zone) {
  return class_for(TimeClass::Datetime)(date.year, date.month, date.day, second / 3600,
                                        second / 60 % 60, second % 60, microsecond, zone);
}

nb::object make_timedelta(int64_t days, int seconds, int microseconds) {
  return class_for(TimeClass::Timedelta)(days, seconds, microseconds);
}

nb::object make_fixed_zone(int offset_seconds) {
  return (*timezone_class)(make_timedelta(0, offset_seconds, 0));
}

}  // namespace frazil::binding

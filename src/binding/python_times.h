// Reads and makes the values of Python's `datetime` module. All of it needs the GIL.
//
// That module's C interface is not in the stable ABI. So fields are read through the descriptors of
// its classes, which is nearly as quick, and which a subclass cannot override.
#pragma once

#include "binding/module.h"
#include "frazil/base/numbers.h"
#include "frazil/time/calendar.h"

namespace frazil::binding {

inline constexpr int64_t kMicrosecondsPerSecond = 1'000'000;

enum class TimeClass : uint8_t { Datetime, Date, Time, Timedelta };

// Subclasses count too.
std::optional<TimeClass> time_class_of(PyObject* value);
bool is_exactly(TimeClass wanted, PyObject* value);

// Since 1970, of a date or a datetime.
int64_t days_of(PyObject* date);
// Since midnight.
int64_t microseconds_of_datetime(PyObject* datetime);
int64_t microseconds_of_time(PyObject* time);
int128_t microseconds_of_timedelta(PyObject* timedelta);
nb::object tzinfo_of(PyObject* datetime);

// These throw Python's error for a value out of its range.
nb::object make_date(CivilDate date);
nb::object make_time(int second, int microsecond);
nb::object make_datetime(CivilDate date, int second, int microsecond, nb::handle zone);
nb::object make_timedelta(int64_t days, int seconds, int microseconds);
nb::object make_fixed_zone(int offset_seconds);

}  // namespace frazil::binding

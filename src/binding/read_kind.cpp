#include "binding/read_kind.h"

#include <charconv>

#include "binding/python_times.h"
#include "frazil/column/dispatch.h"
#include "frazil/time/calendar.h"
#include "frazil/time/time_zone.h"

namespace frazil::binding {
namespace {

// `read` gives none for a value that does not fit.
template <typename T, typename Read>
Column read_each(const PythonValues& values, Kind kind, const DataType& type, bool strict,
                 const Read& read) {
  Vector<T> out(values.size());
  Vector<uint8_t> fits;
  for (size_t i = 0; i < values.size(); ++i) {
    const std::optional<T> value = values.kind(i) == kind ? read(values[i]) : std::optional(T{});
    out[i] = value.value_or(T{});
    if (value) continue;
    if (strict) refuse_value(values[i], type);
    fits.resize(values.size(), 1);
    fits[i] = 0;
  }
  const Column column = Column::of_values(type, out.release(), values.validity(bit_of(kind)));
  if (fits.empty()) return column;
  return column.keep_valid(Bitmap::from_test(values.size(), [&](size_t i) { return fits[i]; }));
}

template <typename T, typename From>
std::optional<T> narrow(From value) {
  T result{};
  return __builtin_add_overflow(value, 0, &result) ? std::nullopt : std::optional(result);
}

template <typename T>
[[gnu::noinline]] std::optional<T> read_wide_integer(PyObject* value) {
  const nb::object high = nb::handle(value) >> nb::int_(64);
  const uint128_t bits = uint128_t{PyLong_AsUnsignedLongLongMask(high.ptr())} << 64 |
                         PyLong_AsUnsignedLongLongMask(value);
  const nb::object above = high >> nb::int_(63);
  if (above.equal(nb::int_(0)) || above.equal(nb::int_(1))) return narrow<T>(bits);
  return above.equal(nb::int_(-1)) ? narrow<T>(static_cast<int128_t>(bits)) : std::nullopt;
}

template <typename T>
std::optional<T> read_integer(PyObject* value) {
  int overflow = 0;
  const int64_t small = PyLong_AsLongLongAndOverflow(value, &overflow);
  return overflow == 0 ? narrow<T>(small) : read_wide_integer<T>(value);
}

Column read_integers_as(const PythonValues& values, const DataType& type, bool strict) {
  return dispatch_integer(type.storage(), [&]<typename T>(T) {
    return read_each<T>(values, Kind::Int, type, strict,
                        [](PyObject* value) { return read_integer<T>(value); });
  });
}

Column read_integers(const PythonValues& values, const DataType& wanted, bool strict) {
  if (wanted.is_integer()) return read_integers_as(values, wanted, strict);
  if (wanted.is_float()) {
    return read_each<double>(values, Kind::Int, Float64, strict, [](PyObject* value) {
      const double number = PyLong_AsDouble(value);
      if (number != -1 || PyErr_Occurred() == nullptr) return std::optional(number);
      PyErr_Clear();
      return std::optional<double>();
    });
  }
  const Bitmap present = values.validity(bit_of(Kind::Int));
  const size_t count = present ? present.count_set(values.size()) : values.size();
  for (const DataType& type : {Int64, UInt64, Int128, UInt128}) {
    Column column = read_integers_as(values, type, false);
    if (column.size() - column.null_count() == count) return column;
  }
  if (!strict) return read_integers_as(values, Int128, false);
  raise_python(PyExc_OverflowError, "the int values do not fit in any integer type");
}

// A decimal.Decimal's text, as `digits` times 10^exponent.
struct DecimalParts {
  bool finite = true;
  bool negative = false;
  std::string digits;
  int64_t exponent = 0;

  explicit DecimalParts(PyObject* value) {
    const nb::str text(nb::handle{value});
    const std::string_view rest = text.c_str();
    bool after_point = false;
    for (size_t i = 0; i < rest.size() && finite; ++i) {
      if (rest[i] == 'E' || rest[i] == 'e') {
        int64_t written = 0;
        std::from_chars(&rest[i + (rest[i + 1] == '+' ? 2 : 1)], rest.end(), written);
        exponent += written;
        break;
      }
      if (rest[i] >= '0' && rest[i] <= '9') {
        if (rest[i] != '0' || !digits.empty()) digits += rest[i];
        if (after_point) --exponent;
      } else {
        negative = negative || rest[i] == '-';
        after_point = rest[i] == '.';
        finite = rest[i] == '-' || rest[i] == '.';
      }
    }
  }

  // How many digits after the point it takes, without trailing zeros.
  int64_t decimals() const {
    const size_t last = digits.find_last_not_of('0');
    if (last == std::string::npos) return 0;
    return -exponent - static_cast<int64_t>(digits.size() - 1 - last);
  }

  // Rounds half to even.
  std::optional<int128_t> scaled(const DataType& type) const {
    const auto size = static_cast<int64_t>(digits.size());
    const int64_t kept = size + exponent + type.scale();
    if (!finite || (size > 0 && kept > type.precision())) return std::nullopt;
    if (size == 0 || kept < 0) return 0;
    int128_t value = 0;
    for (int64_t i = 0; i < kept; ++i) value = value * 10 + (i < size ? digits[i] - '0' : 0);
    if (kept < size && digits[kept] >= '5') {
      const bool is_tie =
          digits[kept] == '5' && digits.find_first_not_of('0', kept + 1) == std::string::npos;
      if (!is_tie || value % 2 == 1) ++value;
    }
    int128_t limit = 1;
    for (int i = 0; i < type.precision(); ++i) limit *= 10;
    if (value >= limit) return std::nullopt;
    return negative ? -value : value;
  }
};

Column read_decimals(const PythonValues& values, DataType type, bool strict) {
  if (type.is_float()) {
    return read_each<double>(values, Kind::Decimal, Float64, strict, [](PyObject* value) {
      return std::optional(PyFloat_AsDouble(checked(PyNumber_Float(value)).ptr()));
    });
  }
  if (!type.is_decimal() || type.precision() == 0) {
    int64_t scale = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      if (values.kind(i) != Kind::Decimal) continue;
      const DecimalParts parts(values[i]);
      scale = std::max(scale, -parts.exponent);
      if (strict && parts.decimals() > kMaxDecimalPrecision) {
        refuse_value(values[i], Decimal(kMaxDecimalPrecision, kMaxDecimalPrecision));
      }
    }
    type = Decimal(kMaxDecimalPrecision,
                   static_cast<int>(std::min<int64_t>(scale, kMaxDecimalPrecision)));
  }
  return read_each<int128_t>(values, Kind::Decimal, type, strict,
                             [&](PyObject* value) { return DecimalParts(value).scaled(type); });
}

Column read_strings(const PythonValues& values, Kind kind) {
  HeapWriter heaps;
  Vector<View> views(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    Py_ssize_t size = 0;
    const char* text = "";
    if (values.kind(i) == kind && kind == Kind::String) {
      text = PyUnicode_AsUTF8AndSize(values[i], &size);
      if (text == nullptr) throw nb::python_error();
    } else if (values.kind(i) == kind) {
      text = PyBytes_AsString(values[i]);
      size = PyBytes_Size(values[i]);
    }
    views[i] = heaps.add({text, static_cast<size_t>(size)});
  }
  return Column::of_views(kind == Kind::String ? String : Binary, views.release(), heaps.finish(),
                          values.validity(bit_of(kind)));
}

// pandas' subclasses of datetime and timedelta keep the last three digits in an attribute.
int64_t odd_nanoseconds(PyObject* value, const char* attribute) {
  if (is_exactly(TimeClass::Datetime, value) || is_exactly(TimeClass::Timedelta, value)) return 0;
  int64_t nanoseconds = 0;
  return nb::try_cast(nb::getattr(value, attribute, nb::none()), nanoseconds) ? nanoseconds : 0;
}

std::optional<int64_t> in_unit(int128_t microseconds, TimeUnit unit, PyObject* value,
                               const char* attribute) {
  if (unit == TimeUnit::Milliseconds) return narrow<int64_t>(microseconds / 1000);
  if (unit == TimeUnit::Microseconds) return narrow<int64_t>(microseconds);
  return narrow<int64_t>(microseconds * 1000 + odd_nanoseconds(value, attribute));
}

// The name of an aware value's zone. Fixed offsets have none, and are read as UTC.
std::string zone_of(PyObject* datetime) {
  const nb::object zone = tzinfo_of(datetime);
  if (zone.is_none()) return {};
  for (const char* attribute : {"key", "zone"}) {
    const nb::object name = nb::getattr(zone, attribute, nb::none());
    if (nb::isinstance<nb::str>(name)) return text_of(name);
  }
  return "UTC";
}

Column read_datetimes(const PythonValues& values, const DataType& wanted, bool strict) {
  DataType type = wanted.id() == TypeId::Datetime ? wanted : with_exact_unit(values, Datetime());
  // A clock time and an instant have no type in common, unless a zone was asked for.
  const bool must_agree = strict && type.time_zone().empty();
  if (type.time_zone().empty()) {
    type = Datetime(type.time_unit(), zone_of(values[values.find(bit_of(Kind::Datetime))]));
  }
  const bool is_naive = type.time_zone().empty();
  TimeZone::named(type.time_zone());
  return read_each<int64_t>(values, Kind::Datetime, type, strict, [&](PyObject* value) {
    const bool has_zone = !tzinfo_of(value).is_none();
    if (must_agree && is_naive == has_zone) refuse_value(value, type);
    int64_t instant =
        days_of(value) * kSecondsPerDay * kMicrosecondsPerSecond + microseconds_of_datetime(value);
    if (has_zone) {
      const nb::object offset = nb::handle(value).attr("utcoffset")();
      if (time_class_of(offset.ptr()) == TimeClass::Timedelta)
        instant -= static_cast<int64_t>(microseconds_of_timedelta(offset.ptr()));
    }
    return type.time_unit() == TimeUnit::Milliseconds
               ? floor_divide(instant, 1000)
               : in_unit(instant, type.time_unit(), value, "nanosecond");
  });
}

// `read` runs no Python code, so the list cannot change meanwhile.
template <typename T, typename Read>
Buffer read_all(nb::handle list, const Read& read) {
  Vector<T> values(nb::len(list));
  const PyTypeObject* const type = Py_TYPE(PyList_GetItem(list.ptr(), 0));
  for (size_t i = 0; i < values.size(); ++i) {
    PyObject* const item = PyList_GetItem(list.ptr(), static_cast<Py_ssize_t>(i));
    if (Py_TYPE(item) != type || !read(item, values[i])) return {};
  }
  return values.release();
}

}  // namespace

DataType with_exact_unit(const PythonValues& values, const DataType& usual) {
  const bool is_instant = usual.id() == TypeId::Datetime;
  TimeUnit unit = usual.time_unit();
  for (size_t i = 0; i < values.size() && unit != TimeUnit::Nanoseconds; ++i) {
    if (values.kind(i) != (is_instant ? Kind::Datetime : Kind::Duration)) continue;
    const int128_t microseconds =
        is_instant ? microseconds_of_datetime(values[i]) : microseconds_of_timedelta(values[i]);
    if (microseconds % 1000 != 0) unit = TimeUnit::Microseconds;
    if (odd_nanoseconds(values[i], is_instant ? "nanosecond" : "nanoseconds") != 0) {
      unit = TimeUnit::Nanoseconds;
    }
  }
  return is_instant ? Datetime(unit, usual.time_zone()) : Duration(unit);
}

Column read_uniform_list(nb::handle items) {
  if (!PyList_CheckExact(items.ptr()) || nb::len(items) == 0) return {};
  PyObject* const first = PyList_GetItem(items.ptr(), 0);
  if (PyUnicode_CheckExact(first)) {
    HeapWriter heaps;
    const Buffer views = read_all<View>(items, [&](PyObject* item, View& view) {
      Py_ssize_t size = 0;
      const char* text = PyUnicode_AsUTF8AndSize(item, &size);
      if (text == nullptr) throw nb::python_error();
      view = heaps.add({text, static_cast<size_t>(size)});
      return true;
    });
    return views ? Column::of_views(String, views, heaps.finish()) : Column();
  }
  const bool is_float = PyFloat_CheckExact(first);
  Buffer numbers;
  if (is_float) {
    numbers = read_all<double>(items, [](PyObject* item, double& number) {
      number = PyFloat_AsDouble(item);
      return true;
    });
  } else if (PyLong_CheckExact(first)) {
    numbers = read_all<int64_t>(items, [](PyObject* item, int64_t& number) {
      int overflow = 0;
      number = PyLong_AsLongLongAndOverflow(item, &overflow);
      return overflow == 0;
    });
  }
  return numbers ? Column::of_values(is_float ? Float64 : Int64, numbers) : Column();
}

Column read_kind(const PythonValues& values, Kind kind, const DataType& wanted, bool strict) {
  switch (kind) {
    case Kind::Bool: {
      const auto is_true = [&](size_t i) { return values[i] == Py_True; };
      return Column::of_bits(values.size(), Bitmap::from_test(values.size(), is_true),
                             values.validity(bit_of(kind)));
    }
    case Kind::Int: return read_integers(values, wanted, strict);
    case Kind::Float:
      return read_each<double>(values, kind, Float64, strict, [](PyObject* value) {
        return std::optional(PyFloat_AsDouble(value));
      });
    case Kind::Decimal: return read_decimals(values, wanted, strict);
    case Kind::String:
    case Kind::Bytes: return read_strings(values, kind);
    case Kind::Date:
      return read_each<int32_t>(values, kind, Date, strict,
                                [](PyObject* value) { return narrow<int32_t>(days_of(value)); });
    case Kind::Datetime: return read_datetimes(values, wanted, strict);
    case Kind::Time:
      return read_each<int64_t>(values, kind, Time, strict, [](PyObject* value) {
        return std::optional(microseconds_of_time(value) * 1000);
      });
    case Kind::Duration: {
      const DataType type =
          wanted.id() == TypeId::Duration ? wanted : with_exact_unit(values, Duration());
      return read_each<int64_t>(values, kind, type, strict, [&](PyObject* value) {
        return in_unit(microseconds_of_timedelta(value), type.time_unit(), value, "nanoseconds");
      });
    }
    default: FRAZIL_UNREACHABLE();
  }
}

void refuse_value(nb::handle value, const DataType& type) {
  const nb::object text = nb::repr(value)[nb::slice(80)];
  raise_python(PyExc_TypeError,
               fmt::format("unexpected value while building Series of type {}; found {} value {}"
                           "\n\nHint: with `strict=False`, values are converted, or become null.",
                           type.to_string(), nb::inst_name(value).c_str(), text_of(text)));
}

}  // namespace frazil::binding

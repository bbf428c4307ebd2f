#include "binding/to_python.h"

#include <nanobind/stl/string.h>

#include "binding/objects.h"
#include "binding/python_times.h"
#include "frazil/base/hash.h"
#include "frazil/column/categories.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/extension.h"
#include "frazil/column/gather.h"
#include "frazil/column/objects.h"
#include "frazil/column/value_text.h"
#include "frazil/time/calendar.h"
#include "frazil/time/time_zone.h"

namespace frazil::binding {
namespace {

Imported decimal_class("decimal", "Decimal");
Imported zone_class("zoneinfo", "ZoneInfo");

nb::list empty_slots(size_t size) {
  return nb::steal<nb::list>(checked(PyList_New(static_cast<Py_ssize_t>(size))).release());
}

PyObject* item_of(const nb::list& list, size_t row) {
  return PyList_GetItem(list.ptr(), static_cast<Py_ssize_t>(row));
}

// Takes over the reference.
void set_item(const nb::list& list, size_t row, PyObject* item) {
  PyList_SetItem(list.ptr(), static_cast<Py_ssize_t>(row), item);
}

// Where a column's values go: a new list's slots from `first` on.
struct Slots {
  const nb::list& list;
  size_t first = 0;
};

// `make` gives a new reference, or null with a Python error set.
template <typename Make>
void fill_each(const Column& column, Slots out, const Make& make) {
  const Bitmap& validity = column.validity();
  for (size_t row = 0, size = column.size(); row < size; ++row) {
    PyObject* const item = validity && !validity[row] ? Py_NewRef(Py_None) : make(row);
    if (item == nullptr) throw nb::python_error();
    set_item(out.list, out.first + row, item);
  }
}

template <typename T>
PyObject* make_number(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return PyFloat_FromDouble(value);
  } else if constexpr (sizeof(T) == 16) {
    std::string text;
    append_integer(text, value);
    return PyLong_FromString(text.c_str(), nullptr, 10);
  } else if constexpr (std::is_signed_v<T>) {
    return PyLong_FromLongLong(value);
  } else {
    return PyLong_FromUnsignedLongLong(value);
  }
}

PyObject* make_string(std::string_view text) {
  return PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), nullptr);
}

// Columns mostly repeat their short strings, and one object can stand for all that are equal.
void fill_strings(const Column& column, Slots out) {
  constexpr int kSlotBits = 10;
  constexpr size_t kLeastRows = 256;
  if (column.size() < kLeastRows) {
    return fill_each(column, out, [&](size_t row) { return make_string(column.string_at(row)); });
  }
  // One more than the last row that fell into each slot.
  std::array<uint32_t, size_t{1} << kSlotBits> seen{};
  const View* views = column.views();
  fill_each(column, out, [&](size_t row) {
    const View& view = views[row];
    uint32_t& slot = seen[hash_combine(view.head(), view.tail()) >> (64 - kSlotBits)];
    if (slot > 0 && views[slot - 1].head() == view.head() &&
        views[slot - 1].tail() == view.tail()) {
      return Py_NewRef(item_of(out.list, out.first + slot - 1));
    }
    slot = static_cast<uint32_t>(row + 1);
    return make_string(column.string_at(row));
  });
}

// A count of units, as days, the second of the day and the microsecond.
struct DayAndTime {
  DayAndTime(int64_t value, TimeUnit unit) {
    const int64_t per_second = units_per_second(unit);
    const int64_t seconds = floor_divide(value, per_second);
    days = floor_divide(seconds, kSecondsPerDay);
    second = static_cast<int>(floor_modulo(seconds, kSecondsPerDay));
    microsecond = static_cast<int>(floor_modulo(value, per_second) * 1'000'000 / per_second);
  }

  int64_t days;
  int second;
  int microsecond;
};

void fill_temporal(const Column& column, Slots out) {
  const DataType& type = column.type();
  const auto* values = column.values<int64_t>();
  if (type == Date) {
    fill_each(column, out, [&](size_t row) {
      return make_date(civil_from_days(column.values<int32_t>()[row])).release().ptr();
    });
  } else if (type == Time) {
    fill_each(column, out, [&](size_t row) {
      const DayAndTime at(values[row], TimeUnit::Nanoseconds);
      return make_time(at.second, at.microsecond).release().ptr();
    });
  } else if (type.id() == TypeId::Duration) {
    fill_each(column, out, [&](size_t row) {
      // Nanoseconds are cut towards zero.
      const int64_t cut = type.time_unit() == TimeUnit::Nanoseconds ? values[row] % 1000 : 0;
      const DayAndTime span(values[row] - cut, type.time_unit());
      const int64_t days = std::clamp<int64_t>(span.days, INT32_MIN, INT32_MAX);
      return make_timedelta(days, span.second, span.microsecond).release().ptr();
    });
  } else {
    const nb::object zone = type.time_zone().empty() ? nb::none() : python_zone(type.time_zone());
    const nb::object from_utc = zone.is_none() ? nb::object() : zone.attr("fromutc");
    fill_each(column, out, [&](size_t row) {
      const DayAndTime at(values[row], type.time_unit());
      nb::object utc = make_datetime(civil_from_days(at.days), at.second, at.microsecond, zone);
      return (from_utc ? from_utc(utc) : utc).release().ptr();
    });
  }
}

void fill(const Column& column, Slots out);

nb::list list_of(const Column& column) {
  nb::list list = empty_slots(column.size());
  fill(column, {list});
  return list;
}

PyObject* make_dict(std::span<const nb::object> keys, std::span<const nb::list> columns,
                    size_t row) {
  nb::dict record;
  for (size_t k = 0; k < keys.size(); ++k) record[keys[k]] = nb::handle(item_of(columns[k], row));
  return record.release().ptr();
}

// The elements of the rows. Those under a null row are arbitrary, so they become null.
Column visible_elements(const Column& lists) {
  const size_t start = lists.element_offset(0);
  Column elements = lists.elements().slice(start, lists.element_offset(lists.size()) - start);
  if (!lists.validity()) return elements;
  BitmapBuilder visible;
  for (size_t row = 0; row < lists.size(); ++row) {
    visible.append_repeated(lists.is_valid(row),
                            lists.element_offset(row + 1) - lists.element_offset(row));
  }
  return flatten(elements.keep_valid(visible.finish()));
}

// A list cannot be the key of a dict.
nb::object hashable(nb::handle key) {
  if (!PyList_Check(key.ptr())) return nb::borrow(key);
  nb::list items;
  for (const nb::handle item : key) items.append(hashable(item));
  return nb::tuple(items);
}

void fill_nested(const Column& column, Slots out) {
  if (column.type().id() == TypeId::Struct) {
    std::vector<nb::object> keys;
    std::vector<nb::list> fields;
    for (const Field& field : column.type().fields()) keys.push_back(nb::cast(field.name));
    for (const Column& field : column.fields()) fields.push_back(list_of(field));
    fill_each(column, out, [&](size_t row) { return make_dict(keys, fields, row); });
    return;
  }
  const Column elements = visible_elements(column);
  const auto start_of = [&](size_t row) {
    return static_cast<Py_ssize_t>(column.element_offset(row) - column.element_offset(0));
  };
  if (column.type().id() == TypeId::Map) {
    const nb::list keys = list_of(elements.fields()[0]);
    const nb::list values = list_of(elements.fields()[1]);
    fill_each(column, out, [&](size_t row) {
      nb::dict map;
      for (Py_ssize_t i = start_of(row); i < start_of(row + 1); ++i) {
        map[hashable(item_of(keys, i))] = nb::handle(item_of(values, i));
      }
      return map.release().ptr();
    });
    return;
  }
  const nb::list all = list_of(elements);
  fill_each(column, out, [&](size_t row) {
    return PyList_GetSlice(all.ptr(), start_of(row), start_of(row + 1));
  });
}

// The column is flat.
void fill(const Column& column, Slots out) {
  const DataType& type = column.type();
  if (type.is_null()) {
    fill_each(column, out, [](size_t) { return Py_NewRef(Py_None); });
  } else if (is_object(type)) {
    fill_each(column, out,
              [&](size_t row) { return python_object_at(column, row).release().ptr(); });
  } else if (is_extension(type)) {
    fill(storage_of(column), out);
  } else if (type.is_nested()) {
    fill_nested(column, out);
  } else if (type.is_temporal()) {
    fill_temporal(column, out);
  } else if (type.has_categories()) {
    fill(flatten(decode_categories(column)), out);
  } else if (type.is_decimal()) {
    fill_each(column, out, [&](size_t row) {
      std::string text;
      append_decimal(text, column.values<int128_t>()[row], type.scale());
      return (*decimal_class)(text).release().ptr();
    });
  } else if (type == Boolean) {
    fill_each(column, out, [&](size_t row) { return PyBool_FromLong(column.bits()[row] ? 1 : 0); });
  } else if (type == String) {
    fill_strings(column, out);
  } else if (type == Binary) {
    fill_each(column, out, [&](size_t row) {
      const std::string_view bytes = column.string_at(row);
      return PyBytes_FromStringAndSize(bytes.data(), static_cast<Py_ssize_t>(bytes.size()));
    });
  } else if (type == Float16) {
    fill_each(column, out,
              [&](size_t row) { return make_number(column.values<Half>()[row].to_float()); });
  } else {
    dispatch_number(type.storage(), [&]<typename T>(T) {
      const T* values = column.values<T>();
      fill_each(column, out, [&](size_t row) { return make_number(values[row]); });
    });
  }
}

}  // namespace

nb::object python_zone(const std::string& name) {
  if (name[0] != '+' && name[0] != '-') return (*zone_class)(name);
  return make_fixed_zone(TimeZone::named(name).offset_at(0));
}

nb::list to_list(const PiecedColumn& column) {
  nb::list list = empty_slots(column.size());
  Slots out{list};
  for (const Column& piece : column.pieces()) {
    fill(flatten(piece), out);
    out.first += piece.size();
  }
  return list;
}

nb::object to_value(const PiecedColumn& column, size_t row) {
  const auto position = column.locate(row);
  return nb::borrow(
      item_of(list_of(flatten(column.pieces()[position.piece].slice(position.row, 1))), 0));
}

nb::list to_rows(const Table& table, bool named) {
  std::vector<nb::object> keys;
  std::vector<nb::list> columns;
  for (size_t k = 0; k < table.width(); ++k) {
    if (named) keys.push_back(nb::cast(table.schema()[k].name));
    columns.push_back(to_list(table.column(k)));
  }
  const bool is_flat = std::ranges::none_of(
      table.schema(), [](const Field& field) { return field.type.is_nested(); });
  nb::list rows = empty_slots(table.height());
  for (size_t row = 0; row < table.height(); ++row) {
    if (named) {
      set_item(rows, row, make_dict(keys, columns, row));
      continue;
    }
    PyObject* tuple = checked(PyTuple_New(std::ssize(columns))).release().ptr();
    for (size_t k = 0; k < columns.size(); ++k) {
      PyTuple_SetItem(tuple, static_cast<Py_ssize_t>(k), Py_NewRef(item_of(columns[k], row)));
    }
    // A tuple of plain values is in no cycle, so the collector need not keep visiting it.
    if (is_flat) PyObject_GC_UnTrack(tuple);
    set_item(rows, row, tuple);
  }
  return rows;
}

}  // namespace frazil::binding

#include "binding/from_python.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <bit>
#include <cmath>

#include "binding/objects.h"
#include "binding/read_kind.h"
#include "binding/records.h"
#include "binding/types.h"
#include "frazil/api/series.h"
#include "frazil/base/check.h"
#include "frazil/column/extension.h"
#include "frazil/column/format_value.h"
#include "frazil/column/gather.h"
#include "frazil/column/label_uses.h"
#include "frazil/column/objects.h"
#include "frazil/function/cast.h"
#include "frazil/function/supertype.h"

namespace frazil::binding {
namespace {

Imported series_class("frazil.series", "Series");
Imported decimal_class("decimal", "Decimal");
Imported nested_text("frazil.series.construction", "nested_text");

constexpr uint32_t kIntegers = bit_of(Kind::Bool) | bit_of(Kind::Int);
constexpr uint32_t kNumbers = kIntegers | bit_of(Kind::Float);
constexpr uint32_t kNested = kLists | bit_of(Kind::Dict);
constexpr uint32_t kDates = bit_of(Kind::Date) | bit_of(Kind::Datetime);

// The kinds of value that a type takes when the user has asked for it.
uint32_t kinds_for(const DataType& type) {
  if (type.is_integer()) return kIntegers;
  if (type.is_float()) return kNumbers | bit_of(Kind::Decimal);
  constexpr uint32_t kIntOrString = bit_of(Kind::Int) | bit_of(Kind::String);
  switch (type.id()) {
    case TypeId::Boolean: return bit_of(Kind::Bool);
    case TypeId::Decimal: return kIntOrString | bit_of(Kind::Float) | bit_of(Kind::Decimal);
    case TypeId::Binary: return bit_of(Kind::Bytes);
    case TypeId::Date:
    case TypeId::Datetime: return kIntOrString | kDates;
    case TypeId::Time: return kIntOrString | bit_of(Kind::Time);
    case TypeId::Duration: return bit_of(Kind::Int) | bit_of(Kind::Duration);
    case TypeId::List:
    case TypeId::Array: return kLists;
    case TypeId::Struct: return bit_of(Kind::Dict) | bit_of(Kind::Sequence);
    case TypeId::Map: return kNested;
    default: return bit_of(Kind::String);
  }
}

// The further kinds that it takes by way of a cast.
uint32_t kinds_cast_to(const DataType& type) {
  if (type.is_numeric()) return kNumbers | bit_of(Kind::String) | bit_of(Kind::Decimal);
  return type == Boolean || type == String || type.has_categories() ? kNumbers : 0;
}

void require_kinds(const PythonValues& values, uint32_t kinds, const DataType& type) {
  if (const uint32_t others = values.kinds() & ~kinds; others != 0) {
    refuse_value(values[values.find(others)], type);
  }
}

Column parse_temporal(const Column& texts, const DataType& type, bool strict) {
  const char* function =
      type == Date ? "str.to_date" : (type == Time ? "str.to_time" : "str.to_datetime");
  Options options{{"strict", strict}};
  if (type.id() == TypeId::Datetime) {
    options.set("time_unit", unit_text(type.time_unit()));
    if (!type.time_zone().empty()) options.set("time_zone", type.time_zone());
  }
  const ExprPtr ambiguous = make_literal("raise");
  return Series("", texts)
      .call(function, {&ambiguous, 1}, options)
      .cast(type)
      .values()
      .contiguous();
}

Column convert(const Column& column, const DataType& type, bool strict) {
  if (column.type() == type) return column;
  if (column.type() == String && type.is_temporal() && type.id() != TypeId::Duration) {
    return parse_temporal(column, type, strict);
  }
  if (type.has_categories() && column.type() != String && !column.type().has_categories()) {
    return convert(convert(column, String, strict), type, strict);
  }
  drop_unused_labels();
  if (strict) return flatten(cast_column(column, type));
  try {
    return flatten(cast_column(column, type, false));
  } catch (const InvalidOperationError&) {
    return Column::nulls(type, column.size());
  }
}

DataType common_type(std::span<const Column> columns) {
  DataType type = Null;
  for (const Column& column : columns) {
    const auto common = type.is_null() ? column.type() : supertype(type, column.type());
    if (!common) {
      raise_python(PyExc_TypeError, fmt::format("a column cannot hold both {} and {} values",
                                                type.to_string(), column.type().to_string()));
    }
    type = *common;
  }
  return type;
}

// Each row from the part in which it is valid.
Column merge_parts(std::span<const Column> parts) {
  if (parts.size() == 1) return parts[0];
  const size_t size = parts[0].size();
  Vector<uint32_t> rows(size);
  for (size_t row = 0; row < size; ++row) {
    size_t part = 0;
    while (part + 1 < parts.size() && !parts[part].is_valid(row)) ++part;
    rows[row] = static_cast<uint32_t>(part * size + row);
  }
  return compact(take(concat_columns(parts[0].type(), parts), std::move(rows)));
}

// The first row whose value `type` would change, if there is one.
std::optional<size_t> first_changed(const Column& column, const DataType& type) {
  const Column converted = convert_exactly(column, type);
  if (converted.null_count() == column.null_count()) return std::nullopt;
  size_t row = 0;
  while (converted.is_valid(row) || !column.is_valid(row)) ++row;
  return row;
}

// The type of a first value from NumPy or pandas, widened so that later values keep their digits.
DataType declared_type(const PythonValues& values) {
  const DataType& type = values.declared_type();
  if (type.id() == TypeId::Datetime || type.id() == TypeId::Duration) {
    return with_exact_unit(values, type);
  }
  if (type == Date && values.kinds() != bit_of(Kind::Date)) return Null;
  const bool is_too_narrow = (type == Float16 || type == Float32) &&
                             first_changed(read_kind(values, Kind::Float, Float64, true), type);
  return is_too_narrow ? Float64 : type;
}

[[noreturn]] void refuse_rounding(std::string_view number, const DataType& type) {
  fail<InvalidOperationError>(
      "the number {} is among floats, and {} would round it; ask for that type to accept this",
      number, type.to_string());
}

// A type that nobody asked for must not round a number, or make a count of a time.
void require_kept_values(const PythonValues& values, const DataType& type) {
  for (const Kind kind : {Kind::Int, Kind::Decimal}) {
    if (!type.is_float() || (values.kinds() & bit_of(kind)) == 0) continue;
    const Column numbers = read_kind(values, kind, Null, false);
    if (const auto row = first_changed(numbers, type)) {
      refuse_rounding(nb::str(nb::handle(values[*row])).c_str(), type);
    }
  }
  if (type.is_numeric()) require_kinds(values, kNumbers | bit_of(Kind::Decimal), type);
}

void require_whole_numbers(const PythonValues& values, const Column& numbers,
                           const DataType& type) {
  if (!numbers.type().is_float() && !numbers.type().is_decimal()) return;
  if (const auto row = first_changed(numbers, type)) refuse_value(values[*row], type);
}

// The values with a Decimal for each float or text that writes one; nothing if there is none.
std::optional<PythonValues> with_written_decimals(const PythonValues& values) {
  constexpr uint32_t kWritten = bit_of(Kind::Float) | bit_of(Kind::String);
  if ((values.kinds() & kWritten) == 0) return std::nullopt;
  PythonValues read;
  bool has_changed = false;
  for (size_t i = 0; i < values.size(); ++i) {
    nb::object value = nb::borrow(values[i]);
    if ((bit_of(values.kind(i)) & kWritten) != 0) {
      try {
        value = (*decimal_class)(nb::str(nb::handle(value)));
        has_changed = true;
      } catch (const nb::python_error& error) {
        if (!error.matches(PyExc_ArithmeticError)) throw;
      }
    }
    read.push_back(value.ptr());
  }
  if (!has_changed) return std::nullopt;
  return read;
}

// Each kind of value is read apart, and then cast.
Column read_flat(const PythonValues& values, DataType type, ReadRules rules) {
  // Only Decimals settle an open scale, and a cast to it would round the others.
  if (const auto written = is_open_decimal(type) ? with_written_decimals(values) : std::nullopt) {
    return read_flat(*written, type, rules);
  }
  const Kind first = values.kind(values.find(values.kinds()));
  const bool inferred = type.is_null();
  const bool widens = rules.widening == Widening::Any || !rules.strict ||
                      (rules.widening == Widening::Numbers && (values.kinds() & ~kNumbers) == 0);
  // In rows, only the unit of a time is taken from NumPy's scalars.
  const bool is_declared = rules.widening == Widening::Any
                               ? values.declared_type().is_temporal()
                               : !widens || std::has_single_bit(values.kinds());
  if (inferred && is_declared) type = declared_type(values);
  if (type.is_null() && first == Kind::Float && !widens) type = Float64;

  std::vector<Column> parts{read_kind(values, first, type, rules.strict)};
  if (type.is_null() && !widens) type = parts[0].type();
  if (rules.strict && !type.is_null()) {
    const bool takes_others = !inferred || type.is_integer() || type.is_float();
    const uint32_t cast = rules.casts && !inferred ? kinds_cast_to(type) : 0;
    require_kinds(values, takes_others ? kinds_for(type) | cast : bit_of(first), type);
  }
  for (uint32_t rest = values.kinds() & ~bit_of(first); rest != 0; rest &= rest - 1) {
    const auto kind = static_cast<Kind>(std::countr_zero(rest));
    if ((bit_of(kind) & kNested) == 0) parts.push_back(read_kind(values, kind, type, rules.strict));
  }

  if (type.is_null()) {
    type = common_type(parts);
    if (rules.strict) require_kinds(values, ~kNested, type);
  }
  for (const Column& part : parts) {
    // The values settle what the type leaves open: a scale, or a zone.
    const bool is_open =
        is_open_decimal(type) || (type.id() == TypeId::Datetime && type.time_zone().empty());
    if (is_open && part.type().id() == type.id()) type = part.type();
  }
  if (is_open_decimal(type)) type = Decimal(kMaxDecimalPrecision, 0);
  if (rules.strict && inferred) require_kept_values(values, type);
  if (rules.in_record && inferred && type == UInt64 && values.declared_type().is_null()) {
    type = Int128;
  }
  // In rows, a wanted type is a cast like any other.
  const bool keeps_fractions = rules.strict && type.is_integer() && rules.widening != Widening::Any;
  for (Column& part : parts) {
    if (keeps_fractions) require_whole_numbers(values, part, type);
    part = convert(part, type, rules.strict);
  }
  return merge_parts(parts);
}

ReadRules inner_rules(ReadRules rules) {
  if (++rules.depth > kMaxTypeDepth) {
    fail<InvalidOperationError>("a value can be nested at most {} deep", kMaxTypeDepth);
  }
  rules.widening = std::max(rules.widening, Widening::Numbers);
  rules.in_record = false;
  return rules;
}

// Such an array knows no type for its items. pandas holds lists of text or of lists in them.
bool has_array_of_objects(const PythonValues& values) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (values.kind(i) != Kind::Column || nb::hasattr(values[i], "_series")) continue;
    if (nb::cast<bool>(nb::handle(values[i]).attr("dtype").attr("hasobject"))) return true;
  }
  return false;
}

// The elements of all lists, whose ends are added to `offsets`.
Column read_elements(const PythonValues& values, const DataType& wanted, ReadRules rules,
                     Vector<int64_t>& offsets) {
  if ((values.kinds() & bit_of(Kind::Column)) == 0 || has_array_of_objects(values) ||
      has_open_decimal(wanted)) {
    PythonValues elements;
    for (size_t i = 0; i < values.size(); ++i) {
      if (values.is_list(i)) elements.extend(values[i]);
      offsets.push_back(static_cast<int64_t>(elements.size()));
    }
    return column_from_values(elements, wanted, rules);
  }
  std::vector<Column> lists;
  for (size_t i = 0; i < values.size(); ++i) {
    size_t size = 0;
    if (values.is_list(i)) {
      const bool nan_to_null = rules.nan_is_null == NanIsNull::Always;
      const nb::object series =
          (*series_class)(nb::handle(values[i]), nb::arg("nan_to_null") = nan_to_null)
              .attr("_series");
      lists.push_back(nb::cast<const Series&>(series).values().contiguous());
      size = lists.back().size();
    }
    offsets.push_back(offsets.back() + static_cast<int64_t>(size));
  }
  const bool is_open = wanted.is_null();
  const DataType type = is_open ? common_type(lists) : wanted;
  for (Column& list : lists) {
    const bool may_round = is_open && rules.strict && type.is_float() && list.type().is_integer();
    if (const auto row = may_round ? first_changed(list, type) : std::nullopt) {
      refuse_rounding(format_value(list, *row), type);
    }
    list = convert(list, type, rules.strict);
  }
  return concat_columns(type, lists);
}

Column lists_to_arrays(const Column& lists, size_t size) {
  ColumnBuilder arrays(Array(lists.elements().type(), size), lists.size());
  for (size_t row = 0; row < lists.size(); ++row) {
    if (!lists.is_valid(row)) {
      arrays.append_nulls();
      continue;
    }
    const Column elements = lists.elements_at(row);
    if (elements.size() != size) {
      fail<ComputeError>("an Array of width {} cannot hold a list of {} values", size,
                         elements.size());
    }
    arrays.elements().append_column(elements);
    arrays.close_nested();
  }
  return arrays.finish();
}

// NumPy arrays of one length make an Array column.
bool are_like_arrays(const PythonValues& values, const Column& lists) {
  if (!values.has_only(Kind::Column) || nb::hasattr(values[0], "_series")) return false;
  for (size_t row = 0; row < lists.size(); ++row) {
    if (lists.offsets()[row + 1] - lists.offsets()[row] != lists.offsets()[1]) return false;
  }
  return true;
}

Column read_lists(const PythonValues& values, const DataType& wanted, ReadRules rules) {
  Vector<int64_t> offsets(1, 0);
  const Column elements =
      read_elements(values, wanted.is_null() ? Null : wanted.inner(), inner_rules(rules), offsets);
  Column lists =
      Column::of_lists(List(elements.type()), offsets.release(), elements, values.validity(kLists));
  if (wanted.id() == TypeId::Array) return lists_to_arrays(lists, wanted.array_size());
  const bool is_whole_column = rules.depth == 0 && rules.widening != Widening::Any;
  if (wanted.is_null() && is_whole_column && are_like_arrays(values, lists)) {
    return lists_to_arrays(lists, lists.element_offset(1));
  }
  return lists;
}

Column read_structs(const PythonValues& values, const DataType& wanted, ReadRules rules) {
  std::vector<std::string> names;
  if (!wanted.is_null()) {
    for (const Field& field : wanted.fields()) names.push_back(field.name);
  }
  const std::vector<PythonValues> parts = split_fields(values, names, wanted.is_null());
  std::vector<Field> fields;
  std::vector<Column> columns;
  ReadRules field_rules = inner_rules(rules);
  field_rules.casts = field_rules.in_record = true;
  for (size_t i = 0; i < names.size(); ++i) {
    const DataType& type = wanted.is_null() ? Null : wanted.fields()[i].type;
    columns.push_back(column_from_values(parts[i], type, field_rules));
    fields.push_back({names[i], columns.back().type()});
  }
  return Column::of_structs(Struct(std::move(fields)), values.size(), std::move(columns),
                            values.validity(bit_of(Kind::Dict) | bit_of(Kind::Sequence)));
}

// A map is a dict, or a list of {"key": ..., "value": ...}.
Column read_maps(const PythonValues& values, const DataType& wanted, ReadRules rules) {
  PythonValues entries;
  Vector<int64_t> offsets(1, 0);
  for (size_t i = 0; i < values.size(); ++i) {
    if (values.kind(i) == Kind::Dict) entries.extend(checked(PyDict_Items(values[i])));
    if (values.is_list(i)) entries.extend(values[i]);
    offsets.push_back(static_cast<int64_t>(entries.size()));
  }
  const Column elements = column_from_values(entries, wanted.inner(), inner_rules(rules));
  const auto parts = elements.fields();
  if (parts[0].null_count() > 0) fail<InvalidOperationError>("the key of a Map cannot be null");
  return Column::of_lists(Map(parts[0].type(), parts[1].type()), offsets.release(), elements,
                          values.validity(kNested));
}

// Some of the values have no type of ours.
Column read_with_objects(const PythonValues& values, const DataType& wanted, ReadRules rules) {
  const size_t first = values.find(values.kinds());
  const size_t object = values.find(bit_of(Kind::Object));
  const bool is_lenient = !rules.strict || rules.widening == Widening::Any;
  if (wanted.is_null() && (first == object || is_lenient)) {
    if (rules.depth > 0) raise_python(PyExc_TypeError, "nested objects are not allowed");
    return column_of_python_objects(values.originals());
  }
  PythonValues others;
  for (size_t i = 0; i < values.size(); ++i) {
    others.push_back(values.kind(i) == Kind::Object ? Py_None : values[i]);
  }
  Column column = column_from_values(others, wanted, rules);
  if (rules.strict) refuse_value(values[object], column.type());
  return column;
}

bool is_nan(const PythonValues& values, size_t i) {
  if (values.kind(i) == Kind::Float) return std::isnan(PyFloat_AsDouble(values[i]));
  return values.kind(i) == Kind::Decimal && nb::cast<bool>(nb::handle(values[i]).attr("is_nan")());
}

// The values with None for each NaN; nothing if no NaN among them stands for a missing value.
std::optional<PythonValues> without_nans(const PythonValues& values, NanIsNull rule) {
  const bool applies = rule == NanIsNull::Always ||
                       (rule == NanIsNull::BesideOtherKinds && (values.kinds() & ~kNumbers) != 0);
  if (!applies) return std::nullopt;
  size_t first = 0;
  while (first < values.size() && !is_nan(values, first)) ++first;
  if (first == values.size()) return std::nullopt;
  const nb::list given = values.originals();
  PythonValues kept;
  for (size_t i = 0; i < values.size(); ++i) {
    kept.push_back(is_nan(values, i) ? Py_None : PyList_GetItem(given.ptr(), i));
  }
  return kept;
}

// The values, with each list or dict as text.
PythonValues with_nested_as_text(const PythonValues& values) {
  PythonValues flat;
  for (size_t i = 0; i < values.size(); ++i) {
    nb::object value = nb::borrow(values[i]);
    if ((bit_of(values.kind(i)) & kNested) != 0) value = (*nested_text)(value);
    flat.push_back(value.ptr());
  }
  return flat;
}

}  // namespace

Column column_from_values(const PythonValues& values, const DataType& wanted, ReadRules rules) {
  if (const auto kept = without_nans(values, rules.nan_is_null)) {
    return column_from_values(*kept, wanted, rules);
  }
  if (is_object(wanted)) return column_of_python_objects(values.originals());
  if (is_extension(wanted)) {
    const Column storage = column_from_values(values, storage_type(wanted), rules);
    const ExtensionLabel& label = *extension_label(wanted);
    return to_extension(storage, Extension(label.name, storage.type(), label.metadata));
  }
  if ((values.kinds() & bit_of(Kind::Object)) != 0) return read_with_objects(values, wanted, rules);
  if (wanted.is_nested()) {
    if (rules.strict) require_kinds(values, kinds_for(wanted), wanted);
    if (wanted.id() == TypeId::Struct) return read_structs(values, wanted, rules);
    return wanted.id() == TypeId::Map ? read_maps(values, wanted, rules)
                                      : read_lists(values, wanted, rules);
  }
  const size_t first = values.find(values.kinds());
  if (first < values.size() && (bit_of(values.kind(first)) & kNested) == 0) {
    return read_flat(values, wanted, rules);
  }
  if (first == values.size() || !wanted.is_null()) {
    const DataType type = is_open_decimal(wanted) ? Decimal(kMaxDecimalPrecision, 0) : wanted;
    if (rules.strict) require_kinds(values, 0, type);
    if ((values.kinds() & ~kNested) == 0) return Column::nulls(type, values.size());
    PythonValues flat;
    for (size_t i = 0; i < values.size(); ++i) {
      flat.push_back((bit_of(values.kind(i)) & kNested) != 0 ? Py_None : values[i]);
    }
    return read_flat(flat, wanted, rules);
  }
  const bool is_record = values.kind(first) == Kind::Dict || is_named_tuple(values[first]);
  Column column = is_record ? read_structs(values, Null, rules) : read_lists(values, Null, rules);
  if (rules.strict) require_kinds(values, kinds_for(column.type()), column.type());
  // Only fields that were asked for have an order by which a list could fill them.
  for (size_t i = 0; values.kind(first) == Kind::Dict && i < values.size(); ++i) {
    if (values.is_list(i) && !is_named_tuple(values[i])) refuse_value(values[i], column.type());
  }
  return column;
}

Column column_from_values(const PythonValues& values, nb::handle dtype, ReadRules rules) {
  const DataType wanted = to_wanted_type(dtype);
  if (wanted.is_null() && !dtype.is_none()) {
    const nb::object id = nb::getattr(dtype, "_type_id", nb::int_(0));
    if (id.equal(nb::int_(0)) || values.kinds() == 0) {
      return Column::nulls(to_data_type(dtype), values.size());
    }
  }
  const bool has_text = (values.kinds() & bit_of(Kind::String)) != 0;
  const bool is_text = wanted == String || (wanted.is_null() && has_text);
  if (!rules.strict && is_text && (values.kinds() & kNested) != 0) {
    return column_from_values(with_nested_as_text(values), dtype, rules);
  }
  if (!wanted.is_null() || rules.strict) return column_from_values(values, wanted, rules);

  // Values that have no type in common are kept as they are.
  if ((values.kinds() & kNested) == 0 || (values.kinds() & ~kNested) == 0) {
    try {
      return column_from_values(values, wanted, rules);
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_TypeError)) throw;
    }
  }
  return column_of_python_objects(values.originals());
}

}  // namespace frazil::binding

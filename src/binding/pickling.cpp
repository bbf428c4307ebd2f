// A Series' values as plain Python objects, for pickle. Version 2 of the format is:
//
//   state    (rows, validity, payload); validity is a bitmap's bytes, or None
//   payload  Boolean: a bitmap's bytes.  Categorical, Enum: the payload of their labels.
//            String, Binary: (bytes of each value's uint32 size, the values' bytes in a row).
//            List, Map: (bytes of the int64 offsets, the elements' state).  Array: the elements'
//            state.  Struct: a list of the fields' states.  Null: None.  Else: the values' bytes.
//            An extension type is a Struct of its storage, and Object a list of the objects.

#include <nanobind/stl/string.h>

#include "binding/from_python.h"
#include "binding/to_python.h"
#include "binding/types.h"
#include "frazil/api/series.h"
#include "frazil/base/check.h"
#include "frazil/column/categories.h"
#include "frazil/column/gather.h"
#include "frazil/column/objects.h"
#include "frazil/function/cast.h"
#include "frazil/text/utf8.h"

namespace frazil::binding {
namespace {

constexpr int kPickleVersion = 2;

nb::object bits_state(const Bitmap& bits, size_t rows) {
  if (!bits) return nb::none();
  return nb::bytes(bits.aligned(rows).data(), divide_up(rows, 8));
}

nb::tuple state_of(const Column& column);

nb::tuple strings_payload(const Column& strings) {
  Vector<uint32_t> sizes(strings.size(), 0);
  std::string bytes;
  for (size_t row = 0; row < strings.size(); ++row) {
    if (!strings.is_valid(row)) continue;
    sizes[row] = strings.views()[row].size;
    bytes += strings.string_at(row);
  }
  return nb::make_tuple(nb::bytes(sizes.data(), sizes.size() * sizeof(uint32_t)),
                        nb::bytes(bytes.data(), bytes.size()));
}

nb::object payload_of(const Column& column) {
  const DataType& type = column.type();
  const size_t rows = column.size();
  if (is_object(type)) return to_list(PiecedColumn(column));
  if (type.has_categories()) return strings_payload(flatten(decode_categories(column)));
  switch (type.storage()) {
    case Storage::Null: return nb::none();
    case Storage::Bit: return rows > 0 ? bits_state(column.bits(), rows) : nb::bytes("");
    case Storage::View: return strings_payload(column);
    case Storage::List:
      return nb::make_tuple(nb::bytes(column.offsets(), (rows + 1) * sizeof(int64_t)),
                            state_of(column.elements()));
    case Storage::Array:
      return state_of(column.elements().slice(column.element_offset(0), rows * type.array_size()));
    case Storage::Struct: {
      nb::list fields;
      for (const Column& field : column.fields()) fields.append(state_of(field));
      return fields;
    }
    default: return nb::bytes(column.buffer().data(), rows * type.width());
  }
}

nb::tuple state_of(const Column& column) {
  return nb::make_tuple(column.size(), bits_state(column.validity(), column.size()),
                        payload_of(column));
}

void require_intact(bool is_intact) {
  if (!is_intact) fail<ComputeError>("the pickled Series is damaged");
}

Buffer buffer_from(nb::handle payload, size_t size) {
  const auto bytes = nb::cast<nb::bytes>(payload);
  require_intact(bytes.size() == size);
  return Buffer::copy_of(bytes.data(), size);
}

Column strings_from(const DataType& type, nb::handle payload, size_t rows, const Bitmap& validity) {
  const Buffer sizes = buffer_from(payload[0], rows * sizeof(uint32_t));
  const auto bytes = nb::cast<nb::bytes>(payload[1]);
  std::string_view rest(bytes.c_str(), bytes.size());
  ColumnBuilder strings(type == Binary ? Binary : String, rows);
  for (const uint32_t size : std::span(sizes.as<uint32_t>(), rows)) {
    require_intact(size <= rest.size() && (type == Binary || is_valid_utf8(rest.substr(0, size))));
    strings.append_string(rest.substr(0, size));
    rest.remove_prefix(size);
  }
  return flatten(cast_column(strings.finish().keep_valid(validity), type));
}

Column column_from_state(const DataType& type, nb::handle state, std::optional<size_t> expected) {
  const auto rows = nb::cast<uint32_t>(state[0]);
  require_intact(rows == expected.value_or(rows));
  const auto bitmap = [&](nb::handle bytes) {
    return Bitmap(buffer_from(bytes, divide_up(rows, 8)));
  };
  const Bitmap validity = state[1].is_none() ? Bitmap() : bitmap(state[1]);
  const nb::object payload = state[2];
  if (type.has_categories() || type.storage() == Storage::View) {
    require_intact(nb::isinstance<nb::tuple>(payload));
    return strings_from(type, payload, rows, validity);
  }
  if (is_object(type)) {
    PythonValues values;
    require_intact(values.extend(payload) == rows);
    return column_from_values(values, type, {});
  }
  switch (type.storage()) {
    case Storage::Null: return Column::nulls(type, rows);
    case Storage::Bit: return Column::of_bits(rows, bitmap(payload), validity);
    case Storage::List: {
      const Buffer offsets = buffer_from(payload[0], (size_t{rows} + 1) * sizeof(int64_t));
      const Column elements = column_from_state(type.inner(), payload[1], {});
      const std::span ends(offsets.as<int64_t>(), size_t{rows} + 1);
      require_intact(std::ranges::is_sorted(ends) && ends.front() >= 0 &&
                     ends.back() <= static_cast<int64_t>(elements.size()));
      return Column::of_lists(type, offsets, elements, validity);
    }
    case Storage::Array:
      return Column::of_arrays(
          type, rows, column_from_state(type.inner(), payload, rows * type.array_size()), validity);
    case Storage::Struct: {
      std::vector<Column> fields;
      for (const Field& field : type.fields()) {
        fields.push_back(column_from_state(field.type, payload[fields.size()], rows));
      }
      return Column::of_structs(type, rows, std::move(fields), validity);
    }
    default: return Column::of_values(type, buffer_from(payload, rows * type.width()), validity);
  }
}

}  // namespace

void bind_pickling(nb::module_& module) {
  module.def("series_state", [](const Series& series) {
    // Joining the pieces leaves out the elements that no row of a slice refers to.
    const Column values = concat_columns(series.dtype(), series.values().pieces());
    return nb::make_tuple(kPickleVersion, series.name(), from_data_type(series.dtype()),
                          state_of(values));
  });
  module.def("series_from_state", [](nb::handle state) {
    if (nb::cast<int>(state[0]) != kPickleVersion) {
      fail<ComputeError>("this Series was pickled by a newer version of frazil, or is damaged");
    }
    return Series(nb::cast<std::string>(state[1]),
                  column_from_state(to_data_type(state[2]), state[3], {}));
  });
}

}  // namespace frazil::binding

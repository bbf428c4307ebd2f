#include "frazil/api/series.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding/buffers.h"
#include "binding/from_python.h"
#include "binding/read_kind.h"
#include "binding/syntax.h"
#include "binding/to_python.h"
#include "binding/types.h"
#include "frazil/api/concat.h"
#include "frazil/api/rows.h"
#include "frazil/api/series_call.h"
#include "frazil/column/gather.h"
#include "frazil/context/settings.h"
#include "frazil/function/cast.h"

namespace frazil::binding {
namespace {

Series from_values(std::string name, nb::handle items, nb::handle dtype, bool strict) {
  if (dtype.is_none()) {
    if (const Column uniform = read_uniform_list(items)) return {std::move(name), uniform};
  }
  PythonValues values;
  values.extend(items);
  return {std::move(name), column_from_values(values, dtype, {.strict = strict})};
}

Series from_range(std::string name, int64_t start, int64_t step, size_t count) {
  Vector<uint64_t> values(count);
  for (size_t i = 0; i < count; ++i) {
    values[i] = static_cast<uint64_t>(start) + i * static_cast<uint64_t>(step);
  }
  return {std::move(name), Column::of_values(Int64, values.release())};
}

// One value as `series[i]` gives it: a list is a series of its own.
nb::object element(const Series& series, int64_t index) {
  if (index >= static_cast<int64_t>(series.len()) || index < -static_cast<int64_t>(series.len())) {
    raise_python(PyExc_IndexError, "index " + std::to_string(index) +
                                       " is out of bounds for a length of " +
                                       std::to_string(series.len()));
  }
  const size_t row = resolve_index(index, series.len());
  if (series.dtype().id() != TypeId::List && series.dtype().id() != TypeId::Array) {
    return to_value(series.values(), row);
  }
  const Scalar list = series.item(index);
  return list.is_null() ? nb::none() : nb::cast(Series("", list.column().elements_at(0)));
}

Series select(const Series& self, const Expr& expression) {
  return self.to_frame().evaluate(expression, interruptible());
}

Series call(const std::string& function, std::span<const Operand> operands, size_t rows) {
  // Giving up the GIL would take longer than a small call.
  constexpr size_t kQuickRows = 4096;
  // One batch stays on this thread, so no worker can come to wait for the GIL.
  if (rows <= std::min(kQuickRows, settings().batch_rows)) return call_function(function, operands);
  const ReleasedGil released;
  return call_function(function, operands, {}, interruptible());
}

nb::object reduce(const Series& self, const std::string& function) {
  return to_value(call(function, std::array{Operand(self)}, self.len()).values(), 0);
}

// `other` is a Series, or one Python value.
Series combine(const Series& self, const std::string& function, nb::handle other, bool reflected) {
  const bool is_series = nb::isinstance<Series>(other);
  const size_t rows = std::max(self.len(), is_series ? nb::cast<const Series&>(other).len() : 0);
  std::array operands{Operand(self), is_series ? Operand(nb::cast<const Series&>(other))
                                               : Operand(to_literal(other, nb::none()))};
  if (reflected) std::swap(operands[0], operands[1]);
  return call(function, operands, rows).alias(self.name());
}

std::vector<Series> pieces(const Series& self) {
  std::vector<Series> parts;
  for (const Column& piece : self.values().pieces()) parts.emplace_back(self.name(), piece);
  return parts;
}

// The elements of an Array column, row after row.
Series array_elements(const Series& self) {
  const Column arrays = self.values().contiguous();
  const size_t start = arrays.element_offset(0);
  const size_t count = arrays.element_offset(arrays.size()) - start;
  const size_t width = self.dtype().array_size();
  const auto is_visible = [&](size_t i) { return arrays.is_valid(i / width); };
  const Column elements = arrays.elements().slice(start, count);
  return {self.name(),
          arrays.validity() ? elements.keep_valid(Bitmap::from_test(count, is_visible)) : elements};
}

// The values as `dtype`, with a null for each that this would change.
Series convert_exactly(const Series& self, nb::handle dtype) {
  const DataType type = to_data_type(dtype);
  const ReleasedGil released;
  std::vector<Column> converted;
  for (const Column& piece : self.values().pieces()) {
    converted.push_back(frazil::convert_exactly(flatten(piece), type));
  }
  return {self.name(), PiecedColumn(type, std::move(converted))};
}

}  // namespace

void bind_series(nb::module_& module) {
  bind_buffers(module);
  nb::class_<Series>(module, "Series")
      .def_static("from_values", from_values, nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def_static("from_range", from_range)
      .def_static("from_buffer",
                  [](std::string name, nb::handle exporter, nb::handle dtype, bool nan_to_null) {
                    return Series(std::move(name),
                                  column_from_buffer(exporter, to_data_type(dtype), nan_to_null));
                  })
      .def_static("concat", [](const std::vector<Series>& parts) { return concat(parts); })
      .def("name", &Series::name)
      .def("dtype", [](const Series& self) { return from_data_type(self.dtype()); })
      .def("len", &Series::len)
      .def("null_count", &Series::null_count)
      .def("estimated_size", &Series::estimated_size)
      .def("pieces", pieces)
      .def("element", element)
      .def("to_list", [](const Series& self) { return to_list(self.values()); })
      .def("to_buffer", [](const Series& self) { return buffer_of(self.values().contiguous()); })
      .def("array_elements", array_elements)
      .def("unnest", &Series::unnest)
      .def("shrink_dtype", &Series::shrink_dtype, WithoutGil())
      .def("to_frame", &Series::to_frame)
      .def("to_string", &Series::to_string)
      .def("alias", &Series::alias)
      .def("slice", &Series::slice, nb::arg(), nb::arg().none())
      .def("repeat_first",
           [](const Series& self, size_t count) {
             return Series(self.name(), Column::constant(self.item(0).column(), count));
           })
      .def("gather", &Series::gather, WithoutGil())
      .def("scatter", &Series::scatter, WithoutGil())
      .def("append", &Series::append)
      .def("rechunk", &Series::rechunk, WithoutGil())
      .def("filter", &Series::filter, WithoutGil())
      .def("sort", &Series::sort, WithoutGil())
      .def("unique", &Series::unique, WithoutGil())
      .def("cast",
           [](const Series& self, nb::handle dtype, bool strict) {
             const DataType type = to_data_type(dtype);
             const ReleasedGil released;
             return self.cast(type, strict);
           })
      .def("convert_exactly", convert_exactly)
      .def("select", select, WithoutGil())
      .def("reduce", reduce)
      .def("combine", combine, nb::arg(), nb::arg().none(), nb::arg())
      .def("piece_count", [](const Series& self) { return self.values().pieces().size(); })
      .def(
          "equals",
          [](const Series& self, const Series& other, bool dtypes, bool names, bool null_equal) {
            return self.equals(other, {dtypes, names, null_equal});
          },
          WithoutGil())
      .def(
          "first_difference",
          [](const Series& self, const Series& other, double relative, double absolute) {
            return self.first_difference(other, {relative, absolute});
          },
          WithoutGil());
}

}  // namespace frazil::binding

#include "frazil/api/data_frame.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "binding/from_python.h"
#include "binding/read_kind.h"
#include "binding/records.h"
#include "binding/to_python.h"
#include "binding/types.h"
#include "frazil/api/concat.h"
#include "frazil/api/rows.h"
#include "frazil/base/check.h"

namespace frazil::binding {
namespace {

Column column_of_rows(const std::string& name, const PythonValues& values, nb::handle dtype,
                      ReadRules rules) {
  rules.widening = Widening::Any;
  rules.casts = true;
  std::string reason;
  try {
    return column_from_values(values, dtype, rules);
  } catch (const InvalidOperationError& error) {
    reason = error.what();
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    reason = text_of(error.value());
  }
  if (dtype.is_none()) fail<SchemaError>("column '{}' has no one type: {}", name, reason);
  fail<ComputeError>("could not append value to column '{}': {}", name, reason);
}

// `dtypes` maps some of the names to their types.
DataFrame from_rows(nb::handle rows, std::vector<std::string> names, bool discover,
                    const nb::dict& dtypes, bool strict) {
  PythonValues records;
  records.extend(rows);
  constexpr uint32_t kRecords = bit_of(Kind::Sequence) | bit_of(Kind::Column) | bit_of(Kind::Dict);
  if (const size_t other = records.find(records.kinds() & ~kRecords); other < records.size()) {
    raise_python(PyExc_TypeError, "row " + std::to_string(other) + " is no sequence or dict");
  }
  const std::vector<PythonValues> fields = split_fields(records, names, discover);
  std::vector<Series> columns;
  for (size_t i = 0; i < names.size(); ++i) {
    const nb::object dtype = dtypes.attr("get")(names[i]);
    columns.emplace_back(names[i], column_of_rows(names[i], fields[i], dtype,
                                                  {.strict = strict, .in_record = true}));
  }
  return DataFrame(columns, records.size());
}

nb::object row(const DataFrame& self, int64_t index, bool named) {
  const size_t position = resolve_index(index, self.height());
  if (named) return to_rows(self.table().slice(position, 1), named)[0];
  nb::list values;
  for (const PiecedColumn& column : self.table().columns())
    values.append(to_value(column, position));
  return nb::tuple(values);
}

// Keys are compared as Python compares them, since they become a dict's.
nb::object rows_by_key(const DataFrame& self, const DataFrame& keys, bool named, bool unique) {
  const nb::list key_values =
      keys.width() == 1 ? to_list(keys.table().column(0)) : to_rows(keys.table(), false);
  const nb::list rows = to_rows(self.table(), named);
  if (key_values.size() != rows.size())
    fail<ArgumentError>("`rows_by_key` needs a key for each row");
  static Imported default_dict("collections", "defaultdict");
  nb::object groups =
      unique ? nb::dict() : (*default_dict)(nb::handle(reinterpret_cast<PyObject*>(&PyList_Type)));
  for (size_t i = 0; i < rows.size(); ++i) {
    const nb::object key = key_values[i];
    if (unique) {
      groups[key] = rows[i];
    } else {
      nb::borrow<nb::list>(nb::object(groups[key])).append(rows[i]);
    }
  }
  return groups;
}

}  // namespace

void bind_data_frame(nb::module_& module) {
  nb::enum_<NanIsNull>(module, "NanIsNull")
      .value("NEVER", NanIsNull::Never)
      .value("BESIDE_OTHER_KINDS", NanIsNull::BesideOtherKinds)
      .value("ALWAYS", NanIsNull::Always);
  // A column by the rules for rows, which widen its type as far as its values need.
  module.def(
      "series_of_cells",
      [](const std::string& name, nb::handle cells, nb::handle dtype, NanIsNull nan_is_null) {
        PythonValues values;
        values.extend(cells);
        return Series(name, column_of_rows(name, values, dtype, {.nan_is_null = nan_is_null}));
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg() = NanIsNull::Never);
  nb::class_<DataFrame>(module, "DataFrame")
      .def(nb::init<const std::vector<Series>&, std::optional<size_t>>(), nb::arg("columns"),
           nb::arg("height") = nb::none())
      .def_static("from_rows", from_rows)
      .def_static(
          "concat",
          [](const std::vector<DataFrame>& frames, std::string_view how) {
            return concat(frames, how);
          },
          WithoutGil())
      .def("lazy", &DataFrame::lazy)
      .def("height", &DataFrame::height)
      .def("width", &DataFrame::width)
      .def("columns", &DataFrame::columns)
      .def("schema", [](const DataFrame& self) { return from_schema(self.schema()); })
      .def("find",
           [](const DataFrame& self, std::string_view name) { return self.schema().find(name); })
      .def("estimated_size", &DataFrame::estimated_size)
      .def("to_series", &DataFrame::to_series)
      .def("get_column", &DataFrame::get_column)
      .def("get_columns", &DataFrame::get_columns)
      .def("row", row)
      .def("rows_by_key", rows_by_key)
      .def("rows", [](const DataFrame& self, bool named) { return to_rows(self.table(), named); })
      .def(
          "slice",
          [](const DataFrame& self, int64_t offset, std::optional<size_t> length) {
            return self.slice(offset, length);
          },
          nb::arg(), nb::arg().none())
      .def("gather", &DataFrame::gather, WithoutGil())
      .def("vstack", &DataFrame::vstack)
      .def("hstack", &DataFrame::hstack)
      .def("insert_column", &DataFrame::insert_column)
      .def("replace_column", &DataFrame::replace_column)
      .def("corr", &DataFrame::corr, WithoutGil())
      .def("rechunk", &DataFrame::rechunk, WithoutGil())
      .def("clear", &DataFrame::clear)
      .def("equals", &DataFrame::equals, WithoutGil())
      .def("to_struct", &DataFrame::to_struct)
      .def(
          "select_one",
          [](const DataFrame& self, const Expr& expression) {
            return self.evaluate(expression, interruptible());
          },
          WithoutGil())
      .def("to_html", &DataFrame::to_html)
      .def("to_string", &DataFrame::to_string);
}

}  // namespace frazil::binding

#include "binding/types.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "frazil/api/series.h"
#include "frazil/base/check.h"
#include "frazil/column/categories.h"
#include "frazil/column/extension.h"
#include "frazil/column/objects.h"
#include "frazil/function/supertype.h"

namespace frazil::binding {
namespace {

Imported parse_dtype("frazil.datatypes", "parse_dtype");
Imported classes_by_id("frazil.datatypes", "CLASSES_BY_ID");
Imported plain_types_by_id("frazil.datatypes", "PLAIN_TYPES_BY_ID");
Imported make_extension("frazil.datatypes.extension", "make_extension");

// What a Python Enum holds and a Categories looks up, which keeps the labels alive.
struct Labels {
  DataType type;
};

TimeUnit read_unit(nb::handle dtype) {
  const auto unit = nb::cast<std::string>(dtype.attr("time_unit"));
  if (unit == "ms") return TimeUnit::Milliseconds;
  return unit == "ns" ? TimeUnit::Nanoseconds : TimeUnit::Microseconds;
}

DataType type_of_class(TypeId id, bool leave_open) {
  switch (id) {
    case TypeId::Decimal:
      if (leave_open) return DataType(id);
      raise_python(PyExc_TypeError,
                   "Decimal without precision/scale set could round the values here: give a "
                   "scale, as in `Decimal(38, 2)`");
    case TypeId::Datetime: return Datetime();
    case TypeId::Duration: return Duration();
    case TypeId::Categorical: return Categorical();
    case TypeId::Enum: return Enum({});
    case TypeId::List: return List(Null);
    case TypeId::Array:
    case TypeId::Map:
      if (leave_open) return Null;
      raise_python(PyExc_TypeError, "an Array or Map type needs its parameters here");
    case TypeId::Struct: return leave_open ? Null : Struct({});
    default: return DataType(id);
  }
}

DataType read_type(nb::handle dtype, bool leave_open, int depth) {
  if (depth > kMaxTypeDepth) {
    fail<InvalidOperationError>("a type can be nested at most {} deep", kMaxTypeDepth);
  }
  const nb::object number = nb::getattr(dtype, "_type_id", nb::none());
  if (number.is_none()) {
    const nb::object parsed = (*parse_dtype)(dtype);
    if (!parsed.is(dtype)) return read_type(parsed, leave_open, depth + 1);
    if (leave_open && text_of(dtype) == "Unknown") return Null;
    raise_python(PyExc_TypeError, fmt::format("a column cannot have the type {}", text_of(dtype)));
  }
  const auto type_class = nb::cast<uint8_t>(number);
  if (type_class == kObjectClass) return Object();
  if (type_class == kExtensionClass) {
    if (PyType_Check(dtype.ptr())) {
      raise_python(PyExc_TypeError, "an extension type needs its parameters here");
    }
    return Extension(nb::cast<std::string>(dtype.attr("ext_name")()),
                     read_type(dtype.attr("ext_storage")(), leave_open, depth + 1),
                     nb::cast<std::optional<std::string>>(dtype.attr("ext_metadata")()));
  }
  const auto id = static_cast<TypeId>(type_class);
  if (PyType_Check(dtype.ptr())) return type_of_class(id, leave_open);

  const auto child = [&](nb::handle owner, const char* name) {
    return read_type(owner.attr(name), leave_open, depth + 1);
  };
  switch (id) {
    case TypeId::Decimal:
      return Decimal(nb::cast<int>(dtype.attr("precision")), nb::cast<int>(dtype.attr("scale")));
    case TypeId::Datetime: {
      const nb::object zone = dtype.attr("time_zone");
      return Datetime(read_unit(dtype), zone.is_none() ? "" : nb::cast<std::string>(zone));
    }
    case TypeId::Duration: return Duration(read_unit(dtype));
    case TypeId::Categorical:
    case TypeId::Enum: return nb::cast<Labels>(dtype.attr("_labels")).type;
    case TypeId::List: return List(child(dtype, "inner"));
    case TypeId::Array: return Array(child(dtype, "inner"), nb::cast<size_t>(dtype.attr("size")));
    case TypeId::Map: return Map(child(dtype, "key"), child(dtype, "value"));
    case TypeId::Struct: {
      std::vector<Field> fields;
      for (const nb::handle field : nb::object(dtype.attr("fields"))) {
        fields.push_back({nb::cast<std::string>(field.attr("name")), child(field, "dtype")});
      }
      return Struct(std::move(fields));
    }
    default: return DataType(id);
  }
}

}  // namespace

const char* unit_text(TimeUnit unit) {
  if (unit == TimeUnit::Microseconds) return "us";
  return unit == TimeUnit::Milliseconds ? "ms" : "ns";
}

DataType to_data_type(nb::handle dtype) { return read_type(dtype, false, 0); }

DataType to_wanted_type(nb::handle dtype) {
  return dtype.is_none() ? Null : read_type(dtype, true, 0);
}

bool has_open_decimal(const DataType& type) {
  if (type.id() != TypeId::Struct) {
    return type.is_nested() ? has_open_decimal(type.inner()) : is_open_decimal(type);
  }
  return std::ranges::any_of(type.fields(),
                             [](const Field& field) { return has_open_decimal(field.type); });
}

nb::object from_data_type(const DataType& type) {
  const int type_class = class_of(type);
  const nb::handle plain = PyTuple_GetItem((*plain_types_by_id).ptr(), type_class);
  if (!plain.is_none()) return nb::borrow(plain);
  if (const ExtensionLabel* label = extension_label(type)) {
    return (*make_extension)(label->name, from_data_type(storage_type(type)), label->metadata);
  }
  const nb::handle make = PyTuple_GetItem((*classes_by_id).ptr(), type_class);
  switch (type.id()) {
    case TypeId::Decimal: return make(type.precision(), type.scale());
    case TypeId::Datetime:
      if (!type.time_zone().empty()) return make(unit_text(type.time_unit()), type.time_zone());
      [[fallthrough]];
    case TypeId::Duration: return make(unit_text(type.time_unit()));
    case TypeId::Categorical:
    case TypeId::Enum: return make.attr("_from_labels")(Labels{type});
    case TypeId::List: return make(from_data_type(type.inner()));
    case TypeId::Array: return make(from_data_type(type.inner()), type.array_size());
    case TypeId::Map: {
      const auto entry = type.inner().fields();
      return make(from_data_type(entry[0].type), from_data_type(entry[1].type));
    }
    case TypeId::Struct:
      return make(from_schema(Schema(std::vector(type.fields().begin(), type.fields().end()))));
    default: FRAZIL_UNREACHABLE();
  }
}

nb::dict from_schema(const Schema& schema) {
  nb::dict result;
  for (const Field& field : schema) result[nb::cast(field.name)] = from_data_type(field.type);
  return result;
}

Schema to_schema(nb::handle mapping) {
  Schema schema;
  for (const nb::handle item : mapping.attr("items")()) {
    schema.add({nb::cast<std::string>(item[0]), to_data_type(item[1])});
  }
  return schema;
}

void bind_types(nb::module_& module) {
  module.def("set_read_as_storage", set_read_as_storage);
  module.def("supertype", [](nb::handle dtypes) {
    std::optional<DataType> common = Null;
    for (const nb::handle dtype : dtypes) {
      if (common) common = supertype(*common, to_data_type(dtype));
    }
    return common ? from_data_type(*common) : nb::none();
  });
  nb::class_<Labels>(module, "Labels")
      .def_static("named",
                  [](const std::string& name, const std::string& space, nb::handle physical) {
                    const TypeId codes = to_data_type(physical).id();
                    return Labels{Categorical(Categories::named(name, space, codes))};
                  })
      .def_static("frozen",
                  [](const std::vector<std::string>& labels) { return Labels{Enum(labels)}; })
      .def("name", [](const Labels& self) { return self.type.categories()->name(); })
      .def("namespace", [](const Labels& self) { return self.type.categories()->name_space(); })
      .def("physical",
           [](const Labels& self) {
             return from_data_type(DataType(self.type.categories()->physical()));
           })
      .def("to_series",
           [](const Labels& self) { return Series("category", self.type.categories()->labels()); });
}

}  // namespace frazil::binding

#include "binding/records.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "frazil/base/check.h"

namespace frazil::binding {
namespace {

// Which item of a row belongs to which field. Named tuples go by their names if they have those of
// the fields, or else those of the first named tuple, which the fields rename.
class ItemOrder {
 public:
  ItemOrder(const std::vector<std::string>& names, bool may_rename)
      : names_(names), renamed_(may_rename ? std::vector<std::string>() : names) {}

  const std::vector<size_t>& of(PyObject* row) {
    const auto [entry, is_new] = by_class_.try_emplace(Py_TYPE(row));
    if (is_new) entry->second = positions_in(row);
    return entry->second;
  }

 private:
  std::vector<size_t> positions_in(nb::handle row) {
    std::vector<size_t> positions(names_.size());
    std::iota(positions.begin(), positions.end(), 0);
    std::vector<std::string> own;
    if (!is_named_tuple(row) || !nb::try_cast(row.attr("_fields"), own) ||
        own.size() != names_.size()) {
      return positions;
    }
    const bool has_names = std::ranges::is_permutation(own, names_);
    if (renamed_.empty()) renamed_ = has_names ? names_ : own;
    const bool is_renamed = std::ranges::is_permutation(own, renamed_);
    const std::vector<std::string>& wanted = has_names ? names_ : renamed_;
    for (size_t k = 0; k < wanted.size(); ++k) {
      const auto at = static_cast<size_t>(std::ranges::find(own, wanted[k]) - own.begin());
      if (at == own.size() || at == k) continue;
      if (!has_names && !is_renamed) {
        fail<SchemaError>("a '{}' has other fields than the other rows, and '{}' in another place",
                          class_name_of(row), wanted[k]);
      }
      positions[k] = at;
    }
    return positions;
  }

  const std::vector<std::string>& names_;
  std::vector<std::string> renamed_;
  std::map<PyTypeObject*, std::vector<size_t>> by_class_;
};

void discover_names(const PythonValues& records, std::vector<std::string>& names) {
  nb::dict seen;
  for (const std::string& name : names) seen[nb::cast(name)] = nb::none();
  const auto add = [&](nb::handle key) {
    if (seen.contains(key)) return;
    if (!nb::isinstance<nb::str>(key)) {
      raise_python(PyExc_TypeError,
                   fmt::format("a field's name must be a str, not '{}'", class_name_of(key)));
    }
    seen[key] = nb::none();
    names.push_back(nb::cast<std::string>(key));
  };
  for (size_t i = 0; i < records.size(); ++i) {
    if (records.kind(i) == Kind::Dict) {
      for (const auto [key, value] : nb::borrow<nb::dict>(records[i])) add(key);
    } else if (names.empty() && is_named_tuple(records[i])) {
      for (const nb::handle key : nb::object(nb::handle(records[i]).attr("_fields"))) add(key);
    }
  }
}

}  // namespace

bool is_named_tuple(nb::handle value) {
  return PyTuple_Check(value.ptr()) && !PyTuple_CheckExact(value.ptr()) &&
         nb::hasattr(value, "_fields");
}

std::vector<PythonValues> split_fields(const PythonValues& records, std::vector<std::string>& names,
                                       bool discover) {
  if (discover) discover_names(records, names);
  std::vector<nb::object> keys;
  std::vector<PythonValues> fields(names.size());
  for (size_t k = 0; k < names.size(); ++k) {
    keys.push_back(nb::cast(names[k]));
    fields[k].reserve(records.size());
  }
  ItemOrder order(names, /*may_rename=*/(records.kinds() & bit_of(Kind::Dict)) == 0);
  for (size_t i = 0; i < records.size(); ++i) {
    if (records.is_list(i)) {
      const nb::object items = checked(PySequence_Tuple(records[i]));
      if (nb::len(items) != names.size()) {
        fail<ShapeError>("row {} has {} values, where {} are expected", i, nb::len(items),
                         names.size());
      }
      const std::vector<size_t>& positions = order.of(records[i]);
      for (size_t k = 0; k < names.size(); ++k) {
        fields[k].push_back(PyTuple_GetItem(items.ptr(), positions[k]));
      }
      continue;
    }
    const bool is_dict = records.kind(i) == Kind::Dict;
    for (size_t k = 0; k < names.size(); ++k) {
      PyObject* value = is_dict ? PyDict_GetItem(records[i], keys[k].ptr()) : nullptr;
      fields[k].push_back(value != nullptr ? value : Py_None);
    }
  }
  return fields;
}

}  // namespace frazil::binding

// Nested dicts as flat ones, with a key for each path of keys.

#include <nanobind/stl/optional.h>

#include "binding/module.h"
#include "frazil/base/check.h"

namespace frazil::binding {
namespace {

struct Flattener {
  nb::str separator;
  std::optional<int> max_level;
  nb::handle encoder;  // For the dicts below `max_level`.

  // A record's own values come before those that were nested.
  nb::dict flatten(nb::handle record) const {
    nb::dict own;
    nb::dict nested;
    add(record, nb::str(""), 0, own, nested);
    own.update(nested);
    return own;
  }

  void add(nb::handle record, const nb::str& prefix, int level, nb::dict& plain,
           nb::dict& nested) const {
    if (level > kMaxTypeDepth) {
      fail<InvalidOperationError>("dicts can be nested at most {} deep", kMaxTypeDepth);
    }
    // A copy, since the encoder may change the record.
    for (const nb::handle item : checked(PyMapping_Items(record.ptr()))) {
      const nb::object key = prefix + nb::str(nb::handle(nb::object(item[0])));
      const nb::object value = item[1];
      if (!PyDict_Check(value.ptr())) {
        plain[key] = value;
      } else if (level == max_level) {
        nested[key] = encoder(value);
      } else {
        add(value, nb::str(key + separator), level + 1, nested, nested);
      }
    }
  }
};

}  // namespace

void bind_nested_dicts(nb::module_& module) {
  module.def(
      "flatten_dicts",
      [](nb::handle records, const nb::str& separator, std::optional<int> max_level,
         nb::handle encoder) {
        const Flattener flattener{separator, max_level, encoder};
        nb::list flat;
        for (const nb::handle record : records) flat.append(flattener.flatten(record));
        return flat;
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace frazil::binding

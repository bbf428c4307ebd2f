// Nested dicts as flat ones, with a key for each path of keys.

#include <nanobind/stl/optional.h>

#include "binding/module.h"
#include "frazil/base/check.h"

namespace frazil::binding {
namespace {

void add_once(nb::dict& flat, nb::handle key, nb::handle value) {
  const size_t before = flat.size();
  flat[key] = value;
  if (flat.size() == before) {
    fail<DuplicateError>(
        "two paths of keys give the name '{}': rename one, or pass another `separator`",
        text_of(key));
  }
}

struct Flattener {
  nb::str separator;
  std::optional<int> max_level;
  nb::handle encoder;  // For the dicts below `max_level`.

  // A record's own values come before those that were nested.
  nb::dict flatten(nb::handle record) const {
    nb::dict own;
    nb::dict nested;
    add(record, nb::str(""), 0, own, nested);
    for (const auto [key, value] : nested) add_once(own, key, value);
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
        add_once(plain, key, value);
      } else if (level == max_level) {
        add_once(nested, key, encoder(value));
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

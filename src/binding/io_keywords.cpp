#include "binding/io_keywords.h"

#include "frazil/base/check.h"

namespace frazil::binding {

void Keywords::convert(const char* name, nb::handle value, char& out) {
  std::string text;
  if (!nb::try_cast(value, text)) refuse(name, value);
  if (text.size() != 1) {
    fail<ArgumentError>("`{}` must be a single byte character, but '{}' has {} bytes", name, text,
                        text.size());
  }
  out = text[0];
}

void Keywords::convert(const char* name, nb::handle value, size_t& out) {
  if (nb::try_cast(value, out)) return;
  if (PyLong_Check(value.ptr()))
    fail<ArgumentError>("`{}` cannot be {}", name, nb::repr(value).c_str());
  refuse(name, value);
}

void Keywords::refuse(const char* name, nb::handle value) {
  raise_python(PyExc_TypeError, fmt::format("`{}` cannot be {}", name, nb::repr(value).c_str()));
}

std::string to_path(nb::handle path) {
  static Imported encode("os", "fsencode");
  const auto bytes = nb::cast<nb::bytes>((*encode)(path));
  return {bytes.c_str(), bytes.size()};
}

nb::object from_path(const std::string& path) {
  return checked(PyUnicode_DecodeFSDefaultAndSize(path.data(), std::ssize(path)));
}

}  // namespace frazil::binding

// Reads a dict of Python keywords into the engine's option structs. All of it needs the GIL.
#pragma once

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding/types.h"
#include "frazil/io/option_fields.h"
#include "frazil/io/scan_options.h"

namespace frazil::binding {

class Keywords {
 public:
  explicit Keywords(nb::handle keywords) : keywords_(nb::cast<nb::dict>(keywords)) {}

  bool has(const char* name) const { return keywords_.contains(name); }
  // None for one that is missing.
  nb::object operator[](const char* name) const {
    return has(name) ? nb::object(keywords_[name]) : nb::none();
  }

  // Leaves `out` as it is for None. Raises TypeError or ValueError.
  template <typename T>
  void read(const char* name, T& out) const {
    if (const nb::object value = (*this)[name]; !value.is_none()) convert(name, value, out);
  }

 private:
  template <typename T>
  static void convert(const char* name, nb::handle value, T& out) {
    if (!nb::try_cast(value, out)) refuse(name, value);
  }
  template <typename T>
  static void convert(const char* name, nb::handle value, std::optional<T>& out) {
    convert(name, value, out.emplace());
  }
  static void convert(const char* /*name*/, nb::handle value, bool& out) {
    out = bool(nb::bool_(value));
  }
  static void convert(const char* /*name*/, nb::handle value, Schema& out) {
    out = to_schema(value);
  }
  static void convert(const char* /*name*/, nb::handle value, std::vector<DataType>& out) {
    for (const nb::handle type : value) out.push_back(to_data_type(type));
  }
  static void convert(const char* name, nb::handle value, Separator& out) {
    convert(name, value, out.text);
  }
  static void convert(const char* name, nb::handle value, char& out);
  static void convert(const char* name, nb::handle value, size_t& out);
  [[noreturn]] static void refuse(const char* name, nb::handle value);

  nb::dict keywords_;
};

// `options`, with each field that a keyword gives.
template <typename Settings>
Settings read_fields(const Keywords& keywords, Settings options = {}) {
  for_each_field(options, [&](const char* name, auto& field) { keywords.read(name, field); });
  return options;
}

// The bytes that name a file, and back.
std::string to_path(nb::handle path);
nb::object from_path(const std::string& path);

void bind_scans(nb::module_& module);
void bind_sinks(nb::module_& module);
void bind_sources(nb::module_& module);

}  // namespace frazil::binding

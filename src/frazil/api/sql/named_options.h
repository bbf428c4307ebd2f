// The named options of read_csv(...), COPY and SET, read into C++ values.
#pragma once

#include <algorithm>
#include <map>

#include "frazil/column/schema.h"
#include "frazil/frontend/sql/ast.h"
#include "frazil/io/scan_options.h"

namespace frazil::sql_frontend {

class NamedOptions {
 public:
  // Takes those that have a name. Other dialects' names for them become Python's.
  explicit NamedOptions(std::span<const Aliased> arguments);

  // Leaves `out` as it is if the option was not given. Says whether it was.
  template <typename T>
  bool operator()(const char* name, T& out) const {
    if (std::ranges::count(known_, std::string_view(name)) == 0) known_.emplace_back(name);
    const auto found = given_.find(name);
    if (found == given_.end()) return false;
    pointing_errors_to(found->second.span, [&] { convert(found->second.value, out); });
    return true;
  }
  // Throws for an option that nothing has asked for.
  void check_all_read(std::string_view owner) const;

  static void convert(const Scalar& value, bool& out) { out = value.as_bool(); }
  static void convert(const Scalar& value, std::string& out) { out = value.as_string(); }
  static void convert(const Scalar& value, int& out);
  static void convert(const Scalar& value, size_t& out);
  static void convert(const Scalar& value, char& out);
  static void convert(const Scalar& value, Separator& out);
  static void convert(const Scalar& value, DataType& out);
  // These two take a struct: {'name': 'value'}.
  static void convert(const Scalar& value, Schema& out);
  static void convert(const Scalar& value, std::map<std::string, std::string>& out);
  template <typename T>
  static void convert(const Scalar& value, std::optional<T>& out) {
    value.is_null() ? out.reset() : convert(value, out.emplace());
  }
  // One value is a list of one.
  template <typename T>
  static void convert(const Scalar& value, std::vector<T>& out) {
    const Column items =
        value.type().id() == TypeId::List ? value.column().elements_at(0) : value.column();
    for (size_t i = 0; i < items.size(); ++i) convert(Scalar::at(items, i), out.emplace_back());
  }

 private:
  struct Given {
    Scalar value;
    Span span;
  };

  std::map<std::string, Given> given_;
  mutable std::vector<std::string> known_;
};

}  // namespace frazil::sql_frontend

// SQLContext is bound as `_core.SqlContext`. Parameters come as a list and a dict of literals.

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding/syntax.h"
#include "frazil/api/sql.h"

namespace frazil::binding {
namespace {

using Positional = std::vector<Expr>;
using ByName = std::map<std::string, Expr>;

}  // namespace

void bind_sql(nb::module_& module) {
  nb::class_<SQLContext>(module, "SqlContext")
      .def("__init__", [](SQLContext* self, bool reads,
                          bool writes) { new (self) SQLContext({reads, writes}); })
      .def("register", [](SQLContext& self, const std::string& name,
                          const LazyFrame& rows) { self.register_table(name, rows); })
      .def("register", [](SQLContext& self, const std::string& name,
                          const DataFrame& rows) { self.register_table(name, rows); })
      .def("unregister", [](SQLContext& self, const std::string& name) { self.unregister(name); })
      .def("tables", &SQLContext::tables)
      .def("execute", [](SQLContext& self, std::string statement, const Positional& positional,
                         const ByName& named) {
        const QueryOptions options = interruptible();
        return without_gil(
            [&] { return self.execute(std::move(statement), {positional, named}, options); });
      });
  module.def("sql_tables",
             [](std::string statement, const Positional& positional, const ByName& named) {
               return SQLContext::tables_in(std::move(statement), {positional, named});
             });
  module.def("sql_expression", sql_expr);
  module.def("sql_function_list", sql_function_list);
}

}  // namespace frazil::binding

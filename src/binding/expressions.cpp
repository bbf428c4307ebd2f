// Expressions that are more than a name with arguments: those that hold a Python function or other
// expressions, and questions about an expression.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding/syntax.h"
#include "binding/types.h"
#include "frazil/api/expr_meta.h"
#include "frazil/api/functions.h"
#include "frazil/api/series.h"
#include "frazil/base/regex_syntax.h"
#include "frazil/function/user_function.h"
#include "frazil/function/window/random.h"
#include "frazil/syntax/rewriting.h"

namespace frazil::binding {
namespace {

// Takes a list of `_core.Series` and returns one; or, to expand, nodes and types for a node.
class PythonFunction final : public UserFunction {
 public:
  explicit PythonFunction(nb::object function) : function_(std::move(function)) {}
  ~PythonFunction() override {
    if (!nb::is_alive()) {
      function_.release();
      return;
    }
    const nb::gil_scoped_acquire gil;
    function_.reset();
  }

  Column run(std::span<const Column> arguments, std::span<const std::string> names) const override {
    const nb::gil_scoped_acquire gil;
    nb::list inputs;
    for (size_t i = 0; i < arguments.size(); ++i) inputs.append(Series(names[i], arguments[i]));
    return nb::cast<const Series&>(function_(inputs)).values().contiguous();
  }

  ExprPtr expand(std::span<const ExprPtr> arguments,
                 std::span<const DataType> types) const override {
    const nb::gil_scoped_acquire gil;
    nb::list inputs;
    for (size_t i = 0; i < arguments.size(); ++i) {
      inputs.append(nb::make_tuple(Expr(arguments[i]), from_data_type(types[i])));
    }
    return nb::cast<const Expr&>(function_(inputs)).node();
  }

 private:
  nb::object function_;
};

void bind_meta(nb::module_& module) {
  const auto with_schema = [](bool (MetaExpr::*ask)(const std::optional<Schema>&) const) {
    return [ask](const MetaExpr& self, nb::handle schema) {
      return (self.*ask)(schema.is_none() ? std::nullopt : std::optional(to_schema(schema)));
    };
  };
  nb::class_<MetaExpr>(module, "Meta")
      .def(nb::init<Expr>())
      .def("is_scalar", with_schema(&MetaExpr::is_scalar), nb::arg().none())
      .def("is_length_preserving", with_schema(&MetaExpr::is_length_preserving), nb::arg().none())
      .def("is_known_length", with_schema(&MetaExpr::is_known_length), nb::arg().none())
      .def("is_row_separable", with_schema(&MetaExpr::is_row_separable), nb::arg().none())
      .def("has_multiple_outputs", &MetaExpr::has_multiple_outputs)
      .def("is_column_selection", &MetaExpr::is_column_selection)
      .def("is_literal", &MetaExpr::is_literal)
      .def("is_regex_projection", &MetaExpr::is_regex_projection)
      .def("output_name", &MetaExpr::output_name)
      .def("root_names", &MetaExpr::root_names)
      .def("pop", &MetaExpr::pop)
      .def("undo_aliases", &MetaExpr::undo_aliases)
      .def("tree_format", &MetaExpr::tree_format);
}

}  // namespace

void bind_expressions(nb::module_& module) {
  bind_meta(module);
  module.def(
      "call_user",
      [](std::string name, nb::handle arguments, nb::handle options, nb::object function) {
        Options all = to_options(options);
        all.set("function", std::shared_ptr<const Callback>(
                                std::make_shared<PythonFunction>(std::move(function))));
        return Expr(make_expr(std::move(name), to_nodes(arguments), std::move(all)));
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("list_call", [](std::string name, const Expr& lists, const Expr& inner) {
    return Expr(make_list_call(std::move(name), lists.node(), inner.node()));
  });
  module.def("struct_call", [](std::string name, const Expr& structs, nb::handle fields) {
    return Expr(make_struct_call(std::move(name), structs.node(), to_nodes(fields)));
  });
  module.def("fields", [](const Expr& structs, const Expr& selector) {
    return Expr(make_fields(structs.node(), selector.node()));
  });
  module.def("rolling", [](const Expr& inner, const Expr& index, nb::handle options) {
    return Expr(make_rolling(inner.node(), index.node(), to_options(options)));
  });
  module.def("format", [](const std::string& text, const std::vector<Expr>& values) {
    return frazil::format(text, {values.begin(), values.end()});
  });
  module.def("escape_regex", [](const std::string& text) { return escape_pattern(text); });
  module.def("set_random_seed", set_random_seed);
}

}  // namespace frazil::binding

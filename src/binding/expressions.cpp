// Expressions that are more than a name with arguments: those that hold a Python function or other
// expressions, and questions about an expression.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding/serial.h"
#include "binding/syntax.h"
#include "binding/types.h"
#include "frazil/api/expr_meta.h"
#include "frazil/api/functions.h"
#include "frazil/api/series.h"
#include "frazil/base/error.h"
#include "frazil/base/tree.h"
#include "frazil/frontend/frame/piped_steps.h"
#include "frazil/frontend/frame/resolver.h"
#include "frazil/function/registry.h"
#include "frazil/function/rows/random.h"
#include "frazil/function/user_function.h"
#include "frazil/syntax/rewriting.h"
#include "frazil/text/regex_syntax.h"

namespace frazil::binding {
namespace {

// Takes a list of `_core.Series` and returns one; or, to expand, nodes and types for a node; or a
// plan and its schema for a plan.
class PythonFunction final : public UserFunction, public StepMaker {
 public:
  explicit PythonFunction(nb::object function) : function_(share(std::move(function))) {}

  Column run(std::span<const Column> arguments, std::span<const std::string> names) const override {
    const HeldGil gil;
    nb::list inputs;
    for (size_t i = 0; i < arguments.size(); ++i) inputs.append(Series(names[i], arguments[i]));
    return nb::cast<const Series&>(call_python(function(), inputs)).values().contiguous();
  }

  ExprPtr expand(std::span<const ExprPtr> arguments,
                 std::span<const DataType> types) const override {
    const HeldGil gil;
    nb::list inputs;
    for (size_t i = 0; i < arguments.size(); ++i) {
      inputs.append(nb::make_tuple(Expr(arguments[i]), from_data_type(types[i])));
    }
    return nb::cast<const Expr&>(call_python(function(), inputs)).node();
  }

  StepPtr make_steps(const StepPtr& input, const Schema& schema) const override {
    const HeldGil gil;
    return nb::cast<const LazyFrame&>(
               call_python(function(), LazyFrame::from_plan(input), from_schema(schema)))
        .plan();
  }

  const nb::object& function() const { return *function_; }

 private:
  std::shared_ptr<const nb::object> function_;
};

Options with_function(nb::handle options, nb::object function) {
  Options all = to_options(options);
  if (function.is_none()) return all;
  all.set("function", python_callback(std::move(function)));
  return all;
}

// Version 1 of a pickled expression is a list of its nodes, each after its arguments, as
// (name, positions of the arguments, options, the user's function or None).
constexpr int kPickleVersion = 1;

nb::object from_option(const Option& option) {
  return std::visit(
      []<typename T>(const T& value) -> nb::object {
        if constexpr (std::is_same_v<T, DataType>) {
          return from_data_type(value);
        } else if constexpr (std::is_same_v<T, Column>) {
          return nb::module_::import_("frazil.series")
              .attr("Series")
              .attr("_wrap")(Series("", value));
        } else if constexpr (std::is_same_v<T, ExprPtr>) {
          return nb::cast(Expr(value));
        } else if constexpr (std::is_same_v<T, std::shared_ptr<const Callback>>) {
          const nb::object function = object_of(*value);
          if (!function) throw nb::type_error("cannot pickle a C++ function");
          return nb::module_::import_("frazil.serial").attr("ByValue")(function);
        } else if constexpr (std::is_same_v<T, Option::List>) {
          nb::list items;
          for (const Option& item : value) items.append(from_option(item));
          return items;
        } else if constexpr (std::is_same_v<T, std::monostate>) {
          return nb::none();
        } else {
          return nb::cast(value);
        }
      },
      option.value());
}

nb::tuple node_state(const Expr& root) {
  nb::list nodes;
  fold_tree<size_t>(
      root.node(), arguments_of, [&](const ExprPtr& node, const std::vector<size_t>& arguments) {
        nb::dict options;
        for (const auto& [name, value] : node->options) {
          options[name.c_str()] = from_option(value);
        }
        // A call of SQL has a function's name there, which stays an option.
        const nb::object function =
            node->name == "sql" ? nb::none() : options.attr("pop")("function", nb::none());
        nodes.append(nb::make_tuple(node->name, arguments, options, function));
        return nodes.size() - 1;
      });
  return nb::make_tuple(kPickleVersion, nodes);
}

void restore_node(Expr& self, const nb::tuple& state) {
  if (!nb::object(state[0]).equal(nb::int_(kPickleVersion))) {
    throw ComputeError("this expression was pickled by a newer version of frazil");
  }
  std::vector<ExprPtr> nodes;
  for (const nb::handle node : state[1]) {
    std::vector<ExprPtr> arguments;
    for (const nb::handle position : node[1])
      arguments.push_back(nodes.at(nb::cast<size_t>(position)));
    nodes.push_back(make_expr(nb::cast<std::string>(node[0]), std::move(arguments),
                              with_function(node[2], node[3])));
  }
  new (&self) Expr(nodes.at(nodes.size() - 1));
}

nb::dict describe_options(const OptionSpecs& specs) {
  nb::dict options;
  for (const OptionSpec& spec : specs) {
    nb::dict one;
    one["default"] = from_option(spec.default_value);
    one["required"] = spec.is_required;
    one["choices"] = from_option(spec.choices);
    options[nb::cast(std::string(spec.name))] = one;
  }
  return options;
}

// For the tests that check the APIs and the kernels against what is declared.
nb::dict declarations() {
  nb::dict functions;
  for (const std::string& name : Registry::instance().names()) {
    const Function& function = Registry::instance().at(name);
    nb::dict one;
    one["arguments"] = nb::make_tuple(function.arity.least, function.arity.most);
    one["options"] = describe_options(function.options);
    one["internal"] = function.has(kInternal);
    one["propagates_nulls"] = function.has(kPropagatesNulls);
    functions[name.c_str()] = one;
  }
  nb::dict steps;
  for (const auto& [name, step] : step_declarations())
    steps[name.c_str()] = describe_options(step.options);
  nb::dict all;
  all["functions"] = functions;
  all["steps"] = steps;
  return all;
}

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

std::shared_ptr<const Callback> python_callback(nb::object function) {
  if (auto plugin = plugin_in(function)) return plugin;
  return std::make_shared<PythonFunction>(std::move(function));
}

nb::object object_of(const Callback& callback) {
  const nb::object* function = python_function(callback);
  return function != nullptr ? *function : handle_of_plugin(callback);
}

const nb::object* python_function(const Callback& callback) {
  const auto* function = dynamic_cast<const PythonFunction*>(&callback);
  return function != nullptr ? &function->function() : nullptr;
}

void bind_expressions(nb::module_& module) {
  bind_meta(module);
  module.def("_declarations", declarations);
  nb::borrow<nb::class_<Expr>>(nb::type<Expr>())
      .def("__getstate__", node_state)
      .def("__setstate__", restore_node);
  module.def(
      "call_user",
      [](std::string name, nb::handle arguments, nb::handle options, nb::object function) {
        return Expr(make_expr(std::move(name), to_nodes(arguments),
                              with_function(options, std::move(function))));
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
  module.def("cumulative_eval", &Expr::cumulative_eval);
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

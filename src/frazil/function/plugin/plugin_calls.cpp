// The registry's functions that call a compiled plugin.
#include "frazil/function/cast.h"
#include "frazil/function/plugin/plugin.h"
#include "frazil/function/plugin/wrong_type.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/segments.h"
#include "frazil/function/supertype.h"
#include "frazil/function/user_function.h"

namespace frazil {
namespace {

struct PluginCall {
  std::shared_ptr<const Plugin> function;
  std::vector<Field> fields = {};
  std::string signature = {};  // All that the result's type can depend on, but for the rows.
  DataType type = {};

  Column operator()(Columns arguments) const {
    const Column result = function->run(arguments, fields);
    if (differs_only_by_nulls(result.type(), type)) return cast_column(result, type);
    function->note_true_type(signature, result.type());
    fail<WrongDeclaredType>(
        "the plugin's `{}` declared the type {}, but gave {}; `collect` allows for that, and this "
        "query does if it is run again",
        function->name(), type.to_string(), result.type().to_string());
  }
};

// A literal arrives with one row, and a result of one row stands for all.
Elementwise plugin_on_batches(PluginCall plugin, std::span<const Argument> arguments) {
  std::vector<bool> is_literal;
  for (const Argument& argument : arguments) is_literal.push_back(argument.literal.has_value());
  return [plugin = std::move(plugin), is_literal](Columns columns) {
    const size_t rows = columns[0].size();
    if (rows == 0) return Column::empty(plugin.type);
    std::vector<Column> given(columns.begin(), columns.end());
    for (size_t i = 0; i < given.size(); ++i) {
      if (is_literal[i]) given[i] = given[i].slice(0, 1);
    }
    const Column result = plugin(given);
    if (result.size() == rows) return result;
    if (result.size() == 1) return Column::constant(result, rows);
    fail<ComputeError>(
        "the plugin's `{}` is said to be elementwise, but gave {} values for {} rows",
        plugin.function->name(), result.size(), rows);
  };
}

// Calls are equal, and so are worked out once, only if they hold the very same object.
ExprPtr call_of_its_own(const Call& call, const Plugin& plugin) {
  Options options = call.options.given();
  options.set("function", std::shared_ptr<const Callback>(std::make_shared<Plugin>(plugin)));
  options.set("is_deterministic", true);
  return make_expr(std::string(call.name), all_arguments(call), std::move(options));
}

Binding bind_plugin(const Call& call) {
  PluginCall plugin{std::dynamic_pointer_cast<const Plugin>(
      call.options.get<std::shared_ptr<const Callback>>("function"))};
  if (!plugin.function) fail<ArgumentError>("`function` is not one of a plugin");
  if (!call.options.get<bool>("is_deterministic"))
    return rewrite(call_of_its_own(call, *plugin.function));
  std::vector<DataType> casts;
  if (call.options.get<bool>("cast_to_supertype")) {
    casts.assign(call.arguments.size(), common_type(call));
  }
  for (const Argument& argument : call.arguments) {
    plugin.fields.push_back({argument.name, casts.empty() ? argument.type : casts[0]});
    plugin.signature +=
        fmt::format("{} {} {};", argument.name, argument.type.hash(),
                    argument.literal ? Option(argument.literal->column()).hash() : 0);
  }
  const DataType declared = plugin.function->result_type(plugin.fields);
  plugin.type = plugin.function->true_type(plugin.signature).value_or(declared);

  const bool is_scalar = call.options.get<bool>("returns_scalar");
  const bool is_elementwise = call.options.get<bool>("is_elementwise") && !is_scalar &&
                              !call.options.get<bool>("changes_length");
  Binding binding =
      is_elementwise ? fallible({plugin.type, plugin_on_batches(plugin, call.arguments)})
                     : call_on_each_segment(plugin.type, is_scalar, plugin, "group by more keys");
  binding.casts = std::move(casts);
  return binding;
}

const FunctionFamily kFamily([](Registry& registry) {
  const Declaration declaration = {
      .options = {required("function", OptionKind::Function),
                  {"function_name", OptionKind::Text},  // Only for messages.
                  {"is_elementwise", false},
                  {"changes_length", false},
                  {"returns_scalar", false},
                  {"cast_to_supertype", false},
                  {"is_deterministic", true}},
      .properties = kInternal};
  // A selector gives one call all its columns, or a call for each.
  registry.add("plugin", Arity::variadic(), bind_plugin, declaration);
  registry.add("plugin_for_each", {1, Arity::kUnlimited}, bind_plugin, declaration);
});

}  // namespace
}  // namespace frazil

#include "binding/option_kinds.h"

#include <algorithm>

#include "binding/syntax.h"
#include "frazil/base/check.h"
#include "frazil/frontend/frame/resolver.h"
#include "frazil/function/registry.h"
#include "frazil/syntax/option_kinds.h"

namespace frazil::binding {
namespace {

Imported argument_type_error("frazil.exceptions", "ArgumentTypeError");

[[noreturn]] void refuse(const std::string& message) {
  raise_python((*argument_type_error).ptr(), message);
}

void check_kind(const OptionSpec& spec, const Option& value) {
  try {
    check_option_kind(spec, value);
  } catch (const ArgumentError& error) {
    refuse(error.what());
  }
}

Options to_declared_options(nb::handle options, const OptionSpecs& specs) {
  Options result = to_options(options);
  for (const auto [key, given] : nb::borrow<nb::dict>(options)) {
    const std::string_view name = nb::borrow<nb::str>(key).c_str();
    const auto spec = std::ranges::find(specs, name, &OptionSpec::name);
    if (spec == specs.end()) continue;
    const bool is_number = spec->kind == OptionKind::Integer || spec->kind == OptionKind::Number;
    if (given.is_none()) {
      if (spec->is_required || !spec->default_value.is_none())
        refuse(fmt::format("`{}` cannot be None", name));
    } else if (is_number && PyBool_Check(given.ptr())) {
      result.set(std::string(name), given.is(nb::bool_(true)) ? 1 : 0);
    } else {
      check_kind(*spec, *result.find(name));
    }
  }
  return result;
}

}  // namespace

Options to_function_options(nb::handle options, const std::string& function) {
  // Selectors and the like are no functions of the registry.
  static const auto& names = *new std::vector(Registry::instance().names());
  if (options.is_none() || nb::len(options) == 0 || !std::ranges::binary_search(names, function))
    return to_options(options);
  return to_declared_options(options, Registry::instance().at(function).options);
}

Options to_step_options(nb::handle options, const std::string& step) {
  const auto declared = step_declarations().find(step);
  if (options.is_none() || declared == step_declarations().end()) return to_options(options);
  return to_declared_options(options, declared->second.options);
}

}  // namespace frazil::binding

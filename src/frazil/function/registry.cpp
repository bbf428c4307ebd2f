#include "frazil/function/registry.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/function/extensions.h"

namespace frazil {
namespace {

Registry& mutable_registry() {
  static Registry& registry = *new Registry;
  return registry;
}

}  // namespace

void Call::refuse() const {
  std::string types;
  std::string names;
  for (const Argument& argument : arguments) {
    types += fmt::format("{}`{}`", types.empty() ? "" : " and ", argument.type.short_name());
    names += fmt::format("{}'{}'", names.empty() ? "" : ", ", argument.name);
  }
  fail<InvalidOperationError>("`{}` operation not supported for {} {} (of {})", name,
                              arguments.size() == 1 ? "dtype" : "dtypes", types, names);
}

const Registry& Registry::instance() { return mutable_registry(); }

void Registry::add(const std::string& name, Arity arity, std::function<Binding(const Call&)> bind) {
  const bool is_new = functions_.emplace(name, Function{arity, std::move(bind)}).second;
  FRAZIL_CHECK(is_new);
}

const Function* Registry::find(const std::string& name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? nullptr : &found->second;
}

std::vector<std::string> Registry::names() const {
  std::vector<std::string> names;
  names.reserve(functions_.size());
  for (const auto& [name, function] : functions_) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

Binding Registry::bind(const std::string& name, std::span<const Argument> arguments,
                       const Options& options) const {
  const Function* function = find(name);
  if (function == nullptr) fail<InvalidOperationError>("there is no function `{}`", name);
  if (arguments.size() < function->arity.least || arguments.size() > function->arity.most) {
    fail<InvalidOperationError>("`{}` cannot take {} arguments", name, arguments.size());
  }
  if (auto special = bind_on_extension({name, arguments, options})) return *std::move(special);
  Binding binding = function->bind({name, arguments, options});
  FRAZIL_CHECK(binding.casts.empty() || binding.casts.size() == arguments.size());
  return binding;
}

FunctionFamily::FunctionFamily(void (*add_functions)(Registry&)) noexcept {
  add_functions(mutable_registry());
}

}  // namespace frazil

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

void Registry::add(const std::string& name, Arity arity, BindStep bind, Declaration declaration) {
  Function function{std::move(declaration), name, arity, std::move(bind)};
  const bool is_new = functions_.emplace(name, std::move(function)).second;
  FRAZIL_CHECK(is_new);
}

void Registry::add(const std::string& name, Arity arity, BindStep bind, Properties properties) {
  add(name, arity, std::move(bind), {.properties = properties});
}

const Function& Registry::at(const std::string& name) const {
  const Function* function = find(name);
  if (function == nullptr) fail<InvalidOperationError>("there is no function `{}`", name);
  return *function;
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

Binding Function::bind(std::span<const Argument> arguments, const Options& given) const {
  if (arguments.size() < arity.least || arguments.size() > arity.most) {
    fail<InvalidOperationError>("`{}` cannot take {} arguments", name, arguments.size());
  }
  const DeclaredOptions declared = read(given);
  declared.check(name);
  const Call call{name, arguments, declared};
  if (auto special = bind_on_extension(call)) return *std::move(special);
  Binding binding = bind_step(call);
  FRAZIL_CHECK(binding.casts.empty() || binding.casts.size() == arguments.size());
  return binding;
}

Options options_for(const std::string& function, const Call& call) {
  return call.options.given_among(Registry::instance().at(function).options);
}

FunctionFamily::FunctionFamily(void (*add_functions)(Registry&)) noexcept {
  add_functions(mutable_registry());
}

}  // namespace frazil

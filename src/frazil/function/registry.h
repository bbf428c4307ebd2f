// All functions by name. Each family's file registers its own at start-up, with their declarations:
//
//   const FunctionFamily kFamily([](Registry& registry) {
//     registry.add("sqrt", 1, bind_sqrt, kPropagatesNulls);
//     registry.add("cum_sum", 1, bind_cum_sum, {.options = {{"reverse", false}}});
//   });
//
// Names are Python's, with the namespace ("str.contains"), and without a trailing underscore.
#pragma once

#include <unordered_map>

#include "frazil/base/export.h"
#include "frazil/function/common_options.h"
#include "frazil/function/declaration.h"
#include "frazil/function/function.h"

namespace frazil {

// How many arguments a function takes.
struct Arity {
  static constexpr size_t kUnlimited = SIZE_MAX;

  Arity(size_t count) : Arity(count, count) {}  // NOLINT(*-explicit-constructor)
  Arity(size_t least, size_t most) : least(least), most(most) {}
  // Any number of arguments, of which the first `fixed` are ordinary ones. A selector among the
  // rest expands to several arguments of one call, rather than to several calls.
  static Arity variadic(size_t least = 1, size_t fixed = 0) {
    Arity arity(least, kUnlimited);
    arity.first_variadic = fixed;
    return arity;
  }

  size_t least;
  size_t most;
  size_t first_variadic = kUnlimited;
};

using BindStep = std::function<Binding(const Call&)>;

struct Function : Declaration {
  // Checks the number of arguments and the options, then runs the bind step.
  Binding bind(std::span<const Argument> arguments, const Options& given) const;
  // A view of `given` with this function's defaults.
  DeclaredOptions read(const Options& given) const { return {given, options}; }

  std::string name;
  Arity arity;
  BindStep bind_step;
};

class Registry {
 public:
  // Complete once the library is loaded, and never changed after that.
  FRAZIL_EXPORT static const Registry& instance();

  void add(const std::string& name, Arity arity, BindStep bind, Declaration declaration = {});
  void add(const std::string& name, Arity arity, BindStep bind, Properties properties);

  const Function* find(const std::string& name) const;
  // Throws InvalidOperationError if there is no such function.
  FRAZIL_EXPORT const Function& at(const std::string& name) const;
  FRAZIL_EXPORT std::vector<std::string> names() const;

  Binding bind(const std::string& name, std::span<const Argument> arguments,
               const Options& options) const {
    return at(name).bind(arguments, options);
  }

 private:
  std::unordered_map<std::string, Function> functions_;
};

// For a rewrite into another function: those of the call's options that `function` takes too.
Options options_for(const std::string& function, const Call& call);

class FunctionFamily {
 public:
  explicit FunctionFamily(void (*add_functions)(Registry&)) noexcept;
};

}  // namespace frazil

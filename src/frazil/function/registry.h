// All functions by name. Each family's file registers its own at start-up:
//
//   const FunctionFamily kFamily([](Registry& registry) { registry.add("abs", 1, bind_abs); });
//
// Names are Python's, with the namespace ("str.contains"), and without a trailing underscore.
#pragma once

#include <unordered_map>

#include "frazil/function/function.h"

namespace frazil {

struct Arity {
  static constexpr size_t kUnlimited = SIZE_MAX;

  Arity(size_t count) : Arity(count, count) {}  // NOLINT(*-explicit-constructor)
  Arity(size_t least, size_t most) : least(least), most(most) {}
  // Any number, and a selector among them becomes several arguments rather than several calls.
  static Arity variadic(size_t least = 1) {
    Arity arity(least, kUnlimited);
    arity.absorbs_selectors = true;
    return arity;
  }

  size_t least;
  size_t most;
  bool absorbs_selectors = false;
};

struct Function {
  Arity arity;
  std::function<Binding(const Call&)> bind;
};

class Registry {
 public:
  // Complete once the library is loaded, and never changed after that.
  static const Registry& instance();

  void add(const std::string& name, Arity arity, std::function<Binding(const Call&)> bind);
  const Function* find(const std::string& name) const;
  std::vector<std::string> names() const;

  // Checks the name and the number of arguments, then runs the function's bind step.
  Binding bind(const std::string& name, std::span<const Argument> arguments,
               const Options& options) const;

 private:
  std::unordered_map<std::string, Function> functions_;
};

class FunctionFamily {
 public:
  explicit FunctionFamily(void (*add_functions)(Registry&)) noexcept;
};

}  // namespace frazil

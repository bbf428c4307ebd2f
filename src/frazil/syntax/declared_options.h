// The options that a function or a step accepts, and the way to read them.
//
//   OptionSpecs specs = {{"descending", false},                   // A flag, false by default.
//                        {"seed", OptionKind::Integer},           // Optional, with no default.
//                        required("dtype", OptionKind::Type),
//                        one_of("side", {"any", "left", "right"})};
//
// A default is written here and nowhere else in the engine. Expressions and steps keep only the
// options that were given, so defaults are neither printed nor stored.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frazil/syntax/options.h"

namespace frazil {

enum class OptionKind : uint8_t {
  Flag,
  Integer,
  Number,  // An integer or a float.
  Text,
  NumberOrText,
  Type,
  Expression,
  Function,
  // Each of these takes a list, or a single value as a list of one.
  Flags,
  Integers,
  Numbers,
  Texts,
  Expressions,
};

struct OptionSpec {
  // Takes its kind from its default.
  OptionSpec(std::string_view name, Option default_value);
  OptionSpec(std::string_view name, OptionKind kind, Option default_value = {});

  std::string_view name;  // Of a string literal, as are the choices.
  OptionKind kind;
  Option default_value;                   // None if it has no default.
  std::vector<std::string_view> choices;  // If not empty, the only texts that it takes.
  bool is_required = false;
};

using OptionSpecs = std::vector<OptionSpec>;

OptionSpec required(std::string_view name, OptionKind kind);
OptionSpec required(OptionSpec spec);
// A text among `choices`. The first is the default, unless another is named or it is none.
OptionSpec one_of(std::string_view name, std::vector<std::string_view> choices);
OptionSpec one_of(std::string_view name, std::vector<std::string_view> choices,
                  Option default_value);
OptionSpecs operator+(OptionSpecs first, const OptionSpecs& second);

// The options that were given, with the declared defaults behind them. This is a view of both, and
// cannot be copied, so that no kernel keeps it by mistake.
class DeclaredOptions {
 public:
  DeclaredOptions(const Options& given, const OptionSpecs& specs) : given_(given), specs_(specs) {}
  DeclaredOptions(const DeclaredOptions&) = delete;
  DeclaredOptions& operator=(const DeclaredOptions&) = delete;

  // Throws ArgumentError for an option that is unknown, of the wrong kind, or required and missing.
  // `owner` is the name of the function or step.
  void check(std::string_view owner) const;

  const Options& given() const { return given_; }
  const OptionSpecs& specs() const { return specs_; }
  Options with_defaults() const;
  // Those of the given options that `others` declares too.
  Options given_among(const OptionSpecs& others) const;

  // These two see only the given options.
  bool has(std::string_view name) const { return given_.has(name); }
  const Option* find(std::string_view name) const { return given_.find(name); }
  bool declares(std::string_view name) const;

  // The given value, or else the default. `T` is as for Options::get.
  template <typename T>
  T get(std::string_view name) const;
  // For a default that depends on the arguments or on other options, and so cannot be declared.
  template <typename T>
  T get_or(std::string_view name, T fallback) const {
    return given_.get<T>(name, std::move(fallback));
  }
  // For a bind step that several functions share. Gives T{} to those that lack the option.
  template <typename T>
  T get_if_declared(std::string_view name) const {
    return declares(name) ? get<T>(name) : T{};
  }
  // Empty if the option is neither given nor has a default.
  template <typename T>
  std::vector<T> list(std::string_view name) const;
  // The position of the option's text among its declared choices.
  size_t choice(std::string_view name) const;

 private:
  const OptionSpec& spec(std::string_view name) const;

  const Options& given_;
  const OptionSpecs& specs_;
};

}  // namespace frazil

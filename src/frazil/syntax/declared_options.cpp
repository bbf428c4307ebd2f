#include "frazil/syntax/declared_options.h"

#include <algorithm>
#include <array>

#include "frazil/base/check.h"
#include "frazil/base/error_context.h"
#include "frazil/syntax/option_kinds.h"

namespace frazil {
namespace {

template <typename... Alternatives>
bool holds_one_of(const Option& option) {
  return (std::holds_alternative<Alternatives>(option.value()) || ...);
}

bool is_single_value_of(OptionKind kind, const Option& option) {
  switch (kind) {
    case OptionKind::Flag:
    case OptionKind::Flags: return holds_one_of<bool>(option);
    case OptionKind::Integer:
    case OptionKind::Integers: return holds_one_of<int64_t>(option);
    case OptionKind::Number:
    case OptionKind::Numbers: return holds_one_of<int64_t, double>(option);
    case OptionKind::Text:
    case OptionKind::Texts: return holds_one_of<std::string>(option);
    case OptionKind::NumberOrText: return holds_one_of<int64_t, double, std::string>(option);
    case OptionKind::Type: return holds_one_of<DataType>(option);
    case OptionKind::Expression:
    case OptionKind::Expressions: return holds_one_of<ExprPtr>(option);
    case OptionKind::Function: return holds_one_of<std::shared_ptr<const Callback>>(option);
  }
  FRAZIL_UNREACHABLE();
}

OptionKind kind_of_default(const Option& value) {
  for (const OptionKind kind : {OptionKind::Flag, OptionKind::Integer, OptionKind::Number,
                                OptionKind::Text, OptionKind::Type}) {
    if (is_single_value_of(kind, value)) return kind;
  }
  FRAZIL_UNREACHABLE();
}

size_t position_among_choices(const OptionSpec& spec, const Option& option) {
  check_option_kind(spec, option);
  const auto& text = std::get<std::string>(option.value());
  const auto found = std::ranges::find(spec.choices, text);
  if (found != spec.choices.end()) return static_cast<size_t>(found - spec.choices.begin());
  std::string valid;
  for (const std::string_view choice : spec.choices)
    valid += fmt::format("{}'{}'", valid.empty() ? "" : ", ", choice);
  fail<ArgumentError>("`{}` must be one of {}, not '{}'", spec.name, valid, text);
}

[[noreturn]] void refuse_unknown_option(std::string_view owner, const std::string& name,
                                        const OptionSpecs& specs) {
  std::vector<std::string> known;
  known.reserve(specs.size());
  for (const OptionSpec& spec : specs) known.emplace_back(spec.name);
  throw explained(ArgumentError(fmt::format("`{}` has no option `{}`", owner, name)),
                  {.suggestions = near_spellings(name, known)});
}

const OptionSpec* find_spec(const OptionSpecs& specs, std::string_view name) {
  const auto found = std::ranges::find(specs, name, &OptionSpec::name);
  return found == specs.end() ? nullptr : &*found;
}

}  // namespace

void check_option_kind(const OptionSpec& spec, const Option& option) {
  // In the order of OptionKind.
  static constexpr std::array kExpected = {
      "a Boolean",   "an integer",    "a number",   "a string", "a number or a string",
      "a data type", "an expression", "a function", "Booleans", "integers",
      "numbers",     "strings",       "expressions"};
  const auto check = [&](const Option& value) {
    if (is_single_value_of(spec.kind, value)) return;
    fail<ArgumentError>("{} is not a valid value for `{}`, which takes {}", value.to_string(),
                        spec.name, kExpected.at(static_cast<size_t>(spec.kind)));
  };
  const auto* items = std::get_if<Option::List>(&option.value());
  if (items == nullptr || spec.kind < OptionKind::Flags) return check(option);
  for (const Option& item : *items) check(item);
}

OptionSpec::OptionSpec(std::string_view name, Option default_value)
    : name(name), kind(kind_of_default(default_value)), default_value(std::move(default_value)) {}

OptionSpec::OptionSpec(std::string_view name, OptionKind kind, Option default_value)
    : name(name), kind(kind), default_value(std::move(default_value)) {}

OptionSpec required(std::string_view name, OptionKind kind) { return required({name, kind}); }

OptionSpec required(OptionSpec spec) {
  spec.default_value = {};
  spec.is_required = true;
  return spec;
}

OptionSpec one_of(std::string_view name, std::vector<std::string_view> choices) {
  const std::string_view first = choices.at(0);
  return one_of(name, std::move(choices), first);
}

OptionSpec one_of(std::string_view name, std::vector<std::string_view> choices,
                  Option default_value) {
  OptionSpec spec(name, OptionKind::Text, std::move(default_value));
  spec.choices = std::move(choices);
  return spec;
}

OptionSpecs operator+(OptionSpecs first, const OptionSpecs& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void DeclaredOptions::check(std::string_view owner) const {
  for (const auto& [name, value] : given_) {
    const OptionSpec* spec = find_spec(specs_, name);
    if (spec == nullptr) refuse_unknown_option(owner, name, specs_);
    if (spec->choices.empty()) {
      check_option_kind(*spec, value);
    } else {
      position_among_choices(*spec, value);
    }
  }
  for (const OptionSpec& spec : specs_) {
    if (spec.is_required && !has(spec.name)) fail<ArgumentError>("`{}` is required", spec.name);
  }
}

Options DeclaredOptions::with_defaults() const {
  Options all = given_;
  for (const OptionSpec& spec : specs_) {
    if (!has(spec.name)) all.set(std::string(spec.name), spec.default_value);
  }
  return all;
}

Options DeclaredOptions::given_among(const OptionSpecs& others) const {
  Options shared;
  for (const auto& [name, value] : given_) {
    if (find_spec(others, name) != nullptr) shared.set(name, value);
  }
  return shared;
}

bool DeclaredOptions::declares(std::string_view name) const {
  return find_spec(specs_, name) != nullptr;
}

const OptionSpec& DeclaredOptions::spec(std::string_view name) const {
  const OptionSpec* spec = find_spec(specs_, name);
  FRAZIL_CHECK(spec != nullptr);
  return *spec;
}

template <typename T>
T DeclaredOptions::get(std::string_view name) const {
  const Option* option = find(name);
  if (option == nullptr) option = &spec(name).default_value;
  if (const auto* value = std::get_if<T>(&option->value())) return *value;
  if constexpr (std::is_same_v<T, double>) {
    if (const auto* whole = std::get_if<int64_t>(&option->value())) return static_cast<T>(*whole);
  }
  return given_.get<T>(name);  // Throws: it is missing, or of another kind.
}

template <typename T>
std::vector<T> DeclaredOptions::list(std::string_view name) const {
  if (has(name)) return given_.list<T>(name);
  const Option& fallback = spec(name).default_value;
  if (fallback.is_none()) return {};
  return Options{{std::string(name), fallback}}.list<T>(name);
}

size_t DeclaredOptions::choice(std::string_view name) const {
  const OptionSpec& declared = spec(name);
  const Option* option = find(name);
  return position_among_choices(declared, option != nullptr ? *option : declared.default_value);
}

#define FRAZIL_DECLARED_OPTION(T)                             \
  template T DeclaredOptions::get<T>(std::string_view) const; \
  template std::vector<T> DeclaredOptions::list<T>(std::string_view) const
FRAZIL_DECLARED_OPTION(bool);
FRAZIL_DECLARED_OPTION(int64_t);
FRAZIL_DECLARED_OPTION(double);
FRAZIL_DECLARED_OPTION(std::string);
FRAZIL_DECLARED_OPTION(DataType);
FRAZIL_DECLARED_OPTION(ExprPtr);
FRAZIL_DECLARED_OPTION(std::shared_ptr<const Callback>);

}  // namespace frazil

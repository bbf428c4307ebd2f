// The named settings of an expression or a step. They are plain data, so that printing, hashing,
// sharing and serialising need no code for each function.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "frazil/base/export.h"
#include "frazil/column/scalar.h"

namespace frazil {

struct ExprNode;
using ExprPtr = std::shared_ptr<const ExprNode>;

// A user's function, which a language binding implements. It may be called from any thread.
class FRAZIL_EXPORT Callback {
 public:
  virtual ~Callback() = default;
  virtual Column call(std::span<const Column> arguments) const = 0;
};

class FRAZIL_EXPORT Option {
 public:
  using List = std::vector<Option>;
  using Value = std::variant<std::monostate, bool, int64_t, double, std::string, DataType, Column,
                             ExprPtr, std::shared_ptr<const Callback>, List>;

  // NOLINTBEGIN(*-explicit-constructor): options should read as their values
  Option(std::nullopt_t = std::nullopt) {}
  template <typename T>
    requires(std::is_constructible_v<Value, T> && !std::is_integral_v<T>)
  Option(T value) : value_(std::move(value)) {}
  template <std::integral T>
  Option(T value)
      : value_(static_cast<std::conditional_t<std::same_as<T, bool>, T, int64_t>>(value)) {}
  Option(std::string_view text) : value_(std::string(text)) {}
  template <typename T>
  Option(const std::optional<T>& value) : Option(value ? Option(*value) : Option()) {}
  template <typename T>
    requires(!std::is_same_v<T, Option>)
  Option(const std::vector<T>& items) : value_(List(items.begin(), items.end())) {}
  // NOLINTEND(*-explicit-constructor)

  const Value& value() const { return value_; }
  bool is_none() const { return value_.index() == 0; }
  size_t hash() const;
  std::string to_string() const;
  bool operator==(const Option& other) const;

 private:
  Value value_;
};

class FRAZIL_EXPORT Options {
 public:
  using Entry = std::pair<std::string, Option>;

  Options() = default;
  Options(std::initializer_list<Entry> entries);

  // Setting an option to none removes it.
  void set(std::string name, Option value);
  const Option* find(std::string_view name) const;
  bool has(std::string_view name) const { return find(name) != nullptr; }

  // `T` is an alternative of Option::Value; an integer also reads as a double. These throw
  // ArgumentError for a value of another kind, or a missing one that has no fallback.
  template <typename T>
  T get(std::string_view name) const;
  template <typename T>
  T get(std::string_view name, T fallback) const {
    return has(name) ? get<T>(name) : std::move(fallback);
  }
  // A missing option is an empty list, and a single value a list of one.
  template <typename T>
  std::vector<T> list(std::string_view name) const;
  // The position of the option's text among `choices`; zero if it is missing.
  size_t choice(std::string_view name, std::initializer_list<std::string_view> choices) const;

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  size_t hash() const;
  std::string to_string() const;  // "name=value, ..."
  bool operator==(const Options&) const = default;

 private:
  std::vector<Entry> entries_;  // Sorted by name.
};

}  // namespace frazil

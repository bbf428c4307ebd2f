// What the entries of scalar functions are written with.
//
//   {"cotd", 1, "x", "...", macro({kFloat}, "cot(radians(a))")}
//   {"left", 2, "text, n", "...", taking({kText, kInteger}, calling("str.head"))}
#pragma once

#include <concepts>
#include <initializer_list>

#include "frazil/frontend/sql/catalog.h"

namespace frazil::sql_frontend {

// An expression, or a value that stands for its literal.
struct Operand {
  // NOLINTBEGIN(*-explicit-constructor): values should read as themselves
  Operand(ExprPtr expression) : expression(std::move(expression)) {}
  template <std::convertible_to<Scalar> T>
  Operand(const T& value) : expression(literal(value)) {}
  // NOLINTEND(*-explicit-constructor)

  ExprPtr expression;
};

// A call of the registry's function.
ExprPtr op(const char* function, std::initializer_list<Operand> operands, Options options = {});
// A SQL expression in which the names a, b, c and so on are the operands. `text` is never a user's.
ExprPtr formula(const char* text, std::initializer_list<Operand> operands);

// What a parameter accepts. Each also accepts NULL.
enum Takes : uint8_t {
  kAnything,
  kText,       // Also categories.
  kBytes,      // Also text, as its UTF-8.
  kInteger,    // Any number, cut to Int64.
  kNumber,     // Of any type, which it keeps.
  kFloat,      // Any number, as Float64 unless it is a float already.
  kFlag,       // A Boolean.
  kInstant,    // A date or timestamp.
  kTimestamp,  // Likewise, but a date becomes its midnight.
  kTemporal,   // An instant, a time or an interval.
  kList,       // Also an array.
  kMap,
  kStruct,
};

// Converts the arguments and then expands, or refuses them in SQL's words. The last of `parameters`
// serves for any further arguments. A text literal is read as the number or time that is wanted.
Expansion taking(std::vector<Takes> parameters, Expansion expand);
// The same, for a formula over the arguments.
Expansion macro(std::vector<Takes> parameters, const char* text);

// For an argument that the expansion must know, such as a format. Returns null if it is a constant
// with a value. Otherwise returns what stands for the whole call, whose result has `type`: a null,
// or an expression that expands the call anew for each value of the argument.
ExprPtr unless_known(const SqlCall& call, size_t index, const DataType& type);

// `value`, but null where one of the arguments from `first` on is.
ExprPtr null_with_arguments(const SqlCall& call, ExprPtr value, size_t first = 0);
// As the whole of an expansion, it gives the result this name.
ExprPtr named(ExprPtr value, const std::string& name);
ExprPtr null_of(const DataType& type);
// The expression's value, if it has only literals and does not fail.
std::optional<Scalar> folded(const ExprPtr& expression);
// A list literal.
ExprPtr list_of_values(const Column& values);
ExprPtr list_of_texts(const std::vector<std::string>& texts);

inline constexpr SqlTraits kUnnamed{.is_unnamed = true};
inline constexpr SqlTraits kVolatile{.is_volatile = true};
inline constexpr SqlTraits kKeepsMonths{.keeps_months = true};

}  // namespace frazil::sql_frontend

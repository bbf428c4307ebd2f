// SQL's functions and operators. None has a kernel: each entry says what a call means as an
// expression over the registry's functions, given the types of its arguments.
//
//   const SqlFamily kFamily("Text", {
//       {"upper,ucase", 1, "text", "In capitals.", calling("str.to_uppercase")},
//   });
//
// An expression holds a SQL call as the registry's function "sql", whose bind step looks the entry
// up and expands it. So pl.sql_expr needs no types, and its result behaves as a query's would.
#pragma once

#include <map>

#include "frazil/function/registry.h"

namespace frazil::sql_frontend {

// One call, as an entry sees it.
class SqlCall {
 public:
  SqlCall(const Call& call, std::string name, std::vector<ExprPtr> arguments)
      : call_(call), name_(std::move(name)), arguments_(std::move(arguments)) {}

  const std::string& name() const { return name_; }  // The spelling that was used, in lower case.
  const DeclaredOptions& options() const { return call_.options; }
  size_t size() const { return arguments_.size(); }
  // For an aggregate, these already have its FILTER, ORDER BY and DISTINCT applied.
  const ExprPtr& operator[](size_t index) const { return arguments_[index]; }
  const std::vector<ExprPtr>& arguments() const { return arguments_; }
  const DataType& type(size_t index = 0) const { return call_.type(index); }
  const std::string& argument_name(size_t index) const { return call_.arguments[index].name; }
  // Set if the argument's value is known already.
  const std::optional<Scalar>& constant(size_t index) const {
    return call_.arguments[index].literal;
  }

  // Whether it is a number written as a literal, whose type yields to that of another operand.
  bool is_bare_number(size_t index) const { return call_.arguments[index].untyped; }
  // Its value after SQL's CAST, if it is a constant and converts.
  std::optional<Scalar> constant_as(size_t index, const DataType& type) const;

  // These throw SQLSyntaxError unless the argument is such a constant.
  std::string constant_text(size_t index) const;
  int64_t constant_integer(size_t index) const;

  // The argument after SQL's CAST.
  ExprPtr as(size_t index, const DataType& type) const;
  // Arguments that are to meet, as in a comparison. A text literal takes the type of the others,
  // and a decimal literal that of a float. Without `indices`, all of them.
  std::vector<ExprPtr> alike(std::vector<size_t> indices = {}) const;

  // The type that alike() gives to a constant which meets `target`.
  DataType literal_type(size_t index, const DataType& target) const;
  // Expands the same call, with its arguments cast to `types`.
  ExprPtr expand_as(std::span<const DataType> types,
                    const std::function<ExprPtr(const SqlCall&)>& expand) const;

  // Throws InvalidOperationError: the function does not take arguments of these types.
  [[noreturn]] void refuse() const;

 private:
  const Call& call_;
  std::string name_;
  std::vector<ExprPtr> arguments_;
};

using Expansion = std::function<ExprPtr(const SqlCall&)>;

struct SqlTraits {
  // Window is for what only exists with OVER. Unnest gives a row for each element of its argument.
  enum class Kind : uint8_t { Scalar, Aggregate, Window, Unnest };

  Kind kind = Kind::Scalar;
  // Of an aggregate: how many leading arguments have a value for each row. The rest are constants.
  size_t row_arguments = 1;
  // Of an aggregate: whether rows with nulls count, so that FILTER must drop rows, not null them.
  bool keeps_nulls = false;
  // The key of WITHIN GROUP (ORDER BY ...) becomes its first argument.
  bool takes_ordered_value = false;
  // Of an aggregate: whether the order of its rows matters. If not, its ORDER BY is dropped.
  bool reads_order = false;
  // It gets the options `now` and `seed`, which are fixed for a statement: see Environment.
  bool is_volatile = false;
  // Its result is named "literal", as in Polars, and not after its first argument.
  bool is_unnamed = false;
  // Whether it takes, and whether it gives, intervals that may have months: see intervals.h.
  bool keeps_months = false;
  bool gives_months = false;
};

inline constexpr SqlTraits kAggregate{.kind = SqlTraits::Kind::Aggregate};
inline constexpr SqlTraits kOfPairs{.kind = SqlTraits::Kind::Aggregate, .row_arguments = 2};

struct SqlFunction {
  std::string_view names;  // Separated by commas. Operators are named as the parser names them.
  Arity arity;
  // For the manual. An entry without a summary is syntax that the manual describes in its own way.
  std::string_view parameters;
  std::string_view summary;
  Expansion expand;
  SqlTraits traits = {};
  std::string_view subject = {};  // Set by its family.
};

class SqlFamily {
 public:
  SqlFamily(std::string_view subject, std::initializer_list<SqlFunction> functions) noexcept;
};

// By name. One name may have several entries, with different arities: a scalar and an aggregate.
const std::multimap<std::string, SqlFunction, std::less<>>& sql_functions();
// Null if there is none of that name and arity.
const SqlFunction* find_sql_function(std::string_view name, size_t arguments);

// Shorthands for entries.
ExprPtr literal(const Scalar& value);               // A bare number stays untyped.
ExprPtr cast(ExprPtr value, const DataType& type);  // The engine's, not SQL's.
ExprPtr when(ExprPtr condition, ExprPtr value, ExprPtr otherwise);
ExprPtr sql_call(std::string name, std::vector<ExprPtr> arguments, Options options = {});
// The registry's function of the same arguments.
Expansion calling(std::string function, Options options = {});
// The operands of "and" or "or", as a shallow tree.
ExprPtr joined_by(const char* function, std::span<const ExprPtr> operands);

// CAST, or TRY_CAST if it is not `strict`.
ExprPtr sql_cast(ExprPtr value, const DataType& from, const DataType& to, bool strict = true);

}  // namespace frazil::sql_frontend

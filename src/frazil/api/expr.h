// An expression: a recipe for a column. Immutable, cheap to copy, and checked only once a frame
// gives it a schema. Methods carry Python's names, with an underscore after a C++ keyword.
#pragma once

#include <iosfwd>

#include "frazil/syntax/expr_node.h"

namespace frazil {

class IntoExpr;
class DateTimeExpr;
class NameExpr;
class StringExpr;
class StructExpr;

enum class Closed : uint8_t { Both, Left, Right, None };
enum class RoundMode : uint8_t { HalfToEven, HalfAwayFromZero, ToZero };
enum class MappingStrategy : uint8_t { GroupToRows, Join, Explode };

struct CastOptions {
  bool strict = true;
  bool wrap_numerical = false;
};

struct OrderOptions {
  bool descending = false;
  bool nulls_last = false;
};

struct OverOptions;

class Expr {
 public:
  explicit Expr(ExprPtr node) : node_(std::move(node)) {}

  // Literals. A bare number takes the type of what it meets; a Scalar keeps its own.
  // NOLINTBEGIN(*-explicit-constructor): `col("x") > 1` should read as it does in Python
  template <Number T>
  Expr(T value) : Expr(untyped(value)) {}
  template <typename T>
    requires(std::is_convertible_v<const T&, Scalar> && !Number<T>)
  Expr(const T& value) : Expr(make_literal(value)) {}
  // NOLINTEND(*-explicit-constructor)

  const ExprPtr& node() const { return node_; }
  // Any function of the registry, with this as its first argument.
  Expr call(std::string name, const std::vector<Expr>& arguments = {}, Options options = {}) const;

  DateTimeExpr dt() const;
  NameExpr name() const;
  StringExpr str() const;
  StructExpr struct_() const;  // NOLINT(readability-identifier-naming)

  Expr alias(std::string name) const;
  Expr exclude(const std::vector<std::string>& names) const;
  Expr cast(DataType type, CastOptions options = {}) const;

  Expr floordiv(const Expr& other) const;
  Expr pow(const Expr& exponent) const;
  Expr sqrt() const;
  Expr abs() const;
  Expr round(int decimals = 0, RoundMode mode = RoundMode::HalfToEven) const;
  Expr floor() const;
  Expr ceil() const;

  Expr eq_missing(const Expr& other) const;
  Expr ne_missing(const Expr& other) const;
  Expr is_between(const Expr& lower, const Expr& upper, Closed closed = Closed::Both) const;
  Expr is_in(const Expr& list, bool nulls_equal = false) const;
  Expr is_in(const std::vector<Scalar>& values, bool nulls_equal = false) const;
  Expr is_in(std::initializer_list<Scalar> values, bool nulls_equal = false) const;
  Expr is_null() const;
  Expr is_not_null() const;
  Expr is_nan() const;
  Expr is_not_nan() const;
  Expr is_finite() const;
  Expr is_infinite() const;
  Expr fill_null(const Expr& value) const;
  Expr fill_nan(const Expr& value) const;

  Expr len() const;
  Expr count() const;
  Expr null_count() const;
  Expr n_unique() const;
  Expr sum() const;
  Expr mean() const;
  Expr median() const;
  Expr min() const;
  Expr max() const;
  Expr first() const;
  Expr last() const;
  Expr any(bool ignore_nulls = true) const;
  Expr all(bool ignore_nulls = true) const;
  Expr std(int ddof = 1) const;
  Expr var(int ddof = 1) const;
  Expr implode() const;

  Expr unique(bool maintain_order = false) const;
  Expr filter(const Expr& predicate) const;
  Expr sort(OrderOptions options = {}) const;
  Expr reverse() const;
  Expr over(const std::vector<IntoExpr>& partition_by) const;
  Expr over(const std::vector<IntoExpr>& partition_by, const OverOptions& options) const;

 private:
  static ExprPtr untyped(const Scalar& number);

  ExprPtr node_;
};

// An argument for which a string names a column, rather than being a literal.
class IntoExpr : public Expr {
 public:
  // NOLINTBEGIN(*-explicit-constructor): `group_by({"k"})` should read as it does in Python
  IntoExpr(Expr expression) : Expr(std::move(expression)) {}
  IntoExpr(const std::string& name);
  IntoExpr(std::string_view name) : IntoExpr(std::string(name)) {}
  IntoExpr(const char* name) : IntoExpr(std::string(name)) {}
  template <typename T>
    requires(std::is_convertible_v<const T&, Scalar> &&
             !std::is_convertible_v<const T&, std::string_view>)
  IntoExpr(const T& value) : Expr(value) {}
  // NOLINTEND(*-explicit-constructor)
};

std::vector<ExprPtr> nodes_of(const std::vector<IntoExpr>& expressions);

struct OverOptions {
  std::vector<IntoExpr> order_by = {};
  bool descending = false;
  bool nulls_last = false;
  MappingStrategy mapping_strategy = MappingStrategy::GroupToRows;
};

// `/` is true division, as in Python. Both `!` and `~` negate.
Expr operator+(const Expr& left, const Expr& right);
Expr operator-(const Expr& left, const Expr& right);
Expr operator*(const Expr& left, const Expr& right);
Expr operator/(const Expr& left, const Expr& right);
Expr operator%(const Expr& left, const Expr& right);
Expr operator==(const Expr& left, const Expr& right);
Expr operator!=(const Expr& left, const Expr& right);
Expr operator<(const Expr& left, const Expr& right);
Expr operator<=(const Expr& left, const Expr& right);
Expr operator>(const Expr& left, const Expr& right);
Expr operator>=(const Expr& left, const Expr& right);
Expr operator&(const Expr& left, const Expr& right);
Expr operator|(const Expr& left, const Expr& right);
Expr operator^(const Expr& left, const Expr& right);
Expr operator&&(const Expr& left, const Expr& right);
Expr operator||(const Expr& left, const Expr& right);
Expr operator-(const Expr& value);
Expr operator~(const Expr& value);
Expr operator!(const Expr& value);

std::ostream& operator<<(std::ostream& stream, const Expr& expression);

}  // namespace frazil

// One function of the registry, applied to series and values at once: the arithmetic of a Series.
#pragma once

#include "frazil/api/expr.h"
#include "frazil/api/series.h"
#include "frazil/base/export.h"
#include "frazil/engine/engine.h"

namespace frazil {

// A series, or one value for every row. A bare number takes the type of what it meets.
class Operand {
 public:
  // NOLINTBEGIN(*-explicit-constructor): `prices * 2` should read as it does in Python
  Operand(Series values) : values_(std::move(values)) {}
  template <typename T>
    requires std::is_convertible_v<const T&, Scalar>
  Operand(const T& value) : Operand(Expr(value).node()) {}
  // NOLINTEND(*-explicit-constructor)
  explicit Operand(const ExprPtr& literal) : literal_(literal) {}

  const std::optional<Series>& values() const { return values_; }
  const ExprPtr& literal() const { return literal_; }

 private:
  std::optional<Series> values_;
  ExprPtr literal_;
};

// At least one operand is a series, whose name the result takes. The series have one length, or
// else one row. Throws ShapeError.
FRAZIL_EXPORT Series call_function(const std::string& function, std::span<const Operand> operands,
                                   const Options& options = {}, const QueryOptions& query = {});

FRAZIL_EXPORT Series combine(const std::string& function, const Operand& left,
                             const Operand& right);

// Comparisons and the rest go through `combine`: `combine("gt", prices, 10)`.
template <typename Left, typename Right>
concept WithSeries = (std::same_as<Left, Series> || std::same_as<Right, Series>) &&
                     std::convertible_to<Left, Operand> && std::convertible_to<Right, Operand>;

template <typename Left, typename Right>
  requires WithSeries<Left, Right>
Series operator+(const Left& left, const Right& right) {
  return combine("add", left, right);
}
template <typename Left, typename Right>
  requires WithSeries<Left, Right>
Series operator-(const Left& left, const Right& right) {
  return combine("sub", left, right);
}
template <typename Left, typename Right>
  requires WithSeries<Left, Right>
Series operator*(const Left& left, const Right& right) {
  return combine("mul", left, right);
}
template <typename Left, typename Right>
  requires WithSeries<Left, Right>
Series operator/(const Left& left, const Right& right) {
  return combine("truediv", left, right);
}

}  // namespace frazil

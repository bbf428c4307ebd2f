// Where expressions start: columns, literals, conditions and functions of several columns.
#pragma once

#include "frazil/api/expr_namespaces.h"

namespace frazil {

// "*" stands for all columns, and "^...$" for those that match.
Expr col(const std::string& name);
Expr col(const std::vector<std::string>& names);
Expr col(std::initializer_list<std::string> names);
Expr col(const DataType& type);
Expr all();
Expr exclude(const std::vector<std::string>& names);
Expr nth(int64_t index);

inline Expr lit(Expr value) { return value; }
Expr lit(const Scalar& value, const DataType& type);

Expr len();

class Then;

// A condition that waits for its value.
class When {
 public:
  explicit When(std::vector<ExprPtr> arguments) : arguments_(std::move(arguments)) {}
  Then then(const IntoExpr& value) const;

 private:
  std::vector<ExprPtr> arguments_;
};

// As an expression, it is null where no condition holds.
class Then : public Expr {
 public:
  using Expr::Expr;
  When when(const IntoExpr& condition) const;
  Expr otherwise(const IntoExpr& value) const;
};

When when(const IntoExpr& condition);

Expr coalesce(const std::vector<IntoExpr>& values);
Expr all_horizontal(const std::vector<IntoExpr>& values);
Expr any_horizontal(const std::vector<IntoExpr>& values);
Expr sum_horizontal(const std::vector<IntoExpr>& values, bool ignore_nulls = true);
Expr struct_(const std::vector<IntoExpr>& fields);  // NOLINT(readability-identifier-naming)

Expr date(const IntoExpr& year, const IntoExpr& month, const IntoExpr& day);

struct DatetimeOptions {
  IntoExpr hour = 0;
  IntoExpr minute = 0;
  IntoExpr second = 0;
  IntoExpr microsecond = 0;
  TimeUnit time_unit = TimeUnit::Microseconds;
  std::string time_zone = {};
  Expr ambiguous = "raise";  // Or "earliest", "latest" or "null".
};
Expr datetime(const IntoExpr& year, const IntoExpr& month, const IntoExpr& day,
              const DatetimeOptions& options = {});

struct DurationParts {
  IntoExpr weeks = 0;
  IntoExpr days = 0;
  IntoExpr hours = 0;
  IntoExpr minutes = 0;
  IntoExpr seconds = 0;
  IntoExpr milliseconds = 0;
  IntoExpr microseconds = 0;
  IntoExpr nanoseconds = 0;
  TimeUnit time_unit = TimeUnit::Microseconds;
};
Expr duration(const DurationParts& parts);

}  // namespace frazil

#include "frazil/expr/overflow.h"

#include <cmath>

#include "frazil/base/tree.h"
#include "frazil/expr/binder.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

// How far into an argument its bounds are looked for, which keeps long chains linear.
constexpr int kBoundsDepth = 4;
constexpr int kDecimalBoundsDepth = 8;

// The least and the greatest value. They are exact up to 2^53.
struct ValueBounds {
  double low;
  double high;
};

ValueBounds bounds_of_type(const DataType& type) {
  if (type == Boolean) return {0, 1};
  const double count = std::ldexp(1, static_cast<int>(8 * type.width()));
  return type.is_unsigned_integer() ? ValueBounds{0, count - 1}
                                    : ValueBounds{-count / 2, count / 2 - 1};
}

// Bounds of wide types are rounded as doubles, so they must stay well inside the type's range.
bool lie_within(const ValueBounds& values, const DataType& type) {
  const double margin = type.width() < 8 ? 1 : 0.5;
  const ValueBounds limits = bounds_of_type(type);
  return values.low >= limits.low * margin && values.high <= limits.high * margin;
}

ValueBounds value_bounds(const Bound& value, int depth);

std::optional<ValueBounds> result_bounds(FunctionId function, std::span<const BoundPtr> arguments,
                                         int depth) {
  if (function == FunctionId::Cast) {
    const DataType& from = arguments[0]->type;
    if (!from.is_integer() && !from.is_temporal() && from != Boolean) return std::nullopt;
    return value_bounds(*arguments[0], depth);
  }
  if (function != FunctionId::Add && function != FunctionId::Subtract &&
      function != FunctionId::Multiply)
    return std::nullopt;
  const ValueBounds a = value_bounds(*arguments[0], depth);
  const ValueBounds b = value_bounds(*arguments[1], depth);
  if (function == FunctionId::Add) return ValueBounds{a.low + b.low, a.high + b.high};
  if (function == FunctionId::Subtract) return ValueBounds{a.low - b.high, a.high - b.low};
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return ValueBounds{low, high};
}

ValueBounds value_bounds(const Bound& value, int depth) {
  if (!value.type.is_integer()) return bounds_of_type(value.type);
  if (value.is_literal() && value.values.is_valid(0)) {
    const double number = Scalar::at(value.values, 0).as_double();
    return {number, number};
  }
  const auto found = depth > 0 && value.function != nullptr
                         ? result_bounds(value.function->id, value.arguments, depth - 1)
                         : std::nullopt;
  return found && lie_within(*found, value.type) ? *found : bounds_of_type(value.type);
}

double largest_decimal(const Bound& value, int depth);

// The largest magnitude of a Decimal call's result. Infinite if it might fail in another way.
double largest_result(FunctionId function, std::span<const BoundPtr> arguments, int depth) {
  if (arguments.size() != 2) return INFINITY;
  const double left = largest_decimal(*arguments[0], depth);
  const double right = largest_decimal(*arguments[1], depth);
  if (function == FunctionId::Add || function == FunctionId::Subtract) return left + right;
  if (function == FunctionId::Multiply) return left * right;
  const bool has_safe_divisor =
      arguments[1]->is_literal() && arguments[1]->values.is_valid(0) && right > 0;
  return function == FunctionId::Divide && has_safe_divisor ? left / right : INFINITY;
}

// A result's type always has 38 digits, so its operands tell more than its type does.
double largest_decimal(const Bound& value, int depth) {
  if (!value.type.is_decimal() && !value.type.is_integer()) return INFINITY;
  if (value.is_literal() && value.values.is_valid(0))
    return std::abs(Scalar::at(value.values, 0).as_double());
  const double by_type = std::pow(10.0, integer_digits(value.type));
  if (depth == 0 || value.function == nullptr) return by_type;
  // The one is for rounding.
  return std::min(by_type,
                  1 + (value.is_call(FunctionId::Cast)
                           ? largest_decimal(*value.arguments[0], depth - 1)
                           : largest_result(value.function->id, value.arguments, depth - 1)));
}

bool is_overflow_check(const Bound& node) {
  return node.type.is_integer() && node.has(kFailsOnlyByOverflow) && node.implementation->fallible;
}

}  // namespace

bool always_fits(FunctionId function, std::span<const BoundPtr> arguments, const DataType& type) {
  if (type.is_decimal()) {
    const double largest = function == FunctionId::Cast
                               ? largest_decimal(*arguments[0], kDecimalBoundsDepth)
                               : largest_result(function, arguments, kDecimalBoundsDepth);
    return 2 * largest < std::pow(10.0, integer_digits(type));
  }
  if (!type.is_integer() || function == FunctionId::Cast) return false;
  const auto found = result_bounds(function, arguments, kBoundsDepth);
  return found && lie_within(*found, type);
}

bool can_only_overflow(const BoundPtr& expression) {
  bool found_other = false;
  for_each_node({&expression, 1}, [&](const BoundPtr& node) {
    found_other |=
        node->implementation && node->implementation->fallible && !is_overflow_check(*node);
    return node->fallible && !found_other;
  });
  return !found_other;
}

BoundPtr wrapping_on_overflow(const BoundPtr& expression) {
  const auto visit = [](const BoundPtr& node, std::vector<BoundPtr> arguments) {
    if (!is_overflow_check(*node)) return with_arguments(node, std::move(arguments));
    Options options = node->options;
    options.set("overflow", "wrap");
    return bind_call(node->name, arguments, options);
  };
  return fold_tree<BoundPtr>(expression, bound_arguments, visit);
}

//   a * 2 > b   ->   mul_or_null(a, 2) > b  or  (mul_or_null(a, 2) is null and a is not null)
BoundPtr letting_overflow_pass(const BoundPtr& predicate) {
  if (!predicate->fallible) return predicate;
  if (predicate->has_callback || !can_only_overflow(predicate)) return nullptr;
  std::vector<BoundPtr> overflows;
  const auto visit = [&](const BoundPtr& node, std::vector<BoundPtr> arguments) {
    if (!is_overflow_check(*node)) return with_arguments(node, std::move(arguments));
    Options options = node->options;
    options.set("overflow", "null");
    BoundPtr lenient = bind_call(node->name, arguments, options);
    BoundPtr has_overflowed = bind_call("is_null", {lenient});
    for (const BoundPtr& argument : arguments) {
      if (argument->is_literal()) continue;
      has_overflowed = bind_call("and", {has_overflowed, bind_call("is_not_null", {argument})});
    }
    overflows.push_back(has_overflowed);
    return lenient;
  };
  auto copy = fold_tree<BoundPtr>(predicate, bound_arguments, visit);
  for (const BoundPtr& has_overflowed : overflows) copy = bind_call("or", {copy, has_overflowed});
  return copy;
}

}  // namespace frazil

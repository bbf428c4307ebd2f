// The mathematical functions.
#include <cmath>
#include <numbers>

#include "frazil/frontend/sql/functions/expansions.h"

namespace frazil::sql_frontend {
namespace {

Expansion of_floats(const char* function) { return taking({kFloat}, calling(function)); }
Expansion of_number(const char* function) { return taking({kNumber}, calling(function)); }

ExprPtr expand_round(const SqlCall& call) {
  const bool cuts = call.name().starts_with("trunc");
  const bool goes_to_even = call.type().is_float() || call.name() != "round";
  const Options mode{{"mode", cuts           ? "to_zero"
                              : goes_to_even ? "half_to_even"
                                             : "half_away_from_zero"}};
  const std::optional<Scalar> digits = call.size() == 1 ? Scalar(0) : call.constant(1);
  if (!digits || digits->is_null() || digits->as_int() < 0)
    return op("round_at", {call[0], call[1]}, mode);
  Options options = mode;
  options.set("decimals", digits->as_int());
  return op("round", {call[0]}, options);
}

// Integers give an integer, as in Polars, unless constants show that it would not be one or not
// fit.
ExprPtr expand_power(const SqlCall& call) {
  const auto known = [&](size_t i) {
    return call.constant(i) && !call.constant(i)->is_null() ? call.constant(i)->as_double() : 1;
  };
  const bool is_whole = call.type(0).is_integer() && call.type(1).is_integer() && known(1) >= 0;
  if (is_whole && !call.constant(0)) return op("pow", {call[0], call[1]});
  const double largest = std::ldexp(1, 8 * static_cast<int>(call.type().width()) - 1);
  if (is_whole && std::pow(std::abs(known(0)), known(1)) < largest)
    return op("pow", {call[0], call[1]});
  const DataType& type = call.type().is_float() ? call.type() : Float64;
  return op("pow", {cast(call[0], type), cast(call[1], type)});
}

ExprPtr expand_factorial(const SqlCall& call) {
  constexpr int kLargestThatFits = 33;
  Vector<int128_t> products(1, 1);
  for (int n = 1; n <= kLargestThatFits; ++n) products.push_back(products[n - 1] * n);
  return formula("CASE WHEN a NOT BETWEEN 0 AND 33 THEN error(c) ELSE b[a + 1] END",
                 {call[0], list_of_values(Column::of_values(Int128, products.release())),
                  "factorial takes a number from 0 to 33"});
}

// Each row's position is hashed, so the numbers do not depend on batches or threads.
ExprPtr random_bits(const SqlCall& call, int64_t draw) {
  const ExprPtr positions = op("int_range", {0, op("len", {}), 1});
  return op("hash", {op("hash", {positions}, {{"seed", call.options().get<int64_t>("seed")}})},
            {{"seed", draw}});
}

ExprPtr expand_random(const SqlCall& call) {
  constexpr uint64_t kSteps = uint64_t{1} << 53;
  return op("truediv",
            {op("and", {random_bits(call, 0), kSteps - 1}), static_cast<double>(kSteps)});
}

// Version 4 of RFC 9562: all is random but the version's four bits and the variant's two.
ExprPtr expand_uuid(const SqlCall& call) {
  const auto half = [&](int64_t draw, uint64_t fixed, uint64_t bits) {
    return op("format_value", {op("or", {op("and", {random_bits(call, draw), ~fixed}), bits})},
              {{"specification", "016x"}});
  };
  return formula("concat_ws('-', a[:8], a[9:12], a[13:], b[:4], b[5:])",
                 {half(0, 0xf000, 0x4000), half(1, uint64_t{3} << 62, uint64_t{2} << 62)});
}

// Times are finite too.
Expansion float_test(const char* function) {
  return [function](const SqlCall& call) {
    if (!call.type().is_temporal()) return of_floats(function)(call);
    return op(function, {cast(op("to_physical", {call[0]}), Float64)});
  };
}

const SqlFamily kFamily(
    "Numbers",
    {
        {"abs", 1, "x", "The absolute value.",
         [](const SqlCall& call) {
           return call.type().id() == TypeId::Duration ? op("abs", {call[0]})
                                                       : of_number("abs")(call);
         }},
        {"sign", 1, "x", "-1, 0 or 1.", of_number("sign")},
        {"signbit", 1, "x", "Whether its sign is negative, as that of -0.0 is.",
         macro({kFloat}, "a < 0 OR 1 / a < 0")},
        {"ceil,ceiling", 1, "x", "Rounded up.", of_number("ceil")},
        {"floor", 1, "x", "Rounded down.", of_number("floor")},
        {"round",
         {1, 2},
         "x[, digits]",
         "Rounded; a float's half goes to even, and any other away from zero.",
         taking({kNumber, kInteger}, expand_round)},
        {"round_even,roundbankers",
         {1, 2},
         "x[, digits]",
         "Rounded; a half goes to even.",
         taking({kNumber, kInteger}, expand_round)},
        {"trunc,truncate",
         {1, 2},
         "x[, digits]",
         "Cut towards zero.",
         taking({kNumber, kInteger}, expand_round)},
        {"even", 1, "x", "Rounded away from zero to an even number.",
         macro({kFloat}, "sign(a) * ceil(abs(a) / 2) * 2")},
        {"pow,power", 2, "x, y",
         "`x` to the power `y`; of integers, an integer. `x ^ y` is a float.",
         taking({kNumber}, expand_power)},
        {"sqrt", 1, "x", "The square root.", of_floats("sqrt")},
        {"cbrt", 1, "x", "The cube root.", of_floats("cbrt")},
        {"exp", 1, "x", "e to the power `x`.", of_floats("exp")},
        {"ln", 1, "x", "The natural logarithm.", of_floats("ln")},
        {"log10,log", 1, "x", "The logarithm to base 10.", of_floats("log10")},
        {"log2", 1, "x", "The logarithm to base 2.", macro({kFloat}, "log(a, 2)")},
        {"log", 2, "x, base", "The logarithm. The base comes last, as in Polars.",
         of_floats("log")},
        {"log1p", 1, "x", "`ln(1 + x)`, precise near zero.", of_floats("log1p")},
        {"pi", 0, "", "The number π.", [](const SqlCall&) { return literal(std::numbers::pi); }},
        {"degrees", 1, "x", "Radians as degrees.", of_floats("degrees")},
        {"radians", 1, "x", "Degrees as radians.", of_floats("radians")},
        {"sin", 1, "x", "The sine.", of_floats("sin")},
        {"cos", 1, "x", "The cosine.", of_floats("cos")},
        {"tan", 1, "x", "The tangent.", of_floats("tan")},
        {"cot", 1, "x", "The cotangent.", of_floats("cot")},
        {"asin", 1, "x", "The inverse sine.", of_floats("arcsin")},
        {"acos", 1, "x", "The inverse cosine.", of_floats("arccos")},
        {"atan", 1, "x", "The inverse tangent.", of_floats("arctan")},
        {"atan2", 2, "y, x", "The angle of a point.", of_floats("arctan2")},
        {"sind", 1, "x", "The sine of degrees.", macro({kFloat}, "sin(radians(a))")},
        {"cosd", 1, "x", "The cosine of degrees.", macro({kFloat}, "cos(radians(a))")},
        {"tand", 1, "x", "The tangent of degrees.", macro({kFloat}, "tan(radians(a))")},
        {"cotd", 1, "x", "The cotangent of degrees.", macro({kFloat}, "cot(radians(a))")},
        {"asind", 1, "x", "The inverse sine, in degrees.", macro({kFloat}, "degrees(asin(a))")},
        {"acosd", 1, "x", "The inverse cosine, in degrees.", macro({kFloat}, "degrees(acos(a))")},
        {"atand", 1, "x", "The inverse tangent, in degrees.", macro({kFloat}, "degrees(atan(a))")},
        {"atan2d", 2, "y, x", "The angle of a point, in degrees.",
         macro({kFloat}, "degrees(atan2(a, b))")},
        {"sinh", 1, "x", "The hyperbolic sine.", of_floats("sinh")},
        {"cosh", 1, "x", "The hyperbolic cosine.", of_floats("cosh")},
        {"tanh", 1, "x", "The hyperbolic tangent.", of_floats("tanh")},
        {"asinh", 1, "x", "The inverse hyperbolic sine.", of_floats("arcsinh")},
        {"acosh", 1, "x", "The inverse hyperbolic cosine.", of_floats("arccosh")},
        {"atanh", 1, "x", "The inverse hyperbolic tangent.", of_floats("arctanh")},
        {"erf", 1, "x", "The error function.", of_floats("erf")},
        {"erfc", 1, "x", "`1 - erf(x)`, precise for large `x`.", of_floats("erfc")},
        {"gamma", 1, "x", "The gamma function.", of_floats("gamma")},
        {"lgamma", 1, "x", "The logarithm of the gamma function.", of_floats("log_gamma")},
        {"factorial", 1, "n", "The product of 1 to `n`, for `n` up to 33.",
         taking({kInteger}, expand_factorial)},
        {"gcd,greatest_common_divisor", 2, "a, b", "The greatest common divisor.",
         taking({kInteger}, calling("gcd"))},
        {"lcm,least_common_multiple", 2, "a, b", "The least common multiple.",
         macro({kInteger}, "abs(a // greatest(gcd(a, b), 1) * b)")},
        {"isnan", 1, "x", "Whether it is NaN.", of_floats("is_nan")},
        {"isinf", 1, "x", "Whether it is infinite.", float_test("is_infinite")},
        {"isfinite", 1, "x", "Whether it is neither.", float_test("is_finite")},
        {"width_bucket", 4, "x, low, high, n",
         "Which of `n` equal buckets holds `x`: 0 before them, and `n + 1` after.",
         macro({kFloat, kFloat, kFloat, kInteger},
               "CASE WHEN d < 1 OR b = c THEN error('width_bucket needs a bucket and two bounds') "
               "WHEN (a - b) / (c - b) < 0 THEN 0 WHEN (a - b) / (c - b) >= 1 THEN d + 1 "
               "ELSE floor((a - b) * d / (c - b))::bigint + 1 END")},
        {"random", 0, "", "For each row, a number from 0 up to 1.", expand_random, kVolatile},
        {"uuid,uuidv4,gen_random_uuid", 0, "",
         "For each row, a random UUID as text. Not for secrets.", expand_uuid, kVolatile},
    });

}  // namespace
}  // namespace frazil::sql_frontend

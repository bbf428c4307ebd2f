// Arithmetic and the mathematical functions.
#include "frazil/frontend/sql/catalog.h"

namespace frazil::sql_frontend {
namespace {

// A date and an integer make a date, that many days later or earlier.
ExprPtr expand_sum(const SqlCall& call) {
  const char* function = call.name() == "+" ? "add" : "sub";
  for (size_t date = 0; date < (call.name() == "+" ? 2 : 1); ++date) {
    if (call.type(date) == Date && call.type(1 - date).is_integer())
      return cast(make_expr(function, {cast(call[date], Int32), cast(call[1 - date], Int32)}),
                  Date);
  }
  if (call.type(0) == String && call.type(1) == String) call.refuse();
  return make_expr(function, call.alike());
}

// The remainder has the sign of the dividend.
ExprPtr expand_remainder(const SqlCall& call) {
  const std::vector<ExprPtr> operands = call.alike();
  const ExprPtr floored = make_expr("mod", operands);
  const auto is_negative = [](const ExprPtr& value) {
    return make_expr("lt", {value, literal(0)});
  };
  const ExprPtr differs =
      make_expr("and", {make_expr("ne", {floored, literal(0)}),
                        make_expr("ne", {is_negative(operands[0]), is_negative(operands[1])})});
  return when(differs, make_expr("sub", {floored, operands[1]}), floored);
}

Expansion arithmetic(const char* function) {
  return [function](const SqlCall& call) { return make_expr(function, call.alike()); };
}

const SqlFamily kFamily(
    "Numbers",
    {
        {"+,-", 2, "", "", expand_sum},
        {"-", 1, "", "", calling("neg")},
        {"*", 2, "", "", arithmetic("mul")},
        {"/", 2, "", "", arithmetic("truediv")},
        {"%", 2, "", "", expand_remainder},
        {"abs", 1, "x", "The absolute value.", calling("abs")},
        {"round",
         {1, 2},
         "x[, digits]",
         "Rounded; a float's half goes to even, and a decimal's away from zero.",
         [](const SqlCall& call) {
           return make_expr(
               "round", {call[0]},
               {{"decimals", call.size() > 1 ? call.constant_integer(1) : 0},
                {"mode", call.type().is_decimal() ? "half_away_from_zero" : "half_to_even"}});
         }},
    });

}  // namespace
}  // namespace frazil::sql_frontend

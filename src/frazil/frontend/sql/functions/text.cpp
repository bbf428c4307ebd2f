// Functions of text, and pattern matching.
#include "frazil/base/check.h"
#include "frazil/frontend/sql/catalog.h"
#include "frazil/frontend/sql/like_pattern.h"

namespace frazil::sql_frontend {
namespace {

ExprPtr expand_like(const SqlCall& call) {
  const bool ignores_case = call.name() == "ilike" || call.name() == "~~*";
  const std::string pattern = call.constant_text(1);
  const std::string escape = call.size() > 2 ? call.constant_text(2) : "\\";
  const ExprPtr text = call.as(0, String);
  const std::optional<PlainPattern> plain = plain_pattern(pattern, escape);
  if (ignores_case || !plain)
    return make_expr("str.contains", {text, literal(like_to_regex(pattern, escape, ignores_case))});
  const std::vector<ExprPtr> arguments{text, literal(plain->text)};
  if (plain->is_open_before && plain->is_open_after)
    return make_expr("str.contains", arguments, {{"literal", true}});
  return make_expr(plain->is_open_before  ? "str.ends_with"
                   : plain->is_open_after ? "str.starts_with"
                                          : "eq",
                   arguments);
}

// Positions before the first count toward the length, as in PostgreSQL.
ExprPtr expand_substring(const SqlCall& call) {
  const auto at_least_zero = [](const ExprPtr& value) {
    return when(make_expr("lt", {value, literal(0)}), literal(0), value);
  };
  const ExprPtr start = make_expr("sub", {call.as(1, Int64), literal(1)});
  const ExprPtr first = at_least_zero(start);
  const ExprPtr length =
      call.size() < 3
          ? literal({})
          : at_least_zero(make_expr("sub", {make_expr("add", {start, call.as(2, Int64)}), first}));
  return make_expr("str.slice", {call.as(0, String), first, length});
}

const SqlFamily kFamily(
    "Text",
    {
        {"like,ilike,~~,~~*", {2, 3}, "", "", expand_like},
        {"||", 2, "", "",
         [](const SqlCall& call) {
           return make_expr("concat_str", {call.as(0, String), call.as(1, String)});
         }},
        {"concat", Arity::variadic(1), "a, b, ...", "The values as one text, without the nulls.",
         calling("concat_str", {{"ignore_nulls", true}})},
        {"substr,substring",
         {2, 3},
         "text, start[, length]",
         "A part, counted in characters from 1.",
         expand_substring},
        {"upper,ucase", 1, "text", "In capitals.", calling("str.to_uppercase")},
        {"lower,lcase", 1, "text", "In small letters.", calling("str.to_lowercase")},
    });

}  // namespace
}  // namespace frazil::sql_frontend

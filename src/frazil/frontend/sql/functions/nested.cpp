// Lists and structs.
#include "frazil/frontend/sql/catalog.h"

namespace frazil::sql_frontend {
namespace {

// Fields without names are numbered.
ExprPtr expand_struct(const SqlCall& call) {
  std::vector<std::string> names = call.options().list<std::string>("names");
  for (size_t i = names.size(); i < call.size(); ++i) names.push_back("field_" + std::to_string(i));
  return make_expr("struct", call.arguments(), {{"names", names}});
}

ExprPtr expand_range(const SqlCall& call) {
  const ExprPtr step = call.size() == 3 ? call.as(2, Int64) : literal(1);
  ExprPtr end = call.as(call.size() == 1 ? 0 : 1, Int64);
  if (call.name() != "range") end = make_expr("add", {end, make_expr("sign", {step})});
  return make_expr("int_ranges", {call.size() == 1 ? literal(0) : call.as(0, Int64), end, step});
}

const SqlFamily kFamily("Lists and structs",
                        {
                            {"list_value", Arity::variadic(1), "a, b, ...",
                             "A list of these, also written `[a, b]`.",
                             [](const SqlCall& call) { return make_expr("list", call.alike()); }},
                            {"struct_pack,row",
                             Arity::variadic(1),
                             "name := a, ...",
                             "A struct, also written `{'name': a}`.",
                             expand_struct,
                             {.is_unnamed = true}},
                            {".", 1, "", "",
                             [](const SqlCall& call) {
                               return make_expr(
                                   "struct.field", {call[0]},
                                   {{"name", call.options().list<std::string>("names").at(0)}});
                             }},
                            {"range,generate_series",
                             {1, 3},
                             "[start, ]end[, step]",
                             "A list of integers; `range` stops short of the end.",
                             expand_range,
                             {.is_unnamed = true}},
                            {"unnest",
                             1,
                             "list",
                             "A row for each element.",
                             calling("explode", {{"empty_as_null", false}, {"keep_nulls", false}}),
                             {.kind = SqlTraits::Kind::Unnest}},
                        });

}  // namespace
}  // namespace frazil::sql_frontend

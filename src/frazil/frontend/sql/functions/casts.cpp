// CAST, and functions about types.
#include "frazil/frontend/sql/catalog.h"
#include "frazil/frontend/sql/type_names.h"

namespace frazil::sql_frontend {
namespace {

const SqlFamily kFamily("Types",
                        {
                            {"cast,try_cast", 1, "", "",
                             [](const SqlCall& call) {
                               return sql_cast(call[0], call.type(),
                                               call.options().get<DataType>("dtype"),
                                               call.name() == "cast");
                             }},
                            {"typeof",
                             1,
                             "x",
                             "The name of its type.",
                             [](const SqlCall& call) { return literal(type_name(call.type())); },
                             {.is_unnamed = true}},
                        });

}  // namespace

ExprPtr sql_cast(ExprPtr value, const DataType& from, const DataType& to, bool strict) {
  if (from == String && to == Date) {
    return make_expr("str.to_date", {std::move(value), literal("raise")},
                     {{"format", "%Y-%m-%d"}, {"strict", strict}});
  }
  return make_expr("cast", {std::move(value)}, {{"dtype", to}, {"strict", strict}});
}

}  // namespace frazil::sql_frontend

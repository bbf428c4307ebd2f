// Dates, times and intervals.
#include <sstream>

#include "frazil/base/check.h"
#include "frazil/frontend/sql/catalog.h"
#include "frazil/frontend/sql/lexer.h"

namespace frazil::sql_frontend {
namespace {

// From '3 days' to the engine's "3d".
ExprPtr expand_moved(const SqlCall& call) {
  static const std::map<std::string, std::string> kUnits{
      {"year", "y"}, {"quarter", "q"}, {"month", "mo"}, {"week", "w"},
      {"day", "d"},  {"hour", "h"},    {"minute", "m"}, {"second", "s"}};
  std::istringstream words(ascii_lower(call.constant_text(1)));
  int64_t count = 0;
  std::string unit;
  words >> count >> unit;
  if (unit.ends_with('s')) unit.pop_back();
  if (!kUnits.contains(unit) || !words.eof())
    fail<NotImplementedError>("this form of interval is not supported");
  const std::string length =
      fmt::format("{}{}", call.name()[0] == '+' ? count : -count, kUnits.at(unit));
  return make_expr("dt.offset_by", {call[0], literal(length)});
}

const SqlFamily kFamily("Dates and times",
                        {
                            {"+ interval,- interval", 2, "", "", expand_moved},
                            {"date_part", 2, "part, time", "A part, such as 'year', as a number.",
                             [](const SqlCall& call) {
                               return cast(
                                   make_expr("dt." + ascii_lower(call.constant_text(0)), {call[1]}),
                                   Int64);
                             }},
                        });

}  // namespace
}  // namespace frazil::sql_frontend

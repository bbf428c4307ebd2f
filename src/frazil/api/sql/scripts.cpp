// What programs that pass on their users' SQL need to know of its text.

#include "frazil/api/sql.h"
#include "frazil/frontend/sql/lexer.h"
#include "frazil/frontend/sql/parse.h"

namespace frazil {

std::vector<std::string> take_statements(std::string& script, bool is_whole) {
  std::vector<std::string> statements;
  size_t taken = 0;
  const auto take_until = [&](size_t end) {
    const size_t start = std::min(script.find_first_not_of(" \t\r\n", taken), end);
    std::string statement = script.substr(start, end - start);
    if (!sql_frontend::is_blank(statement)) statements.push_back(std::move(statement));
    taken = end;
  };
  while (const auto end = sql_frontend::end_of_statement(script, taken)) take_until(*end);
  if (is_whole || sql_frontend::is_blank(script.substr(taken))) take_until(script.size());
  script.erase(0, taken);
  return statements;
}

StatementFacts inspect_statement(const std::string& statement) {
  using Kind = sql_frontend::Statement::Kind;
  const sql_frontend::Statement parsed = sql_frontend::parse_without_values(statement);
  StatementFacts facts{.parameters = parsed.parameter_names};
  facts.is_query = parsed.kind == Kind::Query || parsed.kind == Kind::ShowTables ||
                   parsed.kind == Kind::Describe || parsed.kind == Kind::Summarize ||
                   parsed.kind == Kind::Explain || parsed.kind == Kind::ExplainAnalyze;
  if (parsed.kind == Kind::Insert || parsed.kind == Kind::Change) {
    facts.changed_table = parsed.targets[0].name;
    facts.is_update = sql_frontend::tokenize(statement)[0].key == "update";
  }
  for (const auto& table : parsed.tables) {
    if (table->kind == sql_frontend::TableRef::Kind::Name) facts.tables.push_back(table->name);
  }
  return facts;
}

}  // namespace frazil

#include "frazil/frontend/sql/sql_step.h"

#include "frazil/frontend/frame/resolver.h"
#include "frazil/frontend/sql/binder.h"

namespace frazil::sql_frontend {
namespace {

Relation resolve_sql(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  const auto tables = options.list<std::string>("tables");
  const auto names = options.list<std::string>("parameter_names");
  const auto values = options.list<ExprPtr>("parameters");
  FRAZIL_CHECK(tables.size() <= inputs.size() && names.size() == values.size());
  Parameters parameters;
  for (size_t i = 0; i < names.size(); ++i) parameters[names[i]] = values[i];
  const Statement statement = parse_statement(options.get<std::string>("text"), parameters);
  if (!statement.query || statement.open_pivot)
    fail<SQLInterfaceError>("this statement cannot be a step");

  Binder binder(plan, {options.get<int64_t>("now"), options.get<int64_t>("seed")});
  for (size_t i = 0; i < tables.size(); ++i) binder.add_table(tables[i], inputs[i]);
  binder.suggest_tables(options.list<std::string>("other_tables"));
  const BoundTable result = binder.bind_query(*statement.query, nullptr);
  Relation relation{result.node, {}};
  for (const NamedColumn& column : result.columns)
    relation.scope.add({column.name, plan.field(column.id).type}, column.id);
  return relation;
}

const StepFamily kSqlSteps{{"sql",
                            resolve_sql,
                            {required("text", OptionKind::Text),
                             {"tables", OptionKind::Texts},
                             {"other_tables", OptionKind::Texts},
                             {"parameter_names", OptionKind::Texts},
                             expressions("parameters"),
                             required("now", OptionKind::Integer),
                             required("seed", OptionKind::Integer)}}};

}  // namespace

Scalar evaluate_constant(const Expression& expression, const char* clause) {
  Plan plan;
  return Binder(plan, Environment::fresh()).constant(expression, clause);
}

StepPtr make_sql_step(std::string text, const std::map<std::string, StepPtr>& tables,
                      const Parameters& parameters, const std::vector<std::string>& other_tables) {
  std::vector<std::string> table_names;
  std::vector<StepPtr> inputs;
  for (const auto& [name, step] : tables) {
    table_names.push_back(name);
    inputs.push_back(step);
  }
  // Every step needs an input, even one that reads no table.
  if (inputs.empty()) inputs.push_back(make_scan(Table()));
  std::vector<std::string> names;
  std::vector<ExprPtr> values;
  for (const auto& [name, value] : parameters) {
    names.push_back(name);
    values.push_back(value);
  }
  const Environment environment = Environment::fresh();
  return make_step("sql", std::move(inputs),
                   {{"text", std::move(text)},
                    {"tables", table_names},
                    {"other_tables", other_tables},
                    {"parameter_names", names},
                    {"parameters", values},
                    {"now", environment.now},
                    {"seed", environment.seed}});
}

}  // namespace frazil::sql_frontend

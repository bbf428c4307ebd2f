#include "frazil/api/sql.h"

#include "frazil/api/concat.h"
#include "frazil/api/sql/files.h"
#include "frazil/api/sql/reports.h"
#include "frazil/api/sql/set_config.h"
#include "frazil/frontend/sql/names.h"
#include "frazil/frontend/sql/translate.h"

namespace frazil {
namespace {

using sql_frontend::fail_at;
using sql_frontend::Identifier;
using sql_frontend::PreparedQuery;
using sql_frontend::Statement;
using sql_frontend::TableCatalog;

sql_frontend::Parameters by_name(const SqlParameters& parameters) {
  sql_frontend::Parameters all;
  for (const Expr& value : parameters.positional)
    all.emplace(std::to_string(all.size() + 1), value.node());
  for (const auto& [name, value] : parameters.named) all.emplace(name, value.node());
  for (const auto& [name, value] : all) {
    if (value->name != "lit") fail<SQLInterfaceError>("parameter {} must be a single value", name);
  }
  return all;
}

DataFrame empty_table(const Statement& statement) {
  Schema schema;
  for (size_t i = 0; i < statement.types.size(); ++i)
    schema.add({statement.columns[i].name, statement.types[i]});
  return DataFrame(Table::from_batches(std::move(schema), {}));
}

std::vector<std::string> names_of(std::span<const Identifier> identifiers) {
  std::vector<std::string> names;
  for (const Identifier& identifier : identifiers) names.push_back(identifier.name);
  return names;
}

// The rows of an INSERT, as the table's columns. Those that it does not give are null.
LazyFrame fitted_to(const Schema& table, const LazyFrame& rows, const Statement& statement) {
  const Identifier& target = statement.targets[0];
  const Schema given = rows.collect_schema();
  std::vector<Identifier> wanted = statement.columns;
  if (wanted.empty()) {
    for (const Field& field : statement.is_by_name ? given : table)
      wanted.push_back({field.name, target.span});
  }
  if (wanted.size() != given.size())
    fail_at(target.span, "{} values were given for the {} columns of this table", given.size(),
            wanted.size());
  std::vector<sql_frontend::NamedColumn> columns;
  for (const Field& field : table) columns.push_back({"", field.name, 0});
  std::vector<ExprPtr> values(table.size());
  for (size_t i = 0; i < wanted.size(); ++i) {
    const size_t position = require_column(columns, "", wanted[i]);
    if (values[position]) fail_at(wanted[i].span, "column '{}' is given twice", wanted[i].name);
    // A column of nulls has no type of its own yet.
    const DataType& type = table[position].type.is_null() ? given[i].type : table[position].type;
    values[position] = sql_frontend::sql_cast(make_column(given[i].name), given[i].type, type);
  }
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] =
        make_expr("alias", {values[i] ? values[i] : make_literal(Scalar::null(table[i].type))},
                  {{"name", table[i].name}});
  }
  return LazyFrame::from_plan(make_step("select", {rows.plan()}, {{"exprs", values}}));
}

}  // namespace

class SQLContext::State {
 public:
  explicit State(SqlPermissions permissions) : permissions_(permissions) {}

  LazyFrame execute(const Statement& statement, const sql_frontend::Parameters& parameters,
                    const QueryOptions& options) {
    using Kind = Statement::Kind;
    if ((statement.kind == Kind::Copy || statement.kind == Kind::Set) &&
        !permissions_.allow_file_writes)
      fail<SQLInterfaceError>("this context does not allow {}",
                              statement.kind == Kind::Set ? "SET" : "writing files");
    const PreparedQuery query =
        statement.query ? prepare_query(statement, parameters, permissions_.allow_file_reads)
                        : PreparedQuery();
    switch (statement.kind) {
      case Kind::Query: return checked(catalog.open(query, options));
      case Kind::CreateTable:
      case Kind::CreateView: return create(statement, query, options);
      case Kind::Insert:
      case Kind::Change: return change(statement, query, options);
      case Kind::ShowTables: return sql_frontend::listing("name", catalog.names());
      case Kind::Describe: return sql_frontend::describe_columns(catalog.open(query, options));
      case Kind::Summarize: return sql_frontend::summarize(catalog.open(query, options));
      case Kind::Explain:
        return sql_frontend::lines_of("Logical Plan",
                                      catalog.open(query, options).explain(options));
      case Kind::ExplainAnalyze:
        return sql_frontend::lines_of("Logical Plan",
                                      catalog.open(query, options).analyze(options));
      case Kind::Drop: drop(statement); break;
      case Kind::Copy: copy_to_file(statement, catalog.open(query, options), options); break;
      case Kind::Set: set_config(statement.options[0]); break;
    }
    return DataFrame().lazy();
  }

  TableCatalog catalog;

 private:
  // A misspelled name is an error of the statement, as in Polars, and not of a later `collect`.
  static LazyFrame checked(const LazyFrame& query) {
    static_cast<void>(query.collect_schema());
    return query;
  }

  LazyFrame create(const Statement& statement, PreparedQuery query, const QueryOptions& options) {
    const Identifier& name = statement.targets[0];
    const bool is_view = statement.kind == Statement::Kind::CreateView;
    LazyFrame response = sql_frontend::listing(
        "Response", {(is_view ? "CREATE VIEW " : "CREATE TABLE ") + name.name});
    const TableCatalog::EntryPtr old = catalog.find(name);
    if (old && statement.is_conditional) return response;
    if (old && !statement.replaces)
      fail_at<SQLInterfaceError>(name.span, "'{}' exists already; use CREATE OR REPLACE",
                                 old->name);
    const std::string& own_name = old ? old->name : name.name;
    if (statement.types.empty()) query.column_names = names_of(statement.columns);
    if (is_view) {
      if (old && catalog.reads(query, *old, options))
        fail_at<SQLInterfaceError>(name.span, "the view '{}' would read itself", old->name);
      static_cast<void>(checked(catalog.open(query, options)));
      catalog.put({own_name, nullptr, std::move(query)});
      return response;
    }
    LazyFrame rows = statement.query ? catalog.open(query, options) : empty_table(statement).lazy();
    if (statement.query && !statement.types.empty())
      rows = fitted_to(empty_table(statement).schema(), rows, statement);
    const DataFrame table = (statement.has_no_rows ? rows.clear() : rows).collect(options);
    catalog.put({own_name, table.lazy().plan(), {}, /*is_in_memory=*/true});
    return response;
  }

  // A table in memory changes at once, so a failure leaves it as it was. A lazy one stays lazy, and
  // its files are never written. If another thread changed the table meanwhile, this starts again.
  LazyFrame change(const Statement& statement, const PreparedQuery& query,
                   const QueryOptions& options) {
    while (true) {
      const TableCatalog::EntryPtr old = catalog.require(statement.targets[0]);
      if (old->view)
        fail_at<SQLInterfaceError>(statement.targets[0].span, "a view cannot be changed");
      LazyFrame rows = catalog.open(query, options);
      if (statement.kind == Statement::Kind::Insert) {
        const LazyFrame table = LazyFrame::from_plan(old->rows);
        rows =
            concat({table, fitted_to(table.collect_schema(), rows, statement)}, "vertical_relaxed");
      }
      rows = old->is_in_memory ? rows.collect(options).lazy() : checked(rows);
      if (catalog.replace(old, {old->name, rows.plan(), {}, old->is_in_memory})) return rows;
    }
  }

  void drop(const Statement& statement) {
    std::vector<TableCatalog::EntryPtr> dropped;
    for (const Identifier& name : statement.targets)
      dropped.push_back(statement.is_conditional ? catalog.find(name) : catalog.require(name));
    for (const TableCatalog::EntryPtr& entry : dropped) {
      if (entry) catalog.remove(entry->name);
    }
  }

  SqlPermissions permissions_;
};

SQLContext::SQLContext(SqlPermissions permissions) : state_(std::make_shared<State>(permissions)) {}

SQLContext& SQLContext::register_table(const std::string& name, const LazyFrame& rows) {
  state_->catalog.put({name, rows.plan()});
  return *this;
}

SQLContext& SQLContext::register_table(const std::string& name, const DataFrame& rows) {
  state_->catalog.put({name, rows.lazy().plan(), {}, /*is_in_memory=*/true});
  return *this;
}

SQLContext& SQLContext::unregister(const std::string& name) {
  state_->catalog.remove(name);
  return *this;
}

std::vector<std::string> SQLContext::tables() const { return state_->catalog.names(); }

bool SQLContext::is_view(const std::string& name) const {
  const TableCatalog::EntryPtr entry = state_->catalog.find({name, {}});
  return entry && entry->view;
}

LazyFrame SQLContext::execute(std::string statement, const SqlParameters& parameters,
                              const QueryOptions& options) {
  const sql_frontend::Parameters given = by_name(parameters);
  sql_frontend::Parameters used;
  const Statement parsed = sql_frontend::parse_statement(std::move(statement), given, &used);
  for (size_t number = 1; number <= parameters.positional.size(); ++number) {
    if (!used.contains(std::to_string(number)))
      fail<SQLInterfaceError>("{} values were given, but the statement does not use parameter {}",
                              parameters.positional.size(), number);
  }
  return state_->execute(parsed, used, options);
}

std::vector<std::string> SQLContext::tables_in(std::string statement,
                                               const SqlParameters& parameters) {
  const Statement parsed = sql_frontend::parse_statement(std::move(statement), by_name(parameters));
  std::vector<std::string> names;
  if (parsed.kind == Statement::Kind::Insert) names = names_of(parsed.targets);
  for (const auto& table : parsed.tables) {
    if (table->kind == sql_frontend::TableRef::Kind::Name) names.push_back(table->name);
  }
  return names;
}

LazyFrame sql(std::string statement, const std::map<std::string, LazyFrame>& tables,
              const SqlParameters& parameters) {
  SQLContext context;
  for (const auto& [name, rows] : tables) context.register_table(name, rows);
  return context.execute(std::move(statement), parameters);
}

Expr sql_expr(const std::string& expression) {
  return Expr(sql_frontend::sql_expression(expression));
}

}  // namespace frazil

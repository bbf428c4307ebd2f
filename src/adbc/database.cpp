#include "adbc/database.h"

#include "adbc/errors.h"
#include "frazil/api/column_names.h"
#include "frazil/api/concat.h"
#include "frazil/api/functions.h"
#include "frazil/base/check.h"
#include "frazil/frontend/sql/lexer.h"

namespace frazil::adbc {
namespace {

// Whether a strict cast keeps every value, or else fails.
bool converts_exactly(const DataType& from, const DataType& to) {
  const auto is_text = [](const DataType& type) { return type == String || type.has_categories(); };
  return from == to || from.is_null() || (is_text(from) && is_text(to)) ||
         (from.is_integer() && (to.is_integer() || to.is_decimal())) ||
         (from.is_float() && to.is_float() && from.width() < to.width());
}

// Columns are matched by name.
DataFrame as_rows_of(const Schema& table, const DataFrame& rows) {
  if (rows.width() != table.size()) {
    throw Refusal(
        ADBC_STATUS_ALREADY_EXISTS,
        fmt::format("the table has {} columns, and the rows {}", table.size(), rows.width()));
  }
  std::vector<Expr> columns;
  for (const auto& [name, type] : table) {
    const std::optional<size_t> given = rows.schema().find(name);
    if (!given || !converts_exactly(rows.schema()[*given].type, type)) {
      throw Refusal(ADBC_STATUS_ALREADY_EXISTS,
                    fmt::format("the table has a column '{}' of {}, and the rows do not", name,
                                type.to_string()));
    }
    columns.push_back(exact(name).cast(type));
  }
  return rows.select(columns);
}

}  // namespace

LazyFrame Database::query(const std::string& text, const SqlParameters& values,
                          const QueryOptions& options) {
  return context_.execute(text, values, options);
}

int64_t Database::change(const std::string& text, const StatementFacts& facts,
                         const SqlParameters& values, const QueryOptions& options) {
  const std::scoped_lock lock(changing_);
  const auto height = [](const LazyFrame& rows) {
    return rows.select(len()).collect().item().as_int();
  };
  const bool is_counted = !facts.changed_table.empty() && !facts.is_update;
  const std::optional<LazyFrame> before =
      is_counted ? std::optional(table(facts.changed_table)) : std::nullopt;
  const LazyFrame after = context_.execute(text, values, options);
  return before ? std::abs(height(after) - height(*before)) : -1;
}

void Database::ingest(const std::string& name, const DataFrame& rows, std::string_view mode) {
  const std::scoped_lock lock(changing_);
  const std::optional<std::string> own = find(name);
  if (own && (mode == ADBC_INGEST_OPTION_MODE_CREATE || is_view(*own)))
    throw Refusal(ADBC_STATUS_ALREADY_EXISTS, fmt::format("'{}' exists already", *own));
  if (mode == ADBC_INGEST_OPTION_MODE_APPEND ||
      (own && mode == ADBC_INGEST_OPTION_MODE_CREATE_APPEND)) {
    const DataFrame old = table(name).collect();
    context_.register_table(*own, old.vstack(as_rows_of(old.schema(), rows)));
  } else {
    context_.register_table(own.value_or(name), rows);
  }
}

LazyFrame Database::table(const std::string& name) {
  if (!find(name))
    throw Refusal(ADBC_STATUS_NOT_FOUND, fmt::format("there is no table '{}'", name));
  return context_.execute("FROM " + sql_frontend::quote_name(name));
}

std::optional<std::string> Database::find(const std::string& name) const {
  const std::vector<std::string> all = tables();
  if (is_among(name, all)) return name;
  const auto found = std::ranges::find(all, ascii_lower(name), ascii_lower);
  return found != all.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace frazil::adbc

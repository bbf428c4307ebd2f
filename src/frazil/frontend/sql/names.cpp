#include "frazil/frontend/sql/names.h"

#include <unordered_set>

#include "frazil/base/ascii.h"
#include "frazil/text/letter_case.h"
#include "frazil/text/utf8.h"

namespace frazil::sql_frontend {
namespace {

// A message lists at most this many columns.
constexpr size_t kListedColumns = 20;

bool is_same(std::string_view left, std::string_view right, bool is_exact) {
  return is_exact ? left == right : equal_but_for_case(left, right);
}

// Polars' name for the second of two joined columns of one name also finds it.
bool has_joined_name(const NamedColumn& column, std::string_view name) {
  return name.size() == column.name.size() + 1 + column.table.size() &&
         name == column.name + ":" + column.table;
}

}  // namespace

bool equal_but_for_case(std::string_view left, std::string_view right) {
  if (is_ascii(left) || is_ascii(right))
    return std::ranges::equal(left, right, {}, ascii_lower_letter, ascii_lower_letter);
  std::array<std::string, 2> lower;
  append_lowercase(lower[0], left);
  append_lowercase(lower[1], right);
  return lower[0] == lower[1];
}

std::optional<size_t> find_name(std::span<const std::string> names, const Identifier& wanted) {
  if (const auto exact = std::ranges::find(names, wanted.name); exact != names.end())
    return exact - names.begin();
  std::optional<size_t> found;
  for (size_t i = 0; i < names.size(); ++i) {
    if (!equal_but_for_case(names[i], wanted.name)) continue;
    if (found && names[*found] != names[i]) {
      fail_at<SQLInterfaceError>(wanted.span, "ambiguous name '{}': it may be '{}' or '{}'",
                                 wanted.name, names[*found], names[i]);
    }
    if (!found) found = i;
  }
  return found;
}

std::optional<size_t> find_column(std::span<const NamedColumn> columns, const std::string& table,
                                  const Identifier& wanted) {
  for (const auto& [exact_name, exact_table] : {std::pair(true, true), std::pair(true, false),
                                                std::pair(false, true), std::pair(false, false)}) {
    if (table.empty() && !exact_table) continue;
    std::optional<size_t> found;
    for (size_t i = 0; i < columns.size(); ++i) {
      const NamedColumn& column = columns[i];
      if (!is_same(column.name, wanted.name, exact_name) ||
          (table.empty() ? column.needs_qualifier : !is_same(column.table, table, exact_table)))
        continue;
      if (found) {
        fail_at<SQLInterfaceError>(
            wanted.span, "ambiguous reference to column \"{}\" (use one of: {}.{}, {}.{})",
            wanted.name, columns[*found].table, columns[*found].name, column.table, column.name);
      }
      found = i;
    }
    if (found) return found;
  }
  for (size_t i = 0; table.empty() && i < columns.size(); ++i) {
    if (has_joined_name(columns[i], wanted.name)) return i;
  }
  return std::nullopt;
}

void fail_no_column(std::span<const NamedColumn> columns, const Identifier& wanted) {
  std::vector<std::string> known;
  std::string listed;
  for (const NamedColumn& column : columns) {
    if (column.needs_qualifier) continue;
    if (known.size() <= kListedColumns) {
      listed += known.empty() ? "" : ", ";
      listed += known.size() < kListedColumns ? '"' + column.name + '"' : "...";
    }
    known.push_back(column.name);
  }
  fail_unknown<ColumnNotFoundError>(
      wanted.span,
      fmt::format("unable to find column \"{}\"; valid columns: [{}]", wanted.name, listed),
      wanted.name, known);
}

size_t require_column(std::span<const NamedColumn> columns, const std::string& table,
                      const Identifier& wanted) {
  const std::optional<size_t> position = find_column(columns, table, wanted);
  if (!position) fail_no_column(columns, wanted);
  return *position;
}

void make_names_unique(std::span<NamedColumn> columns) {
  std::unordered_set<std::string> given;
  for (const NamedColumn& column : columns) given.insert(column.name);
  if (given.size() == columns.size()) return;
  std::unordered_map<std::string, size_t> repeats;
  for (NamedColumn& column : columns) {
    const auto [count, is_first] = repeats.try_emplace(column.name, 0);
    if (is_first) continue;
    std::string name = column.table.empty() ? column.name : column.name + ":" + column.table;
    while (!given.insert(name).second) name = fmt::format("{}:{}", column.name, ++count->second);
    column.name = std::move(name);
  }
}

void apply_column_aliases(BoundTable& table, std::span<const Identifier> aliases) {
  if (aliases.empty()) return;
  std::erase_if(table.columns, std::mem_fn(&NamedColumn::needs_qualifier));
  if (aliases.size() > table.columns.size()) {
    fail_at(aliases.back().span, "{} column aliases were given for a table of {} columns",
            aliases.size(), table.columns.size());
  }
  for (size_t i = 0; i < aliases.size(); ++i) table.columns[i].name = aliases[i].name;
}

}  // namespace frazil::sql_frontend

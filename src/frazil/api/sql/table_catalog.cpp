#include "frazil/api/sql/table_catalog.h"

#include "frazil/frontend/sql/names.h"
#include "frazil/frontend/sql/sql_step.h"

namespace frazil::sql_frontend {
namespace {

constexpr size_t kMaxPivotValues = 10'000;

// A plan's columns are settled before it runs, so the values of a PIVOT that lists none are found
// by a query of their own, and go into the text as parameters.
void list_pivot_values(std::string& text, Parameters& parameters,
                       const std::map<std::string, StepPtr>& tables, const QueryOptions& options) {
  while (const auto pivot = parse_statement(text, parameters).open_pivot) {
    const std::string search = fmt::format("{} LIMIT {}", pivot->second, kMaxPivotValues + 1);
    const Column values =
        run_query(make_sql_step(search, tables, parameters, {}), options).column(0).contiguous();
    if (values.size() > kMaxPivotValues)
      fail<SQLInterfaceError>("PIVOT may make at most {} columns", kMaxPivotValues);
    std::string list;
    for (size_t i = 0; i < values.size(); ++i) {
      std::string name = fmt::format("pivot_{}", parameters.size());
      while (!parameters.emplace(name, make_literal(Scalar::at(values, i))).second) name += '_';
      list += (i == 0 ? "$" : ", $") + name;
    }
    text.insert(pivot->first, " IN (" + list + ")");
  }
}

// Gives the first columns these names.
LazyFrame with_column_names(const LazyFrame& rows, const std::vector<std::string>& names) {
  if (names.empty()) return rows;
  std::vector<std::string> old = rows.collect_schema().names();
  if (names.size() > old.size())
    fail<SQLSyntaxError>("{} names were given for a query of {} columns", names.size(), old.size());
  old.resize(names.size());
  return LazyFrame::from_plan(make_step("rename", {rows.plan()}, {{"old", old}, {"new", names}}));
}

}  // namespace

std::vector<std::string> TableCatalog::names() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> all;
  for (const auto& [name, entry] : entries_) all.push_back(name);
  return all;
}

TableCatalog::EntryPtr TableCatalog::find(const Identifier& name) const {
  const std::vector<std::string> known = names();
  const std::optional<size_t> position = find_name(known, name);
  const std::scoped_lock lock(mutex_);
  const auto found = position ? entries_.find(known[*position]) : entries_.end();
  return found != entries_.end() ? found->second : nullptr;
}

TableCatalog::EntryPtr TableCatalog::require(const Identifier& name) const {
  if (EntryPtr entry = find(name)) return entry;
  fail_unknown<SQLInterfaceError>(name.span, fmt::format("table '{}' does not exist", name.name),
                                  name.name, names());
}

// What an entry held is freed outside the lock, since that may call into the host's language.
void TableCatalog::put(Entry entry) {
  EntryPtr held = std::make_shared<const Entry>(std::move(entry));
  const std::scoped_lock lock(mutex_);
  entries_[held->name].swap(held);
}

bool TableCatalog::replace(const EntryPtr& old, Entry entry) {
  EntryPtr held = std::make_shared<const Entry>(std::move(entry));
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(old->name);
  if (found == entries_.end() || found->second != old) return false;
  found->second.swap(held);
  return true;
}

void TableCatalog::remove(const std::string& name) {
  decltype(entries_)::node_type removed;
  const std::scoped_lock lock(mutex_);
  removed = entries_.extract(name);
}

LazyFrame TableCatalog::open(const PreparedQuery& query, const QueryOptions& options) const {
  std::vector<const Entry*> views;
  std::map<EntryPtr, StepPtr> opened;
  return LazyFrame::from_plan(open(query, options, views, opened));
}

bool TableCatalog::reads(const PreparedQuery& query, const Entry& entry,
                         const QueryOptions& options) const {
  std::vector<const Entry*> views;
  std::map<EntryPtr, StepPtr> opened;
  open(query, options, views, opened);
  return std::ranges::any_of(opened, [&](const auto& one) { return one.first.get() == &entry; });
}

// Every table whose name is close enough goes into the step, whose binder picks among them.
StepPtr TableCatalog::open(const PreparedQuery& query, const QueryOptions& options,
                           std::vector<const Entry*>& views,
                           std::map<EntryPtr, StepPtr>& opened) const {
  std::map<std::string, EntryPtr> entries;
  {
    const std::scoped_lock lock(mutex_);
    entries = entries_;
  }
  std::map<std::string, StepPtr> tables = query.files;
  std::vector<std::string> suggestions;
  for (const std::string& wanted : query.tables) {
    const bool is_exact = entries.contains(wanted);
    bool is_found = false;
    for (const auto& [name, entry] : entries) {
      if (is_exact ? name != wanted : !equal_but_for_case(name, wanted)) continue;
      is_found = true;
      // The name may be that of a CTE. If it is not, the binder will not find it.
      if (std::ranges::count(views, entry.get()) > 0) continue;
      if (!opened.contains(entry) && entry->view) {
        if (views.size() >= kMaxNesting)
          fail<SQLInterfaceError>("views may nest at most {} deep", kMaxNesting);
        views.push_back(entry.get());
        opened[entry] = open(*entry->view, options, views, opened);
        views.pop_back();
      }
      tables.emplace(name, opened.try_emplace(entry, entry->rows).first->second);
    }
    if (!is_found)
      std::ranges::move(near_spellings(wanted, names()), std::back_inserter(suggestions));
  }
  std::string text = query.text;
  Parameters parameters = query.parameters;
  if (query.has_open_pivot) list_pivot_values(text, parameters, tables, options);
  const StepPtr step = make_sql_step(std::move(text), tables, parameters, suggestions);
  return with_column_names(LazyFrame::from_plan(step), query.column_names).plan();
}

}  // namespace frazil::sql_frontend

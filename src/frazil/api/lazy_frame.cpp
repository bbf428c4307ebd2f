#include "frazil/api/lazy_frame.h"

#include <ostream>

#include "frazil/api/data_frame.h"

#include "frazil/base/check.h"
#include "frazil/display/terminal_text.h"
#include "frazil/serial/plan_format.h"

namespace frazil {

LazyFrame LazyFrame::clear(size_t count) const {
  return DataFrame(Table::from_batches(collect_schema(), {})).clear(count).lazy();
}

DataFrame LazyFrame::collect(const QueryOptions& options) const {
  return DataFrame(run_query(plan_, options));
}

std::pair<DataFrame, DataFrame> LazyFrame::profile(const QueryOptions& options) const {
  auto [result, figures] = profile_query(plan_, options);
  return {DataFrame(std::move(result)), DataFrame(std::move(figures))};
}

std::string LazyFrame::explain(const QueryOptions& options) const {
  return escape_controls(explain_query(plan_, options), Newlines::KeepWithTabs);
}

std::string LazyFrame::analyze(const QueryOptions& options) const {
  return escape_controls(analyze_query(plan_, options), Newlines::KeepWithTabs);
}

std::string LazyFrame::to_string() const {
  constexpr size_t kShownColumns = 40;
  try {
    const Schema schema = collect_schema();
    std::string text =
        fmt::format("LazyFrame with {} column{}\n", schema.size(), schema.size() == 1 ? "" : "s");
    for (size_t i = 0; i < std::min(schema.size(), kShownColumns); ++i)
      text +=
          fmt::format("  {}: {}\n", escape_controls(schema[i].name), schema[i].type.to_string());
    if (schema.size() > kShownColumns)
      text += fmt::format("  and {} more\n", schema.size() - kShownColumns);
    return escape_controls(text + "\n" + explain({.optimize = false}), Newlines::Keep);
  } catch (const CancelledError&) {
    throw;
  } catch (const Error& error) {
    return escape_controls(
        fmt::format("LazyFrame that cannot run\n{}: {}", error.name(), error.what()),
        Newlines::Keep);
  }
}

std::ostream& operator<<(std::ostream& stream, const LazyFrame& query) {
  return stream << query.to_string();
}

std::string LazyFrame::serialize() const {
  const Buffer bytes = serialize_query(plan_);
  return {bytes.as<char>(), bytes.size()};
}

LazyFrame LazyFrame::deserialize(std::string_view bytes,
                                 const std::map<std::string, std::string>& storage_options) {
  return from_plan(
      deserialize_query(Buffer::copy_of(bytes.data(), bytes.size()), Host(storage_options)));
}

}  // namespace frazil

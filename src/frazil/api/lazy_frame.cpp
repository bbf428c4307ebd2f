#include "frazil/api/lazy_frame.h"

#include "frazil/api/data_frame.h"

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

#include "frazil/expr/repeated_lists.h"

#include <algorithm>

#include "frazil/algorithm/grouper.h"
#include "frazil/algorithm/partition.h"
#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"

namespace frazil {
namespace {

// Lists that are shorter than this on average are cheap enough to copy for each row.
constexpr size_t kShortList = 32;
// One more call takes about as long as copying and reading this many elements.
constexpr size_t kElementsPerCall = 2048;

// The rows of each list, and of the null ones.
std::optional<GroupedRows> rows_by_list(const Column& lists) {
  if (!lists.is_indexed() || lists.type().storage() != Storage::List) return std::nullopt;
  size_t copied = 0;
  for (size_t row = 0; row < lists.size(); ++row) {
    if (!lists.is_valid(row)) continue;
    const uint32_t list = lists.indices()[row];
    copied += lists.base().element_offset(list + 1) - lists.base().element_offset(list);
  }
  if (copied <= kShortList * lists.size()) return std::nullopt;
  const Column keys = Column::of_values(UInt32, lists.indices().buffer(), lists.row_validity());
  Grouper grouper(std::span(&UInt32, 1));
  Vector<uint32_t> ids(lists.size());
  grouper.insert({&keys, 1}, ids.size(), ids.data());
  if (grouper.size() * 2 > lists.size() || copied <= kElementsPerCall * grouper.size())
    return std::nullopt;
  return group_rows(ids, grouper.size());
}

Column apply_to_groups(std::span<const Column> arguments, size_t lists, const GroupedRows& groups,
                       const DataType& type,
                       const std::function<Column(std::span<Column>)>& apply) {
  std::vector<Column> grouped;
  for (const Column& argument : arguments) grouped.push_back(take(argument, groups.rows));
  std::vector<Column> results;
  for (size_t group = 0; group + 1 < groups.offsets.size(); ++group) {
    check_stop();
    const size_t first = groups.offsets[group];
    const size_t count = groups.offsets[group + 1] - first;
    std::vector<Column> part;
    part.reserve(grouped.size());
    for (const Column& argument : grouped) part.push_back(argument.slice(first, count));
    part[lists] = Column::constant(flatten(part[lists].slice(0, 1)), count);
    results.push_back(apply(part));
  }
  Vector<uint32_t> places(groups.rows.size());
  for (uint32_t i = 0; i < places.size(); ++i) places[groups.rows[i]] = i;
  return take(concat_columns(type, results), std::move(places));
}

}  // namespace

std::optional<Column> apply_list_by_list(std::span<const Column> arguments, const DataType& type,
                                         const std::function<Column(std::span<Column>)>& apply) {
  // A call whose arguments are all constant runs once for all rows, which is wrong for a random
  // function.
  if (std::ranges::count(arguments, false, &Column::is_constant) < 2) return std::nullopt;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (const auto groups = rows_by_list(arguments[i])) {
      return apply_to_groups(arguments, i, *groups, type, apply);
    }
  }
  return std::nullopt;
}

}  // namespace frazil

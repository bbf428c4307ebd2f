#include "frazil/plan/group_indexes.h"

namespace frazil {

GroupIndexes renumbered(GroupIndexes indexes,
                        const std::function<std::optional<size_t>(size_t column)>& position_of) {
  indexes.pages = [position_of, pages = indexes.pages](size_t column) {
    const std::optional<size_t> position = position_of(column);
    return position ? pages(*position) : std::nullopt;
  };
  indexes.may_hold = [position_of, may_hold = indexes.may_hold](size_t column,
                                                                const Column& values) {
    const std::optional<size_t> position = position_of(column);
    return !position || may_hold(*position, values);
  };
  if (!indexes.ranges) return indexes;
  const auto positions_of = [position_of](const GroupIndexes::Columns& columns) {
    GroupIndexes::Columns positions;
    for (const size_t column : columns) {
      if (const std::optional<size_t> position = position_of(column))
        positions.push_back(*position);
    }
    return positions;
  };
  indexes.ranges = [positions_of, ranges = indexes.ranges](const auto&... columns) {
    return ranges(positions_of(columns)...);
  };
  return indexes;
}

}  // namespace frazil

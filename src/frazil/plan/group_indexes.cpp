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
  return indexes;
}

}  // namespace frazil

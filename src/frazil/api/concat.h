// Putting frames together.
//
// `how` is "vertical" or "diagonal" (each also with "_relaxed", which casts columns to their
// supertypes), "horizontal", "horizontal_extend", or "align" (also with "_full", "_inner", "_left"
// or "_right"), which joins on the columns that all frames have and sorts by them.
#pragma once

#include "frazil/api/data_frame.h"
#include "frazil/base/export.h"

namespace frazil {

FRAZIL_EXPORT LazyFrame concat(const std::vector<LazyFrame>& frames,
                               std::string_view how = "vertical");
FRAZIL_EXPORT DataFrame concat(const std::vector<DataFrame>& frames,
                               std::string_view how = "vertical");
FRAZIL_EXPORT Series concat(const std::vector<Series>& series);

// The frames with the same keys in the same rows: joined `how`, and sorted by the keys.
FRAZIL_EXPORT std::vector<LazyFrame> align_frames(const std::vector<LazyFrame>& frames,
                                                  const std::vector<std::string>& on,
                                                  const std::string& how = "full",
                                                  const KeyFlags& descending = false);

// Runs the queries together, so that the steps which they share run once.
FRAZIL_EXPORT std::vector<DataFrame> collect_all(const std::vector<LazyFrame>& queries,
                                                 const QueryOptions& options = {});

// So that a braced list has one best overload.
template <typename Frame>
Frame concat(std::initializer_list<Frame> frames, std::string_view how = "vertical") {
  return concat(std::vector<Frame>(frames), how);
}

}  // namespace frazil

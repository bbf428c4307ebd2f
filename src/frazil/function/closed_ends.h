// Which ends of a range belong to it, as the option `closed` says.
#pragma once

#include "frazil/syntax/options.h"

namespace frazil {

struct ClosedEnds {
  // In the order of the option's choices.
  enum class Side : uint8_t { Both, Left, Right, None };

  ClosedEnds() = default;
  ClosedEnds(const Options& options, Side fallback) {
    const auto side = static_cast<Side>(
        options.choice("closed", {"both", "left", "right", "none"}, static_cast<size_t>(fallback)));
    has_start = side == Side::Both || side == Side::Left;
    has_end = side == Side::Both || side == Side::Right;
  }

  bool has_start = true;
  bool has_end = true;
};

}  // namespace frazil

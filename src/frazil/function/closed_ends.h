// Which ends of a range belong to it, as the option `closed` says.
#pragma once

#include "frazil/syntax/declared_options.h"

namespace frazil {

struct ClosedEnds {
  // In the order of the option's choices.
  enum class Side : uint8_t { Both, Left, Right, None };

  ClosedEnds() = default;
  explicit ClosedEnds(const DeclaredOptions& options) {
    const auto side = static_cast<Side>(options.choice("closed"));
    has_start = side == Side::Both || side == Side::Left;
    has_end = side == Side::Both || side == Side::Right;
  }

  bool has_start = true;
  bool has_end = true;
};

}  // namespace frazil

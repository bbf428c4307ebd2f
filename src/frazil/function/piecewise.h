// How a function that keeps the number of rows can work through one long segment a piece at a time,
// and so within the memory limit. The result must be the same as for the whole.
#pragma once

#include "frazil/function/function.h"

namespace frazil {

struct Piecewise {
  // A row's result depends only on this many rows around it. The kernel gets each piece with those
  // margins, starting at a multiple of `before + after + 1`.
  struct Reach {
    size_t before;
    size_t after;
  };

  // As Reach, but the margins are a range of an index, the last argument, which must ascend.
  struct IndexReach {
    std::function<Column(const Column& index)> ticks;  // Flat, and stored as Int64.
    // The least and greatest tick that the rows from `first` to `last` can depend on.
    std::function<std::pair<int64_t, int64_t>(int64_t first, int64_t last)> bounds;
  };

  // For cumulative functions: one copy of the kernel gets all pieces in turn, flat, and carries its
  // state from each to the next.
  struct Running {
    Elementwise kernel;
    bool backward = false;
  };

  // A reduction over window frames. The arguments are the frame's (function/window/frames.h), then
  // whether each row counts, and then the reduction's own.
  struct Framed {
    Reduction reduction;
  };

  std::variant<Reach, IndexReach, Running, Framed> way;
};

// `binding` is of the class WholeSegment.
Binding in_pieces(Binding binding, Piecewise piecewise);

// For a function of one argument whose whole state is its latest result that is not null, as a
// running total's is.
Binding resuming_from_last(Binding binding, bool backward);

}  // namespace frazil

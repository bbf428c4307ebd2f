// How a whole-segment function works through one long segment a piece at a time, and so within the
// memory limit. The result must be the same as for the whole. operator/window carries it out.
//
// Every such function says how, or that it cannot: with FRAZIL_FORCE_SPILL, one that says nothing
// is an InternalError. Most are restated() in terms of others.
//
// An *outline* of an argument has its length, but its values only if that is one. It lets a
// function read its scalar arguments, and refuse others, without loading them.
#pragma once

#include <functional>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "frazil/function/function.h"
#include "frazil/function/rows/random.h"

namespace frazil {

struct Piecewise {
  // A row's result depends only on this many rows around it. The kernel gets each piece with those
  // margins, starting at a multiple of `before + after + 1`.
  struct Reach {
    size_t before;
    size_t after;
  };

  // As Reach, but the margins are a range of an index, which is the last argument.
  struct IndexReach {
    std::function<Column(const Column& index)> ticks;  // Flat, and stored as Int64.
    // The least and greatest tick that the rows from `first` to `last` can depend on.
    std::function<std::pair<int64_t, int64_t>(int64_t first, int64_t last)> bounds;
  };

  // As Reach, but the margins are the rows of window frames (function/window/frames.h).
  struct FrameReach {};

  // A reduction over window frames. The arguments are the frame's, then whether each row counts,
  // and then the reduction's own.
  struct Framed {
    Reduction reduction;
  };

  // For cumulative functions: one copy of the kernel gets all pieces in turn, flat, and carries its
  // state from each to the next.
  struct Running {
    Elementwise kernel;
    bool backward = false;
  };

  // As Running, but it gives any number of rows for a piece, and scalars keep their one row. There
  // is at least one piece, which may be empty.
  struct Streamed {
    std::function<Column(std::span<const Segmented> piece, bool is_last)> kernel;
  };

  // The result is the kernel of the `inputs`; or, without a kernel, the only one of them.
  struct Restated {
    Elementwise kernel = {};
  };

  // The result is stretches of the arguments, one after another. A scalar is repeated.
  struct Spliced {
    struct Stretch {
      size_t argument;
      size_t first;
      size_t count;
    };
    std::function<std::vector<Stretch>(std::span<const Segmented> outlines)> stretches;
  };

  // The result is rows of the first argument, at random.
  struct Sampled {
    std::function<Draw(std::span<const Segmented> outlines)> draw;
  };

  // What the others are restated in, beside sorts and reductions.
  enum class Basic : uint8_t {
    Separable,    // The results for any pieces, one after another, are that for the whole.
    Outlined,     // The kernel needs only outlines.
    Places,       // "row_place"
    Gather,       // "gather" and "get"
    Search,       // "place_in_sorted"
    FirstCounts,  // "first_counts"
    BestPlace,    // The place of the first best value, which is also the best of the pieces' best.
  };

  // It needs all its rows at once. The remedy is for the MemoryLimitError.
  struct MustFit {
    std::string_view remedy;
  };

  // Expressions in which make_argument(i) stands for argument `i`. They are made only when needed,
  // to keep binding quick.
  using Inputs = std::function<std::vector<ExprPtr>()>;

  std::variant<Reach, IndexReach, FrameReach, Framed, Running, Streamed, Restated, Spliced, Sampled,
               Basic, MustFit>
      way;
  // For Streamed and Restated: what the kernel takes, if not the call's own arguments.
  Inputs inputs = {};
  // The way needs the rows in the order of the last argument, which gives null where that is null.
  // The results go back to the rows' own order.
  bool follows_index = false;
  // It beats loading the whole even where that fits, as some of the ways always do.
  bool is_quicker = false;
};

// `binding` is of the class WholeSegment.
Binding in_pieces(Binding binding, Piecewise piecewise);

// In pieces, the function is this expression, cast to its type.
Binding restated(Binding binding, std::function<ExprPtr()> expression);

// For a function of one argument whose whole state is its latest result that is not null, as a
// running total's is.
// With `only_at_nulls`, a value needs no state, as in a fill.
Binding resuming_from_last(Binding binding, bool backward, bool only_at_nulls = false);

// For restating. Places are Int64, and count from zero.
ExprPtr make_places(ExprPtr values);
ExprPtr make_length(ExprPtr values);
ExprPtr make_filled(ExprPtr values, bool backward);
// Null for an index that is null or out of bounds.
ExprPtr make_gathered(ExprPtr values, ExprPtr indices);

}  // namespace frazil

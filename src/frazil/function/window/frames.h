// Window frames: for each row, the rows of its segment that an aggregate sees.
//
// A function of frames starts with four arguments:
//   rows        Any value for each row. To exclude peers, it must be what `starts_peers` gives.
//   start, end  Int64 places in the segment, counted from zero. They may lie outside it.
//   exclusion   A FrameExclusion, as an Int64 literal.
#pragma once

#include <functional>
#include <vector>

#include "frazil/function/function.h"

namespace frazil {

inline constexpr size_t kFrameArguments = 4;

enum class FrameExclusion : uint8_t { None, CurrentRow, Group, Ties };

// Neighbouring rows with the same frame share one entry.
struct Frames {
  struct Run {
    Vector<uint32_t> starts;
    Vector<uint32_t> ends;
  };

  static Frames of_arguments(std::span<const Segmented> arguments);
  static Frames of_whole_segments(const Indices& segments);

  size_t size() const { return runs[0].starts.size(); }
  size_t rows() const { return segments[segments.size() - 1]; }
  // From a value for each frame to a value for each row.
  Column for_rows(const Column& values) const;

  // If this is set, visit_frames() lets one row stand for all that are equal in it.
  Column distinct_by;
  // Each frame has one run of rows, or up to three in order where it excludes some.
  std::vector<Run> runs;
  Indices segments;
  Indices frame_of_row;
  bool are_prefixes = false;  // Each is one run from the start of its segment.
};

// A value that is kept up to date as rows enter and leave.
class FrameVisitor {
 public:
  virtual ~FrameVisitor() = default;
  virtual void enter(uint32_t row) = 0;
  virtual void leave(uint32_t row) = 0;
  // The rows that are in are now exactly this frame's.
  virtual void settle(uint32_t frame) = 0;
};

// Settles each frame once, in an order that needs few moves. Only rows that are set in `kept`
// enter, where an absent bitmap is all set, and all have left at the end.
void visit_frames(const Frames& frames, const Bitmap& kept, FrameVisitor& visitor);

// Numbers a flat column's distinct values in ascending order. Null counts as a value.
struct ValueRanks {
  explicit ValueRanks(const Column& values);

  Vector<uint32_t> of_row;
  Vector<uint32_t> first_rows;  // One row with each value.
};

}  // namespace frazil

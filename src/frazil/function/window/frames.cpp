#include "frazil/function/window/frames.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "frazil/algorithm/row_table.h"
#include "frazil/function/long_loops.h"
#include "frazil/function/segments.h"

namespace frazil {
namespace {

// Frames whose edges move further than this for each row are worth sorting.
constexpr uint64_t kMovesForEachRow = 64;

// An edge of one segment's frames, as rows of the whole column.
class Edge {
 public:
  Edge(const Segmented& places, size_t segment, uint32_t first, uint32_t end)
      : places_(places.values.values<int64_t>() + places.start(segment)),
        step_(places.length(segment) == 1 ? 0 : 1),
        first_(first),
        length_(end - first) {}

  uint32_t operator[](uint32_t row) const {
    return first_ +
           static_cast<uint32_t>(std::clamp<int64_t>(places_[(row - first_) * step_], 0, length_));
  }

 private:
  const int64_t* places_;
  size_t step_;
  uint32_t first_;
  int64_t length_;
};

using Range = std::pair<uint32_t, uint32_t>;

void add_unless_repeated(Frames& frames, const std::array<Range, 3>& ranges) {
  bool is_repeated = frames.size() > 0;
  for (size_t i = 0; is_repeated && i < frames.runs.size(); ++i)
    is_repeated = ranges[i] == Range(frames.runs[i].starts.back(), frames.runs[i].ends.back());
  for (size_t i = 0; !is_repeated && i < frames.runs.size(); ++i) {
    frames.runs[i].starts.push_back(ranges[i].first);
    frames.runs[i].ends.push_back(ranges[i].second);
  }
}

// Offsets that vary by row make frames jump about. Mo's order then limits the moves to about
// rows × √rows.
Indices visiting_order(const Frames& frames) {
  const Vector<uint32_t>& starts = frames.runs.front().starts;
  const Vector<uint32_t>& ends = frames.runs.back().ends;
  uint64_t moves = 0;
  long_range(1, frames.size(), [&](size_t i) {
    moves +=
        std::abs(int64_t{starts[i]} - starts[i - 1]) + std::abs(int64_t{ends[i]} - ends[i - 1]);
  });
  if (moves <= kMovesForEachRow * frames.rows()) return Indices::range(0, frames.size());
  const auto block = static_cast<uint32_t>(std::sqrt(frames.rows()));
  Vector<uint64_t> keys(frames.size());
  long_loop(keys.size(), [&](size_t i) { keys[i] = uint64_t{starts[i] / block} << 32 | ends[i]; });
  const Column column = Column::of_values(UInt64, keys.release());
  return sort_rows({&column, 1}, {{SortOrder{}}}, column.size());
}

template <typename Visit>
void for_each_outside(Range rows, Range others, const Bitmap& kept, const Visit& visit) {
  for (const auto& [first, end] : {Range(rows.first, std::min(rows.second, others.first)),
                                   Range(std::max(rows.first, others.second), rows.second)}) {
    for (uint32_t row = first; row < end; ++row) {
      if (!kept || kept[row]) visit(row);
    }
  }
}

}  // namespace

Frames Frames::of_arguments(Segments arguments) {
  const Segmented& rows = arguments[0];
  const auto exclusion = static_cast<FrameExclusion>(arguments[3].values.values<int64_t>()[0]);
  Frames frames;
  frames.runs.resize(exclusion == FrameExclusion::None ? 1 : 3);
  frames.segments = rows.offsets;
  frames.are_prefixes = exclusion == FrameExclusion::None;
  Vector<uint32_t> numbers(rows.values.size());
  for (size_t segment = 0; segment < rows.count(); ++segment) {
    const uint32_t first = rows.offsets[segment];
    const uint32_t last = rows.offsets[segment + 1];
    const Edge starts(arguments[1], segment, first, last);
    const Edge ends(arguments[2], segment, first, last);
    Range excluded{first, first};
    long_range(first, last, [&](uint32_t row) {
      const uint32_t start = starts[row];
      const uint32_t end = std::max(start, ends[row]);
      frames.are_prefixes = frames.are_prefixes && start == first;
      std::array<Range, 3> ranges{Range(start, end)};
      if (exclusion != FrameExclusion::None) {
        if (row == excluded.second) {
          excluded = {row, row + 1};
          while (exclusion != FrameExclusion::CurrentRow && excluded.second < last &&
                 !rows.values.bits()[excluded.second])
            ++excluded.second;
        }
        const auto within = [&](uint32_t place) { return std::clamp(place, start, end); };
        ranges = {Range(start, within(excluded.first)),
                  exclusion == FrameExclusion::Ties ? Range(within(row), within(row + 1)) : Range(),
                  Range(within(excluded.second), end)};
      }
      add_unless_repeated(frames, ranges);
      numbers[row] = static_cast<uint32_t>(frames.size() - 1);
    });
  }
  frames.frame_of_row = std::move(numbers);
  return frames;
}

Frames Frames::of_whole_segments(const Indices& segments) {
  Frames frames;
  Run& run = frames.runs.emplace_back();
  for (size_t i = 1; i < segments.size(); ++i) {
    run.starts.push_back(segments[i - 1]);
    run.ends.push_back(segments[i]);
  }
  frames.segments = segments;
  return frames;
}

Column Frames::for_rows(const Column& values) const {
  return size() == rows() ? values : take(values, frame_of_row);
}

void visit_frames(const Frames& frames, const Bitmap& kept, FrameVisitor& visitor) {
  std::array<Range, 3> held{};
  const bool is_distinct = static_cast<bool>(frames.distinct_by);
  const DenseGroups equal =
      is_distinct ? number_rows({&frames.distinct_by, 1}, frames.rows()) : DenseGroups();
  Vector<uint32_t> counts(equal.first_rows.size(), 0);
  StopPacer pacer;
  const auto enter = [&](uint32_t row) {
    pacer.count();
    if (!is_distinct) return visitor.enter(row);
    if (counts[equal.ids[row]]++ == 0) visitor.enter(equal.first_rows[equal.ids[row]]);
  };
  const auto leave = [&](uint32_t row) {
    pacer.count();
    if (!is_distinct) return visitor.leave(row);
    if (--counts[equal.ids[row]] == 0) visitor.leave(equal.first_rows[equal.ids[row]]);
  };
  // Rows leave first, so that one which moves to another run is never in twice.
  const auto move_to = [&](const std::array<Range, 3>& next) {
    for (size_t i = 0; i < frames.runs.size(); ++i) for_each_outside(held[i], next[i], kept, leave);
    for (size_t i = 0; i < frames.runs.size(); ++i) for_each_outside(next[i], held[i], kept, enter);
    held = next;
  };
  for (const uint32_t frame : visiting_order(frames)) {
    pacer.count();
    std::array<Range, 3> next{};
    for (size_t i = 0; i < frames.runs.size(); ++i)
      next[i] = {frames.runs[i].starts[frame], frames.runs[i].ends[frame]};
    move_to(next);
    visitor.settle(frame);
  }
  move_to({});
}

ValueRanks::ValueRanks(const Column& values) : of_row(values.size()) {
  const Indices order = sort_rows({&values, 1}, {{SortOrder{}}}, values.size());
  const Bitmap is_new = run_starts(as_one_segment(gather(values, order)));
  long_loop(order.size(), [&](size_t i) {
    if (is_new[i]) first_rows.push_back(order[i]);
    of_row[order[i]] = static_cast<uint32_t>(first_rows.size() - 1);
  });
}

}  // namespace frazil

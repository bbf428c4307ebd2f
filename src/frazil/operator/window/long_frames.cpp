// A reduction over window frames on a long segment.
//
// The frames of one piece start in a few pieces and end in a few. Only the rows of those are
// loaded. Each stretch of pieces between them lies wholly within a frame or wholly outside it, so
// its merged state stands in as one row.
#include <algorithm>

#include "frazil/column/gather.h"
#include "frazil/expr/binder.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/function/segments.h"
#include "frazil/function/window/frame_reduction.h"
#include "frazil/operator/window/long_calls.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

class LongFrames {
 public:
  // `edges` are the frames' starts and ends; and, if they exclude rows, those of what they exclude.
  LongFrames(const LongSegment& segment, const Bound& call, const Reduction& reduction,
             std::vector<BoundPtr> edges, FrameExclusion exclusion)
      : segment_(segment),
        bounds_(segment.cut(call.arguments)),
        call_(call),
        reduction_(reduction),
        edges_(std::move(edges)),
        exclusion_(exclusion) {
    std::vector<ReductionStates> totals(pieces());
    parallel_for(pieces(), [&](size_t piece) { totals[piece] = merged(states_of_piece(piece)); });
    totals_ = joined(totals);
  }

  size_t pieces() const { return bounds_.size() - 1; }

  Column evaluate(size_t piece) const {
    Frames frames;
    frames.runs = runs_of_piece(piece);
    std::vector<Use> uses(pieces() + 1, Use::Merged);
    const auto for_each_edge = [&](const auto& visit) {
      for (Frames::Run& run : frames.runs) {
        for (Vector<uint32_t>* edges : {&run.starts, &run.ends}) {
          for (uint32_t& edge : *edges) visit(edge, piece_of(edge));
        }
      }
    };
    for_each_edge([&](size_t row, size_t own) {
      uses[own] = std::max(uses[own], row == bounds_[own] ? Use::Starts : Use::Rows);
    });
    std::vector<ReductionStates> parts;
    std::vector<size_t> firsts(pieces() + 1, 0);  // Where each piece starts among the states.
    for (size_t first = 0; first < pieces();) {
      size_t end = first + 1;
      while (uses[first] != Use::Rows && end < pieces() && uses[end] == Use::Merged) ++end;
      parts.push_back(uses[first] == Use::Rows ? states_of_piece(first) : total_of(first, end));
      firsts[end] = firsts[first] + parts.back()[0].size();
      first = end;
    }
    for_each_edge([&](uint32_t& row, size_t own) {
      row = static_cast<uint32_t>(firsts[own] + row - bounds_[own]);
    });
    frames.segments = single_segment(firsts.back());
    frames.are_prefixes = frames.runs.size() == 1 && std::ranges::max(frames.runs[0].starts) == 0;
    return reduce_frames(reduction_, joined(parts), frames);
  }

 private:
  // What the edges need of a piece: nothing, that a state starts with it, or its rows.
  enum class Use : uint8_t { Merged, Starts, Rows };

  size_t piece_of(size_t row) const {
    return std::ranges::upper_bound(bounds_, row) - bounds_.begin() - 1;
  }

  Batch read_flat(std::span<const BoundPtr> values, size_t piece) const {
    Batch rows = segment_.read(values, bounds_[piece], bounds_[piece + 1] - bounds_[piece]);
    for (Column& column : rows.columns) column = flatten(column);
    return rows;
  }

  // As Frames::of_arguments makes them, in rows of the whole segment.
  std::vector<Frames::Run> runs_of_piece(size_t piece) const {
    const Batch edges = read_flat(edges_, piece);
    std::vector<Frames::Run> runs(exclusion_ == FrameExclusion::None ? 1 : 3);
    const auto add = [&](size_t run, int64_t start, int64_t end) {
      runs[run].starts.push_back(static_cast<uint32_t>(start));
      runs[run].ends.push_back(static_cast<uint32_t>(end));
    };
    const auto rows = static_cast<int64_t>(bounds_.back());
    for (size_t i = 0; i < edges.rows; ++i) {
      const auto edge = [&](size_t which) { return edges.columns[which].values<int64_t>()[i]; };
      const int64_t start = std::clamp<int64_t>(edge(0), 0, rows);
      const int64_t end = std::clamp(edge(1), start, rows);
      if (runs.size() == 1) {
        add(0, start, end);
        continue;
      }
      const auto within = [&](int64_t place) { return std::clamp(place, start, end); };
      const auto own = static_cast<int64_t>(bounds_[piece] + i);
      add(0, start, within(edge(2)));
      add(1, within(own), within(exclusion_ == FrameExclusion::Ties ? own + 1 : own));
      add(2, within(edge(3)), end);
    }
    return runs;
  }

  ReductionStates states_of_piece(size_t piece) const {
    const Batch rows = read_flat(std::span(call_.arguments).subspan(kFrameArguments), piece);
    const Bitmap kept = true_bits(rows.columns[0]);
    const bool keeps_all = !kept || kept.count_set(rows.rows) == rows.rows;
    return states_of_rows(reduction_, std::span(rows.columns).subspan(1),
                          keeps_all ? Bitmap() : kept, rows.rows);
  }

  ReductionStates total_of(size_t first, size_t end) const {
    ReductionStates states;
    for (const Column& column : totals_) states.push_back(column.slice(first, end - first));
    return merged(states);
  }

  ReductionStates merged(const ReductionStates& states) const {
    const auto accumulator = reduction_.make_accumulator();
    accumulator->resize(1);
    accumulator->merge(states, nullptr, states[0].size());
    return accumulator->export_state();
  }

  static ReductionStates joined(std::span<const ReductionStates> parts) {
    ReductionStates states;
    for (size_t i = 0; i < parts[0].size(); ++i) {
      std::vector<Column> columns;
      for (const ReductionStates& part : parts) columns.push_back(part[i]);
      states.push_back(flatten(concat_columns(columns[0].type(), columns)));
    }
    return states;
  }

  const LongSegment& segment_;
  Pieces bounds_;
  const Bound& call_;
  const Reduction& reduction_;
  std::vector<BoundPtr> edges_;
  FrameExclusion exclusion_;
  ReductionStates totals_;  // One for each piece.
};

}  // namespace

BoundPtr reduce_long_frames(LongSegment& segment, const BoundPtr& call,
                            const Reduction& reduction) {
  const BoundPtr& rows = call->arguments[0];
  const size_t count = segment.length(rows);
  check_row_count(count);
  const auto exclusion = static_cast<FrameExclusion>(
      call->arguments[kFrameArguments - 1]->values.values<int64_t>()[0]);
  std::vector edges{call->arguments[1], call->arguments[2]};
  if (exclusion == FrameExclusion::CurrentRow) {
    edges.push_back(segment.counting(0, count));
    edges.push_back(segment.counting(1, count));
  } else if (exclusion != FrameExclusion::None) {
    edges.push_back(segment.prepare(bind_call("rows_before_peers", {rows})));
    edges.push_back(segment.prepare(bind_call("sub", {bound_literal(static_cast<int64_t>(count)),
                                                      bind_call("rows_after_peers", {rows})})));
  }
  const LongFrames frames(segment, *call, reduction, std::move(edges), exclusion);
  return segment.keep(call->type, [&](const LongSegment::Add& add) {
    parallel_for(frames.pieces(), [&](size_t piece) { add(piece, frames.evaluate(piece)); });
  });
}

}  // namespace frazil

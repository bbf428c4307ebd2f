// A reduction over window frames on a long segment.
//
// The frames of one piece start in a few pieces and end in a few. Only the rows of those are
// loaded. Each stretch of pieces between them lies wholly within a frame or wholly outside it, so
// its merged state stands in as one row.
#include <algorithm>

#include "frazil/column/gather.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/window/frame_reduction.h"
#include "frazil/operator/window/long_segment.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

class LongFrames {
 public:
  LongFrames(const LongSegment& segment, const Bound& call, const Reduction& reduction)
      : segment_(segment), bounds_(segment.bounds()), call_(call), reduction_(reduction) {
    std::vector<ReductionStates> totals(pieces());
    parallel_for(pieces(), [&](size_t piece) { totals[piece] = merged(states_of_piece(piece)); });
    totals_ = joined(totals);
  }

  size_t pieces() const { return bounds_.size() - 1; }

  Column evaluate(size_t piece) const {
    Batch edges = segment_.read_piece(std::span(call_.arguments).subspan(1, 2), piece);
    const auto place = [&](size_t edge, size_t row) {
      return static_cast<size_t>(std::clamp<int64_t>(edges.columns[edge].values<int64_t>()[row], 0,
                                                     static_cast<int64_t>(segment_.rows())));
    };
    std::vector<Use> uses(pieces() + 1, Use::Merged);
    for (size_t edge = 0; edge < 2; ++edge) {
      edges.columns[edge] = flatten(edges.columns[edge]);
      for (size_t row = 0; row < edges.rows; ++row) {
        const size_t own = piece_of(place(edge, row));
        uses[own] = std::max(uses[own], place(edge, row) == bounds_[own] ? Use::Starts : Use::Rows);
      }
    }
    std::vector<ReductionStates> parts;
    std::vector<size_t> firsts(pieces() + 1, 0);  // Where each piece starts among the states.
    for (size_t first = 0; first < pieces();) {
      size_t end = first + 1;
      while (uses[first] != Use::Rows && end < pieces() && uses[end] == Use::Merged) ++end;
      parts.push_back(uses[first] == Use::Rows ? states_of_piece(first) : total_of(first, end));
      firsts[end] = firsts[first] + parts.back()[0].size();
      first = end;
    }
    Frames frames;
    Frames::Run& run = frames.runs.emplace_back();
    const auto state_at = [&](size_t row) {
      const size_t own = piece_of(row);
      return static_cast<uint32_t>(firsts[own] + row - bounds_[own]);
    };
    for (size_t row = 0; row < edges.rows; ++row) {
      run.starts.push_back(state_at(place(0, row)));
      run.ends.push_back(std::max(run.starts.back(), state_at(place(1, row))));
    }
    Vector<uint32_t> whole(2, 0);
    whole[1] = static_cast<uint32_t>(firsts.back());
    frames.segments = std::move(whole);
    frames.are_prefixes = std::ranges::max(run.starts) == 0;
    return reduce_frames(reduction_, joined(parts), frames);
  }

 private:
  // What the edges need of a piece: nothing, that a state starts with it, or its rows.
  enum class Use : uint8_t { Merged, Starts, Rows };

  size_t piece_of(size_t row) const {
    return std::ranges::upper_bound(bounds_, row) - bounds_.begin() - 1;
  }

  ReductionStates states_of_piece(size_t piece) const {
    Batch rows = segment_.read_piece(std::span(call_.arguments).subspan(kFrameArguments), piece);
    for (Column& column : rows.columns) column = flatten(column);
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
  const std::vector<size_t>& bounds_;
  const Bound& call_;
  const Reduction& reduction_;
  ReductionStates totals_;  // One for each piece.
};

}  // namespace

BoundPtr reduce_long_frames(LongSegment& segment, const BoundPtr& call,
                            const Reduction& reduction) {
  const Bound& exclusion = *call->arguments[kFrameArguments - 1];
  if (!exclusion.is_literal() ||
      exclusion.values.values<int64_t>()[0] != static_cast<int64_t>(FrameExclusion::None))
    return nullptr;
  const LongFrames frames(segment, *call, reduction);
  return segment.keep(call->type, [&](const LongSegment::Add& add) {
    parallel_for(frames.pieces(),
                 [&](size_t piece) { add(segment.bounds()[piece], frames.evaluate(piece)); });
  });
}

}  // namespace frazil

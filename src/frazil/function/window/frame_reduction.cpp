#include "frazil/function/window/frame_reduction.h"

#include <memory>

#include "frazil/base/numbers.h"
#include "frazil/column/batch.h"
#include "frazil/column/gather.h"
#include "frazil/context/long_loop.h"

namespace frazil {
namespace {

// Sends rows of some columns to groups of an accumulator, in blocks that stay in cache.
class Feeder {
 public:
  using Method = void (Accumulator::*)(std::span<const Column>, const uint32_t*, size_t);

  Feeder(Accumulator& target, std::span<const Column> columns, Method method = &Accumulator::merge)
      : target_(target), columns_(columns), method_(method) {}

  void add(size_t row, size_t group) {
    rows_.push_back(static_cast<uint32_t>(row));
    groups_.push_back(static_cast<uint32_t>(group));
    if (rows_.size() == kBlockRows) flush();
  }

  void flush() {
    if (rows_.empty()) return;
    check_stop();
    const Indices rows = std::exchange(rows_, {});
    std::vector<Column> picked;
    for (const Column& column : columns_) picked.push_back(gather(column, rows));
    (target_.*method_)(picked, groups_.data(), rows.size());
    groups_.clear();
  }

 private:
  static constexpr size_t kBlockRows = 8192;

  Accumulator& target_;
  std::span<const Column> columns_;
  Method method_;
  Vector<uint32_t> rows_;
  Vector<uint32_t> groups_;
};

std::unique_ptr<Accumulator> accumulator_for(const Reduction& reduction, size_t groups) {
  std::unique_ptr<Accumulator> accumulator = reduction.make_accumulator();
  check_stop();
  accumulator->resize(groups);
  check_stop();
  return accumulator;
}

ReductionStates states_of(Accumulator& accumulator) {
  check_stop();
  ReductionStates states = accumulator.export_state();
  for (Column& column : states) column = flatten(column);
  return states;
}

// The state of each row with all before it in its segment. Neighbours are paired, and the prefixes
// of the pairs give those of the rows, so the work is linear.
ReductionStates prefixes_of(const Reduction& reduction, const ReductionStates& states,
                            const Indices& segments) {
  const size_t count = segments.size() - 1;
  Vector<uint32_t> ends(count + 1, 0);
  for (size_t i = 0; i < count; ++i) ends[i + 1] = ends[i] + (segments[i + 1] - segments[i]) / 2;
  const Indices pair_segments = std::move(ends);
  if (pair_segments[count] == 0) return states;
  const auto pairs = accumulator_for(reduction, pair_segments[count]);
  Feeder halves(*pairs, states);
  for (size_t i = 0; i < count; ++i) {
    for (size_t place = 0; place / 2 < pair_segments[i + 1] - pair_segments[i]; ++place)
      halves.add(segments[i] + place, pair_segments[i] + place / 2);
  }
  halves.flush();
  const ReductionStates above = prefixes_of(reduction, states_of(*pairs), pair_segments);
  const auto prefixes = accumulator_for(reduction, segments[count]);
  Feeder whole_pairs(*prefixes, above);
  Feeder odd_ones(*prefixes, states);
  for (size_t i = 0; i < count; ++i) {
    for (size_t place = 0, row = segments[i]; row < segments[i + 1]; ++place, ++row) {
      if (place > 0) whole_pairs.add(pair_segments[i] + (place - 1) / 2, row);
      if (place % 2 == 0) odd_ones.add(row, row);
    }
  }
  whole_pairs.flush();
  odd_ones.flush();
  return states_of(*prefixes);
}

// One step up a binary tree: visits the nodes at the ends of each range whose siblings are outside
// it, and leaves the range of the others' parents. Says whether any range still has nodes.
template <typename Visit>
bool climb(Frames::Run& ranges, const Visit& visit) {
  bool has_more = false;
  long_loop(ranges.starts.size(), [&](size_t i) {
    uint32_t& start = ranges.starts[i];
    uint32_t& end = ranges.ends[i];
    if (start < end && start % 2 == 1) visit(start++, i);
    if (start < end && end % 2 == 1) visit(--end, i);
    start /= 2;
    end /= 2;
    has_more = has_more || start < end;
  });
  return has_more;
}

// Neighbouring rows go to the same group, of which there are one or two.
void feed_all(Accumulator& target, Feeder::Method method, std::span<const Column> columns,
              size_t rows, size_t rows_in_group) {
  const Batch all{rows, {columns.begin(), columns.end()}};
  Vector<uint32_t> groups(std::min(rows, kRowsBetweenStops));
  for (size_t first = 0; first < rows; first += groups.size()) {
    check_stop();
    const size_t count = std::min(groups.size(), rows - first);
    for (size_t i = 0; i < count; ++i)
      groups[i] = static_cast<uint32_t>((first + i) >> (rows_in_group - 1));
    (target.*method)(all.slice(first, count).columns, groups.data(), count);
  }
}

// The stretches of consecutively visited frames, or turns, in which each value is present.
class Stays final : public FrameVisitor {
 public:
  explicit Stays(const Frames& frames) : turn_of_frame(frames.size()), arrivals_(frames.rows()) {}

  void enter(uint32_t row) override { arrivals_[row] = turn_; }
  void leave(uint32_t row) override {
    rows.push_back(row);
    turns.starts.push_back(arrivals_[row]);
    turns.ends.push_back(turn_);
  }
  void settle(uint32_t frame) override { turn_of_frame[frame] = turn_++; }

  Vector<uint32_t> rows;
  Frames::Run turns;
  Vector<uint32_t> turn_of_frame;

 private:
  Vector<uint32_t> arrivals_;
  uint32_t turn_ = 0;
};

}  // namespace

ReductionStates states_of_rows(const Reduction& reduction, std::span<const Column> arguments,
                               const Bitmap& kept, size_t rows) {
  const auto accumulator = accumulator_for(reduction, rows);
  if (kept) {
    Feeder feeder(*accumulator, arguments, &Accumulator::update);
    for (const uint32_t row : Indices::of_set_bits(kept, rows)) feeder.add(row, row);
    feeder.flush();
  } else {
    feed_all(*accumulator, &Accumulator::update, arguments, rows, /*rows_in_group=*/1);
  }
  return states_of(*accumulator);
}

Column reduce_frames(const Reduction& reduction, ReductionStates states, const Frames& frames) {
  const auto results = accumulator_for(reduction, frames.size());
  if (frames.are_prefixes) {
    states = prefixes_of(reduction, states, frames.segments);
    Feeder feeder(*results, states);
    const Frames::Run& run = frames.runs[0];
    for (size_t i = 0; i < frames.size(); ++i) {
      if (run.starts[i] < run.ends[i]) feeder.add(run.ends[i] - 1, i);
    }
    feeder.flush();
    return results->finish();
  }
  std::vector<Frames::Run> remaining(frames.runs.size());
  for (size_t i = 0; i < remaining.size(); ++i) {
    std::ranges::copy(frames.runs[i].starts, remaining[i].starts.extend(frames.size()));
    std::ranges::copy(frames.runs[i].ends, remaining[i].ends.extend(frames.size()));
  }
  for (size_t nodes = frames.rows();; nodes = divide_up(nodes, 2)) {
    Feeder feeder(*results, states);
    bool has_more = false;
    for (Frames::Run& run : remaining)
      has_more |= climb(run, [&](size_t node, size_t frame) { feeder.add(node, frame); });
    feeder.flush();
    if (!has_more) return results->finish();
    const auto parents = accumulator_for(reduction, divide_up(nodes, 2));
    feed_all(*parents, &Accumulator::merge, states, nodes, /*rows_in_group=*/2);
    states = states_of(*parents);
  }
}

// The tree here is over turns: each stay adds its value to the few nodes that cover it, and then
// every node hands its state down to its children.
Column reduce_distinct_in_frames(const Reduction& reduction, std::span<const Column> arguments,
                                 const Bitmap& kept, const Frames& frames) {
  Stays stays(frames);
  visit_frames(frames, kept, stays);
  std::vector<std::pair<std::unique_ptr<Accumulator>, size_t>> levels;
  for (bool has_more = true; has_more;) {
    const size_t nodes = levels.empty() ? frames.size() : divide_up(levels.back().second, 2);
    levels.emplace_back(accumulator_for(reduction, nodes), nodes);
    Feeder feeder(*levels.back().first, arguments, &Accumulator::update);
    has_more =
        climb(stays.turns, [&](size_t node, size_t stay) { feeder.add(stays.rows[stay], node); });
    feeder.flush();
  }
  while (levels.size() > 1) {
    const ReductionStates parents = states_of(*levels.back().first);
    levels.pop_back();
    Feeder feeder(*levels.back().first, parents);
    for (size_t node = 0; node < levels.back().second; ++node) feeder.add(node / 2, node);
    feeder.flush();
  }
  return take(levels[0].first->finish(), std::move(stays.turn_of_frame));
}

}  // namespace frazil

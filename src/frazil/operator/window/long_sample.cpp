// `sample` and `shuffle` of a long column, with the rows that they would draw in memory.
//
// A shuffle swaps each place in turn with a later one. Here the places come in blocks, and a swap
// with a later block is a note to it. When a block's turn comes, it first carries out its notes, in
// the order in which they were written.
#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "frazil/context/long_loop.h"
#include "frazil/context/settings.h"
#include "frazil/expr/binder.h"
#include "frazil/operator/window/long_calls.h"
#include "frazil/operator/window/routed_rows.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

// Sends rows of a few numbers, of which the first is a place, to the block that has that place.
template <size_t kWidth>
class Notes {
 public:
  using Note = std::array<uint32_t, kWidth>;

  explicit Notes(const Pieces& blocks)
      : block_rows_(blocks[1]),
        routed_({Array(UInt32, kWidth)}, blocks.size() - 1),
        writer_(routed_) {}

  void add(const Note& note) {
    notes_.push_back(note);
    targets_.push_back(static_cast<uint32_t>(note[0] / block_rows_));
    if (notes_.size() >= batch_rows_) pass_on();
  }

  void flush() {
    pass_on();
    writer_.flush();
  }

  bool has_any(size_t block) const { return !routed_.is_empty(block); }

  template <typename Visit>
  void drain(size_t block, const Visit& visit) {
    routed_.drain(block, [&](const Batch& batch) {
      const Column& notes = batch.columns[0];
      const uint32_t* numbers = notes.elements().values<uint32_t>() + notes.element_offset(0);
      for (size_t i = 0; i < batch.rows; ++i) visit(load<Note>(numbers + i * kWidth));
    });
  }

 private:
  void pass_on() {
    const size_t count = notes_.size();
    if (count == 0) return;
    const Column numbers = Column::of_values(UInt32, notes_.release());
    writer_.add({count, {Column::of_arrays(Array(UInt32, kWidth), count, numbers)}}, targets_);
    targets_.clear();
  }

  size_t block_rows_;
  size_t batch_rows_ = settings().batch_rows;
  RoutedRows routed_;
  RoutedRows::Writer writer_;
  Vector<Note> notes_;
  Vector<uint32_t> targets_;
};

BoundPtr shuffled_rows(LongSegment& segment, size_t size, Draw draw) {
  const Pieces blocks = even_pieces(size, sizeof(uint32_t));
  Notes<3> swaps(blocks);  // The later place, the earlier one, and the row that was there.
  Notes<2> drawn(blocks);  // A place, and the row that ends up there.
  for (size_t block = 0; block + 1 < blocks.size(); ++block) {
    const size_t first = blocks[block];
    const size_t end = blocks[block + 1];
    swaps.flush();
    if (first >= draw.count && !swaps.has_any(block)) continue;
    Vector<uint32_t> rows(end - first);
    std::iota(rows.begin(), rows.end(), static_cast<uint32_t>(first));
    const auto swap = [&](const Notes<3>::Note& note) {
      drawn.add({note[1], std::exchange(rows[note[0] - first], note[2])});
    };
    swaps.drain(block, swap);
    long_loop(std::clamp(draw.count, first, end) - first, [&](size_t i) {
      const auto place = static_cast<uint32_t>(first + i);
      const auto other = static_cast<uint32_t>(place + draw.random.below(size - place));
      other < end ? swap({other, place, rows[i]}) : swaps.add({other, place, rows[i]});
    });
  }
  drawn.flush();
  return segment.keep(UInt32, [&](const LongSegment::Add& add) {
    parallel_for(divide_up(draw.count, std::max<size_t>(blocks[1], 1)), [&](size_t block) {
      const size_t first = blocks[block];
      Vector<uint32_t> rows(std::min(draw.count, blocks[block + 1]) - first);
      drawn.drain(block, [&](const Notes<2>::Note& note) { rows[note[0] - first] = note[1]; });
      add(block, Column::of_values(UInt32, rows.release()));
    });
  });
}

BoundPtr rows_with_replacement(LongSegment& segment, size_t size, Draw draw) {
  return segment.keep(UInt32, [&](const LongSegment::Add& add) {
    for (size_t done = 0; done < draw.count; done += settings().batch_rows) {
      Vector<uint32_t> rows(std::min(settings().batch_rows, draw.count - done));
      for (uint32_t& row : rows) row = static_cast<uint32_t>(draw.random.below(size));
      add(done, Column::of_values(UInt32, rows.release()));
    }
  });
}

}  // namespace

BoundPtr sample_long(LongSegment& segment, const BoundPtr& values, Draw draw) {
  const size_t size = segment.length(values);
  BoundPtr rows = draw.with_replacement ? rows_with_replacement(segment, size, draw)
                                        : shuffled_rows(segment, size, draw);
  if (draw.keeps_order) rows = sort_long(segment, {&rows, 1}, {&rows, 1}, {SortOrder{}})[0];
  return gather_long(segment, values, cast_to(rows, Int64), /*null_on_oob=*/false);
}

}  // namespace frazil

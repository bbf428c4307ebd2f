#include "frazil/function/segmented.h"

#include "frazil/algorithm/partition.h"
#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/function/function.h"
#include "frazil/platform/cpu.h"

namespace frazil {
namespace {

bool same_offsets(const Indices& left, const Indices& right) {
  return left.data() == right.data() || std::ranges::equal(left, right);
}

}  // namespace

void Accumulator::update_runs(std::span<const Column> arguments, const Indices& offsets,
                              size_t first_group) {
  Vector<uint32_t> groups = segment_ids(offsets);
  for (uint32_t& group : groups) group += static_cast<uint32_t>(first_group);
  update(arguments, groups.data(), groups.size());
}

Segmented one_for_each_segment(const Column& values) {
  return {values, Indices::range(0, values.size() + 1)};
}

Segmented keep_rows(const Segmented& input, const Bitmap& kept) {
  const Indices rows = Indices::of_set_bits(kept, input.values.size());
  Vector<uint32_t> offsets(input.offsets.size());
  vectorized([&, out = offsets.data()] {
    size_t words = 0;
    uint32_t before = 0;  // In those.
    for (size_t i = 0; const uint32_t row : input.offsets) {
      for (; words < row / 64; ++words) before += std::popcount(kept.word(words));
      out[i++] =
          before + (row % 64 == 0 ? 0 : std::popcount(kept.word(words) & low_bits(row % 64)));
    }
  });
  return {gather(input.values, rows), std::move(offsets)};
}

Column broadcast_to(const Segmented& input, const Indices& offsets) {
  if (same_offsets(input.offsets, offsets)) return input.values;
  const size_t total = offsets[offsets.size() - 1];
  if (input.count() == 1 && input.length(0) == 1) return Column::constant(input.values, total);
  if (input.values.size() == input.count() &&
      std::ranges::adjacent_find(input.offsets) == input.offsets.end())
    return take(input.values, segment_ids(offsets));
  Vector<uint32_t> rows(total);
  for (size_t segment = 0; segment < input.count(); ++segment) {
    const size_t length = offsets[segment + 1] - offsets[segment];
    const size_t step = input.length(segment) == 1 ? 0 : 1;
    if (step == 1 && input.length(segment) != length) {
      fail<ShapeError>("cannot combine a column of length {} with one of length {}",
                       input.length(segment), length);
    }
    for (size_t i = 0; i < length; ++i) {
      rows[offsets[segment] + i] = static_cast<uint32_t>(input.start(segment) + i * step);
    }
  }
  return take(input.values, std::move(rows));
}

std::vector<Segmented> broadcast(std::span<const Segmented> inputs) {
  std::vector<Segmented> aligned(inputs.begin(), inputs.end());
  const auto like_first = [&](const Segmented& input) {
    return same_offsets(input.offsets, inputs[0].offsets);
  };
  if (std::ranges::all_of(inputs, like_first)) return aligned;
  Vector<uint32_t> ends(inputs[0].offsets.size());
  ends[0] = 0;
  for (size_t segment = 0; segment + 1 < ends.size(); ++segment) {
    size_t length = 1;
    for (size_t i = 0; i < inputs.size() && length == 1; ++i) length = inputs[i].length(segment);
    if (ends[segment] + length > kMaxColumnRows) {
      fail<ComputeError>("this expression handles at most {} rows at once", kMaxColumnRows);
    }
    ends[segment + 1] = ends[segment] + static_cast<uint32_t>(length);
  }
  const Indices offsets = std::move(ends);
  for (Segmented& input : aligned) input = {broadcast_to(input, offsets), offsets};
  return aligned;
}

}  // namespace frazil

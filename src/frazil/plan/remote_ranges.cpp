#include "frazil/plan/remote_ranges.h"

#include <algorithm>

namespace frazil {
namespace {

// One connection to an object store moves about this much in a third of a request's latency.
constexpr size_t kWidestBridgedGap = size_t{1} << 20;
constexpr size_t kAlwaysBridgedGap = 64 << 10;
// So that a few pages that lie far apart do not bring all that is between them.
constexpr size_t kMostWastePerWantedByte = 4;

}  // namespace

std::vector<ByteRange> merge_ranges(std::vector<ByteRange> ranges, size_t gap) {
  std::ranges::sort(ranges, {}, &ByteRange::offset);
  std::vector<ByteRange> merged;
  for (const ByteRange& range : ranges) {
    if (range.size == 0) continue;
    if (merged.empty() || range.offset > merged.back().end() + gap) {
      merged.push_back(range);
    } else {
      merged.back().size = std::max(merged.back().end(), range.end()) - merged.back().offset;
    }
  }
  return merged;
}

std::vector<ByteRange> merge_neighbours(std::vector<ByteRange> ranges) {
  ranges = merge_ranges(std::move(ranges), 0);
  const size_t gap = std::clamp(kMostWastePerWantedByte * total_size(ranges) / (ranges.size() + 1),
                                kAlwaysBridgedGap, kWidestBridgedGap);
  return merge_ranges(std::move(ranges), gap);
}

size_t total_size(const std::vector<ByteRange>& ranges) {
  size_t bytes = 0;
  for (const ByteRange& range : ranges) bytes += range.size;
  return bytes;
}

}  // namespace frazil

// How a scan names the bytes of remote files that it will need, so that they can be on their way
// while it decodes earlier ones.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

namespace frazil {

struct ByteRange {
  size_t offset = 0;
  size_t size = 0;

  size_t end() const { return offset + size; }
};

// What one owner has caused to be fetched, and is still held by anyone.
struct FetchTally {
  std::atomic<size_t> bytes = 0;
  std::atomic<size_t> requests = 0;
};

// While this lives, reads within its ranges make no request of their own. Dropping the last that
// holds a range frees its bytes, or cancels its request.
using FetchedRanges = std::vector<std::shared_ptr<void>>;

// Thread-safe.
class Fetchable {
 public:
  virtual ~Fetchable() = default;

  // Starts requests for the parts of these ranges that nobody holds yet, and does not wait for
  // them. A request that fails is an error only for those who read its bytes.
  virtual FetchedRanges fetch(std::vector<ByteRange> ranges,
                              const std::shared_ptr<FetchTally>& tally) const = 0;
  // Likewise, and the file itself holds them to the end of the query, if there is room for that.
  virtual FetchedRanges fetch_to_keep(std::vector<ByteRange> ranges) const = 0;
};

struct FileRanges {
  std::shared_ptr<const Fetchable> file;  // Null if there is nothing to fetch.
  std::vector<ByteRange> ranges;
};

// Sorts ranges, and joins those that overlap or lie at most `gap` bytes apart.
std::vector<ByteRange> merge_ranges(std::vector<ByteRange> ranges, size_t gap);
// For ranges that one reader needs together. It also bridges wider gaps, where the bytes that this
// wastes cost less than another request.
std::vector<ByteRange> merge_neighbours(std::vector<ByteRange> ranges);
size_t total_size(const std::vector<ByteRange>& ranges);

}  // namespace frazil

#include "frazil/operator/scan_fetcher.h"

#include <algorithm>

#include "frazil/memory/allocator.h"

namespace frazil {
namespace {

// About what a few connections move while one request waits for its first byte. So this much in
// vain is a fair price for each round trip that a worker is spared.
constexpr size_t kRoundTripBytes = size_t{8} << 20;
constexpr size_t kWindowPart = 5;  // Of the free memory.
constexpr size_t kWidestWindow = size_t{512} << 20;
constexpr size_t kNarrowestWindow = size_t{1} << 20;
constexpr size_t kMostRequestsAhead = 128;
constexpr size_t kMostPiecesAhead = 4096;
// A batch of pieces is asked for together, in one request where their bytes are adjacent.
constexpr size_t kFirstBatch = size_t{8} << 20;
constexpr size_t kLargestBatch = size_t{16} << 20;
constexpr size_t kBatchesInWindow = 8;
constexpr size_t kNegligibleBytes = 32 << 10;

std::vector<ByteRange> first_bytes_of(std::vector<ByteRange> ranges, size_t bytes) {
  for (ByteRange& range : ranges) bytes -= range.size = std::min(range.size, bytes);
  return ranges;
}

// The gaps between pieces are mostly columns that the scan leaves out. Bridging them adds at most a
// third to what is fetched.
std::vector<ByteRange> join_pieces(std::vector<ByteRange> ranges) {
  ranges = merge_ranges(std::move(ranges), kNegligibleBytes);
  const size_t gap = total_size(ranges) / std::max<size_t>(ranges.size(), 1) / 3;
  return merge_ranges(std::move(ranges), gap);
}

bool are_same(const FileRanges& left, const FileRanges& right) {
  return left.file == right.file &&
         std::ranges::equal(left.ranges, right.ranges, [](ByteRange first, ByteRange second) {
           return first.offset == second.offset && first.size == second.size;
         });
}

}  // namespace

ScanFetcher::ScanFetcher(const FileDataset& dataset, Wanted wanted)
    : dataset_(dataset), wanted_(std::move(wanted)), credit_(kRoundTripBytes) {
  has_partial_pieces_ = std::ranges::any_of(wanted_.pieces, [&](const ScanPiece& piece) {
    return piece.first_row > 0 || piece.end_row < dataset_.morsel_rows(piece.morsel).value_or(0);
  });
}

size_t ScanFetcher::window() const {
  const size_t room = tightest_memory_use().free() + tally_->bytes;
  return std::clamp(room / kWindowPart, kNarrowestWindow, kWidestWindow);
}

ScanFetcher::Planned ScanFetcher::plan(size_t piece, size_t most_bytes) {
  const ScanPiece& rows = wanted_.pieces[piece];
  const size_t end_row =
      has_partial_pieces_
          ? std::min(rows.end_row, dataset_.morsel_rows(rows.morsel).value_or(SIZE_MAX))
          : SIZE_MAX;
  const auto ranges_of = [&](std::span<const size_t> columns) {
    FileRanges found =
        dataset_.ranges_of(rows.morsel, columns, {0, most_bytes, rows.first_row, end_row});
    found.ranges = merge_neighbours(std::move(found.ranges));
    return found;
  };
  FileRanges all = ranges_of(wanted_.columns);
  // The morsels of one row group may all name its whole chunks.
  const bool is_repeat = are_same(all, last_);
  last_ = all;
  Planned planned{all.file, first_bytes_of(all.ranges, window() / 2)};
  planned.bytes = is_repeat ? 0 : total_size(planned.ranges);
  if (wanted_.filtered_columns.empty() || wanted_.filtered_columns == wanted_.columns)
    return planned;

  std::vector<ByteRange> needed =
      first_bytes_of(ranges_of(wanted_.filtered_columns).ranges, window() / 2);
  planned.optional_bytes = planned.bytes - std::min(planned.bytes, total_size(needed));
  // Small files would take two requests for next to no gain.
  if (planned.optional_bytes <= kNegligibleBytes) planned.optional_bytes = 0;
  const bool defers = is_repeat ? !planned_.empty() && !planned_.back().deferred.empty()
                                : misses_ >= hits_ && planned.optional_bytes > credit_;
  if (defers) {
    planned.deferred = std::exchange(planned.ranges, std::move(needed));
    planned.bytes -= planned.optional_bytes;
  } else {
    credit_ -= std::min(credit_, planned.optional_bytes);
  }
  return planned;
}

void ScanFetcher::top_up(size_t needed_piece) {
  const size_t ahead = wanted_.may_stop_early ? std::min(window(), 2 * read_bytes_) : window();
  const size_t most_bytes = std::max(ahead / 2, std::min(window() / 2, kRoundTripBytes / 2));
  const size_t end = std::min(wanted_.pieces.size(), needed_piece + kMostPiecesAhead);
  // Until a piece has shown whether rows survive, later ones would be fetched in two halves.
  const auto may_plan = [&] {
    return planned_end() < end &&
           (hits_ + misses_ > 0 || planned_.empty() || planned_.back().deferred.empty());
  };
  while (true) {
    // The first requests are the shortest, since the workers wait for those.
    const size_t batch_bytes =
        std::min(std::clamp(planned_bytes_, kFirstBatch, kLargestBatch), ahead / kBatchesInWindow);
    const bool has_room =
        tally_->bytes + batch_bytes < ahead && tally_->requests < kMostRequestsAhead;
    if (planned_end() > needed_piece && !(has_room && may_plan())) return;
    const size_t first = planned_end();
    size_t bytes = 0;
    do {
      bytes += planned_.emplace_back(plan(planned_end(), most_bytes)).bytes;
    } while (may_plan() && bytes + planned_.back().bytes < batch_bytes);
    planned_bytes_ += bytes;
    fetch(first, planned_end());
  }
}

void ScanFetcher::fetch(size_t first, size_t end) {
  while (first < end) {
    const std::shared_ptr<const Fetchable> file = at(first).file;
    std::vector<ByteRange> ranges;
    size_t last = first;
    for (; last < end && at(last).file == file; ++last) {
      ranges.insert(ranges.end(), at(last).ranges.begin(), at(last).ranges.end());
    }
    if (file) {
      const FetchedRanges shared = file->fetch(join_pieces(ranges), tally_);
      for (size_t piece = first; piece < last; ++piece) {
        at(piece).held = file->fetch(at(piece).ranges, tally_);
      }
    }
    first = last;
  }
}

void ScanFetcher::begin(size_t piece) {
  const std::scoped_lock lock(mutex_);
  if (!is_stopped_) top_up(piece);
}

void ScanFetcher::note_survivors(size_t piece) {
  const std::scoped_lock lock(mutex_);
  if (is_stopped_) return;
  ++hits_;
  Planned& own = at(piece);
  own.has_survivors = true;
  credit_ = std::min(credit_ + kRoundTripBytes + 2 * own.optional_bytes, kWidestWindow);
  if (!own.deferred.empty()) credit_ += own.optional_bytes;
  const size_t most = window();
  for (size_t next = piece; next < planned_end() && (next == piece || tally_->bytes < most);
       ++next) {
    Planned& planned = at(next);
    if (planned.deferred.empty()) continue;
    if (planned.optional_bytes > credit_) break;
    credit_ -= planned.optional_bytes;
    planned.ranges = std::exchange(planned.deferred, {});
    fetch(next, next + 1);
  }
  top_up(piece);
}

void ScanFetcher::end(size_t piece) {
  const std::scoped_lock lock(mutex_);
  if (is_stopped_) return;
  if (!at(piece).has_survivors) ++misses_;
  read_bytes_ += at(piece).bytes;
  // The next piece may need the same bytes, so it takes hold of them first.
  if (piece + 1 == planned_end() && planned_end() < wanted_.pieces.size()) top_up(piece + 1);
  at(piece) = {.has_ended = true};
  for (; !planned_.empty() && planned_.front().has_ended; ++first_) planned_.pop_front();
}

void ScanFetcher::stop() {
  const std::scoped_lock lock(mutex_);
  is_stopped_ = true;
  planned_.clear();
}

}  // namespace frazil

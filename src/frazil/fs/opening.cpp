#include "frazil/fs/opening.h"

#include <algorithm>

#include "frazil/context/settings.h"
#include "frazil/fs/remote_file.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

constexpr size_t kFilesOpenedAhead = 128;
constexpr size_t kOpenedAheadPart = 16;  // Of the memory limit.
// A footer grows with its file's row groups, and is seldom more than this part of it.
constexpr size_t kFooterPart = 512;
constexpr size_t kLeastFirstBytes = 64 << 10;
constexpr size_t kMostGuessedFooter = size_t{1} << 20;
constexpr size_t kUsualSampleBytes = size_t{2} << 20;

class Opener {
 public:
  explicit Opener(std::span<const ScanFile> files) : files_(files), held_(files.size()) {}

  void open(size_t index, const std::function<void(size_t)>& task) {
    std::unique_lock lock(mutex_);
    const size_t most_bytes = settings().memory_limit / kOpenedAheadPart;
    while (next_ < files_.size() &&
           (next_ <= index || (next_ < index + kFilesOpenedAhead && tally_->bytes < most_bytes))) {
      fetch(next_++);
    }
    lock.unlock();
    task(index);
    const auto remote = as_remote(files_[index]);
    lock.lock();
    held_[index].clear();
    // A scan's files are mostly alike, so the others would also need a second request.
    if (remote && remote->footer_size() > least_end_) {
      least_end_ = remote->footer_size() / 4 * 5;
      for (size_t later = index + 1; later < next_ && tally_->bytes < most_bytes; ++later) {
        if (!held_[later].empty()) fetch(later);
      }
    }
  }

 private:
  void fetch(size_t index) {
    const auto remote = as_remote(files_[index]);
    const FirstRead first = files_[index].first_read;
    if (!remote || (remote->footer_size() > 0 && first == FirstRead::End)) return;
    const size_t size = remote->size();
    // The scan reads these bytes again.
    const size_t start = size <= kSmallFileBytes ? size
                         : first == FirstRead::Start
                             ? std::min(size, first_text_bytes(files_.size()))
                             : 0;
    if (start > 0 && RemoteFile::can_keep(start)) {
      remote->fetch_to_keep({{0, start}});
      return;
    }
    std::vector<ByteRange> ranges;
    if (first == FirstRead::Start) {
      ranges.push_back({0, first_text_bytes(files_.size())});
    } else {
      const size_t end =
          std::min(size, std::max(least_end_, std::min(size / kFooterPart, kMostGuessedFooter)));
      // The request that found the file may have brought enough.
      const size_t brought = std::min(size, least_end_);
      if (remote->footer_size() == 0 && !remote->has({size - brought, brought})) {
        ranges.push_back({size - end, end});
      }
      if (first == FirstRead::BothEnds) ranges.push_back({0, kLeastFirstBytes});
    }
    held_[index] = remote->fetch(merge_neighbours(std::move(ranges)), tally_);
  }

  std::span<const ScanFile> files_;
  InterruptibleMutex mutex_;
  std::vector<FetchedRanges> held_;
  std::shared_ptr<FetchTally> tally_ = std::make_shared<FetchTally>();
  size_t next_ = 0;
  size_t least_end_ = kLeastFirstBytes;
};

}  // namespace

size_t first_text_bytes(size_t files) {
  return std::max(std::min(kUsualSampleBytes, settings().memory_limit / kOpenedAheadPart) / files,
                  kLeastFirstBytes);
}

void open_side_by_side(std::span<const ScanFile> files, const std::function<void(size_t)>& open) {
  if (std::ranges::none_of(files, &ScanFile::is_remote)) return parallel_for(files.size(), open);
  Opener opener(files);
  parallel_for(files.size(), [&](size_t index) { opener.open(index, open); });
}

}  // namespace frazil

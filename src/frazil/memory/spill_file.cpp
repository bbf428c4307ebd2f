#include "frazil/memory/spill_file.h"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <vector>

#include "frazil/base/check.h"
#include "frazil/base/numbers.h"
#include "frazil/memory/account.h"
#include "frazil/memory/faults.h"
#include "frazil/memory/spill_count.h"
#include "frazil/platform/scratch_file.h"

namespace frazil {
namespace {

std::atomic<size_t> spill_file_count{0};

}  // namespace

size_t open_spill_files() { return spill_file_count; }

SpillFile::SpillFile(std::string directory)
    : directory_(std::move(directory)), descriptor_(open_scratch_file(directory_)) {
  if (descriptor_ < 0) fail_system_call(fmt::format("create a spill file in '{}'", directory_));
  ++spill_file_count;
}

SpillFile::~SpillFile() {
  close(descriptor_);
  --spill_file_count;
}

SpillFile::Extent SpillFile::write(std::span<const Buffer> pieces) {
  static char filler[kPieceAlignment] = {};
  std::vector<iovec> parts;
  Extent extent;
  for (const Buffer& piece : pieces) {
    const size_t padded = round_up(piece.size(), kPieceAlignment);
    if (piece.size() > 0) parts.push_back({piece.data(), piece.size()});
    if (padded > piece.size()) parts.push_back({filler, padded - piece.size()});
    extent.size += padded;
  }
  extent.offset = find_room(extent.size);
  if (MemoryFigures* figures = MemoryFigures::current()) figures->spilled_bytes += extent.size;

  auto position = static_cast<off_t>(extent.offset);
  for (std::span<iovec> left = parts; !left.empty();) {
    errno = ENOSPC;
    const ssize_t written =
        is_due(Fault::SpillWrite) ? -1 : write_parts_at(descriptor_, left, position);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail_system_call(fmt::format("write to the spill file in '{}'", directory_));
    position += written;
    for (auto bytes = static_cast<size_t>(written); bytes > 0;) {
      const size_t step = std::min(bytes, left[0].iov_len);
      left[0] = {static_cast<char*>(left[0].iov_base) + step, left[0].iov_len - step};
      if (left[0].iov_len == 0) left = left.subspan(1);
      bytes -= step;
    }
  }
  return extent;
}

// Takes the first gap that fits among a few after the last one used.
size_t SpillFile::find_room(size_t size) {
  constexpr int kGapsTried = 16;
  const std::scoped_lock lock(mutex_);
  auto gap = gaps_.lower_bound(last_gap_);
  for (int tried = 0; tried < kGapsTried && !gaps_.empty(); ++tried, ++gap) {
    if (gap == gaps_.end()) gap = gaps_.begin();
    last_gap_ = gap->first;
    if (gap->second < size) continue;
    auto rest = gaps_.extract(gap);
    rest.key() += size;
    rest.mapped() -= size;
    if (rest.mapped() > 0) gaps_.insert(std::move(rest));
    return last_gap_;
  }
  return std::exchange(end_, end_ + size);
}

void SpillFile::release(Extent extent) noexcept {
  if (extent.size == 0) return;
  const std::scoped_lock lock(mutex_);
  if (const auto after = gaps_.find(extent.offset + extent.size); after != gaps_.end()) {
    extent.size += after->second;
    gaps_.erase(after);
  }
  auto before = gaps_.lower_bound(extent.offset);
  if (before != gaps_.begin() && (--before, before->first + before->second == extent.offset)) {
    before->second += extent.size;
    return;
  }
  try {
    gaps_.emplace(extent.offset, extent.size);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the place is only not reused
  }
}

Buffer SpillFile::map() const {
  void* pages = mmap(nullptr, end_, PROT_READ, MAP_SHARED, descriptor_, 0);
  if (pages == MAP_FAILED) fail_system_call(fmt::format("map the spill file in '{}'", directory_));
  return Buffer::borrow(pages, end_, {pages, [size = end_](void* start) { munmap(start, size); }});
}

Buffer SpillFile::read(Extent extent) const {
  Buffer bytes = Buffer::allocate(extent.size);
  for (size_t done = 0; done < extent.size;) {
    const ssize_t count = pread(descriptor_, bytes.data() + done, extent.size - done,
                                static_cast<off_t>(extent.offset + done));
    if (count < 0 && errno == EINTR) continue;
    if (count == 0) errno = EIO;
    if (count <= 0) fail_system_call(fmt::format("read the spill file in '{}'", directory_));
    done += static_cast<size_t>(count);
  }
  return bytes;
}

}  // namespace frazil

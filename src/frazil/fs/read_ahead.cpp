#include "frazil/fs/read_ahead.h"

#include <algorithm>
#include <array>

#include "frazil/context/settings.h"
#include "frazil/fs/remote_file.h"

namespace frazil {
namespace {

constexpr size_t kLeastAhead = 256 << 10;
// Enough to keep a decompressor busy for the length of a request.
constexpr size_t kMostAhead = size_t{32} << 20;
constexpr size_t kAheadPart = 16;  // Of a thread's share of the memory limit.

class InOrderFile final : public InputFile {
 public:
  explicit InOrderFile(std::shared_ptr<const RemoteFile> file)
      : InputFile(file->size()), file_(std::move(file)) {}

 private:
  void read_within(size_t offset, size_t bytes, void* out) const override {
    const size_t most = std::clamp(settings().memory_limit / settings().threads / kAheadPart,
                                   kLeastAhead, kMostAhead);
    std::unique_lock lock(mutex_);
    // Until then, what was fetched to open the file may be all that its reader wants.
    has_missed_ = has_missed_ || !file_->has({offset, bytes});
    const size_t ahead = has_missed_ ? std::clamp(offset + bytes, kLeastAhead, most) : 0;
    // Half of the distance at a time, so that requests are large, and one is always on its way.
    if (offset + bytes + ahead / 2 > held_end_) {
      held_ = file_->fetch({{offset, bytes + ahead}}, nullptr);
      held_end_ = offset + bytes + ahead;
    }
    lock.unlock();
    file_->read(offset, bytes, out);
  }

  std::shared_ptr<const RemoteFile> file_;
  mutable InterruptibleMutex mutex_;
  mutable FetchedRanges held_;
  mutable size_t held_end_ = 0;
  mutable bool has_missed_ = false;
};

class SteppingFile final : public InputFile {
 public:
  SteppingFile(std::shared_ptr<const RemoteFile> file, size_t step, size_t end)
      : InputFile(file->size()), file_(std::move(file)), step_(step), end_(end) {}

 private:
  void read_within(size_t offset, size_t bytes, void* out) const override {
    if (!file_->has({offset, bytes})) {
      const size_t end = std::max(std::min(offset + bytes + step_, end_), offset + bytes);
      const std::scoped_lock lock(mutex_);
      held_[0] = std::exchange(held_[1], file_->fetch({{offset, end - offset}}, nullptr));
    }
    file_->read(offset, bytes, out);
  }

  std::shared_ptr<const RemoteFile> file_;
  size_t step_;
  size_t end_;
  mutable InterruptibleMutex mutex_;
  mutable std::array<FetchedRanges, 2> held_;  // Two threads may read at different places.
};

}  // namespace

ScanFile in_order(ScanFile file) {
  if (auto remote = as_remote(file)) {
    file.open = [view = std::make_shared<InOrderFile>(std::move(remote))] { return view; };
  }
  return file;
}

std::shared_ptr<const InputFile> read_in_steps(std::shared_ptr<const InputFile> file, size_t step,
                                               size_t end) {
  auto remote = std::dynamic_pointer_cast<const RemoteFile>(file);
  return remote ? std::make_shared<SteppingFile>(std::move(remote), step, end) : file;
}

}  // namespace frazil

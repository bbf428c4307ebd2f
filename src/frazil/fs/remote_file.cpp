#include "frazil/fs/remote_file.h"

#include <algorithm>
#include <cstring>

#include "frazil/base/numbers.h"
#include "frazil/context/settings.h"
#include "frazil/fs/known_footers.h"

namespace frazil {
namespace {

// A longer range is cut, so that it arrives over several connections. Stores serve one connection
// at about 80 MB/s, so this takes a fifth of a second.
constexpr size_t kLongestRequest = size_t{16} << 20;
// Files keep, for the length of a query, at most one part in this many of the memory limit.
constexpr size_t kKeptPart = 8;

const std::shared_ptr<FetchTally>& kept_tally() {
  static const auto& tally = *new std::shared_ptr<FetchTally>(std::make_shared<FetchTally>());
  return tally;
}

}  // namespace

class RemoteFile::Segment {
 public:
  Segment(ByteRange range, PendingBytes pending, std::shared_ptr<FetchTally> tally)
      : range_(range), pending_(std::move(pending)), tally_(std::move(tally)) {
    if (!tally_) return;
    tally_->bytes += range_.size;
    ++tally_->requests;
  }
  ~Segment() {
    if (!tally_) return;
    tally_->bytes -= range_.size;
    --tally_->requests;
  }
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;

  const ByteRange& range() const { return range_; }

  // Copies its share of `wanted` to where that belongs in `out`.
  void copy_to(ByteRange wanted, uint8_t* out) {
    std::unique_lock lock(mutex_);
    if (!bytes_) bytes_ = pending_();
    pending_ = nullptr;
    lock.unlock();
    const size_t first = std::max(wanted.offset, range_.offset);
    std::memcpy(out + (first - wanted.offset), bytes_.data() + (first - range_.offset),
                std::min(wanted.end(), range_.end()) - first);
  }

 private:
  ByteRange range_;
  InterruptibleMutex mutex_;
  PendingBytes pending_;
  Buffer bytes_;
  std::shared_ptr<FetchTally> tally_;
};

RemoteFile::RemoteFile(RemoteObject object, std::shared_ptr<KnownFooters> footers)
    : InputFile(object.size), object_(std::move(object)), footers_(std::move(footers)) {
  const Buffer footer = footers_ ? footers_->find(object_.url, size(), object_.version) : Buffer();
  if (!footer) return;
  footer_size_ = footer.size();
  const ByteRange range{size() - footer.size(), footer.size()};
  const auto segment = std::make_shared<Segment>(range, [footer] { return footer; }, nullptr);
  segments_[range.offset] = segment;
  kept_.push_back(segment);
}

void RemoteFile::look_up(ByteRange range, std::vector<std::shared_ptr<Segment>>& held,
                         std::vector<ByteRange>& missing) const {
  // The last segment that starts before the range may reach into it.
  auto next = segments_.upper_bound(range.offset);
  std::shared_ptr<Segment> before;
  while (!before && next != segments_.begin()) {
    before = (--next)->second.lock();
    if (!before) next = segments_.erase(next);
  }
  size_t position = range.offset;
  while (next != segments_.end() && next->first < range.end()) {
    std::shared_ptr<Segment> segment = next->second.lock();
    next = segment ? std::next(next) : segments_.erase(next);
    if (!segment || segment->range().end() <= position) continue;
    const ByteRange own = segment->range();
    if (own.offset > position) missing.push_back({position, own.offset - position});
    position = own.end();
    held.push_back(std::move(segment));
  }
  if (position < range.end()) missing.push_back({position, range.end() - position});
}

FetchedRanges RemoteFile::fetch(std::vector<ByteRange> ranges,
                                const std::shared_ptr<FetchTally>& tally) const {
  for (ByteRange& range : ranges) {
    range.offset = std::min(range.offset, size());
    range.size = std::min(range.size, size() - range.offset);
  }
  std::vector<std::shared_ptr<Segment>> held;
  std::vector<ByteRange> missing;
  const std::scoped_lock lock(mutex_);
  for (const ByteRange& range : merge_ranges(std::move(ranges), 0)) look_up(range, held, missing);
  for (const ByteRange& range : missing) {
    const size_t step = divide_up(range.size, divide_up(range.size, kLongestRequest));
    for (size_t offset = range.offset; offset < range.end(); offset += step) {
      const ByteRange part{offset, std::min(step, range.end() - offset)};
      held.push_back(std::make_shared<Segment>(part, object_.request(part), tally));
      segments_[offset] = held.back();
    }
  }
  return {held.begin(), held.end()};
}

bool RemoteFile::has(ByteRange range) const {
  std::vector<std::shared_ptr<Segment>> held;
  std::vector<ByteRange> missing;
  const std::scoped_lock lock(mutex_);
  look_up(range, held, missing);
  return missing.empty();
}

void RemoteFile::read_within(size_t offset, size_t bytes, void* out) const {
  for (const std::shared_ptr<void>& segment : fetch({{offset, bytes}}, nullptr)) {
    static_cast<Segment*>(segment.get())->copy_to({offset, bytes}, static_cast<uint8_t*>(out));
  }
}

bool RemoteFile::can_keep(size_t bytes) {
  return kept_tally()->bytes + bytes <= settings().memory_limit / kKeptPart;
}

void RemoteFile::keep(size_t offset, Buffer bytes) const {
  std::vector<std::shared_ptr<Segment>> held;
  std::vector<ByteRange> missing;
  const std::scoped_lock lock(mutex_);
  look_up({offset, bytes.size()}, held, missing);
  for (const ByteRange& range : missing) {
    const auto segment = std::make_shared<Segment>(
        range, [part = bytes.slice(range.offset - offset, range.size)] { return part; },
        kept_tally());
    segments_[range.offset] = segment;
    kept_.push_back(segment);
  }
}

FetchedRanges RemoteFile::fetch_to_keep(std::vector<ByteRange> ranges) const {
  if (!can_keep(total_size(ranges))) return fetch(std::move(ranges), nullptr);
  FetchedRanges fetched = fetch(std::move(ranges), kept_tally());
  const std::scoped_lock lock(mutex_);
  kept_.insert(kept_.end(), fetched.begin(), fetched.end());
  return fetched;
}

void RemoteFile::note_footer(const Buffer& bytes) const {
  if (footer_size_.exchange(bytes.size()) == 0 && footers_) {
    footers_->add(object_.url, size(), object_.version, bytes);
  }
}

ScanFile as_scan_file(std::string path, std::shared_ptr<const RemoteFile> file) {
  return {.path = std::move(path),
          .open = [file = std::move(file)] { return file; },
          .is_remote = true};
}

std::shared_ptr<const RemoteFile> as_remote(const ScanFile& file) {
  return file.is_remote ? std::dynamic_pointer_cast<const RemoteFile>(file.open()) : nullptr;
}

ScanFile remote_file(std::string path, std::shared_ptr<const InputFile> file) {
  // The host's file has no requests in the background, so it is read when its bytes are waited for.
  const auto request = [file](ByteRange range) {
    return [file, range] { return file->read(range.offset, range.size); };
  };
  RemoteObject object{.url = path, .size = file->size(), .request = request};
  return as_scan_file(std::move(path), std::make_shared<RemoteFile>(std::move(object), nullptr));
}

}  // namespace frazil

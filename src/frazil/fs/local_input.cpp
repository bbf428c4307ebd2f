#include "frazil/fs/local_input.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "frazil/base/check.h"
#include "frazil/base/hash.h"
#include "frazil/fs/pipe_input.h"

namespace frazil {
namespace {

// All scans together keep open at most one part in this many of the process's descriptors.
constexpr size_t kKeptDescriptorsPart = 4;
constexpr size_t kMostKeptDescriptors = 16384;
// A file that has grown was appended to if this many ranges, from its start to its old end, have
// stayed the same.
constexpr size_t kComparedRanges = 8;
constexpr size_t kComparedBytes = 4096;
// An append sets the file's time before its size, so a look in between takes it for a rewrite.
constexpr int kMillisecondsForAppend = 50;

// Tells whether a path still leads to the same, unchanged file.
struct Version {
  explicit Version(const struct stat& status)
      : inode(status.st_ino),
        size(status.st_size),
        seconds(status.st_mtim.tv_sec),
        nanoseconds(status.st_mtim.tv_nsec) {}
  bool operator==(const Version&) const = default;

  uint64_t inode;
  size_t size;
  int64_t seconds;
  int64_t nanoseconds;
};

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const std::string& path, int flags)
      : number_(open(path.c_str(), O_RDONLY | O_CLOEXEC | flags)) {
    if (number_ < 0) fail_system_call(fmt::format("open '{}'", path));
  }
  ~Descriptor() { close(number_); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int number() const { return number_; }

 private:
  int number_;
};

std::atomic<size_t> kept_descriptors = 0;

// Null if the process cannot spare one, or the file cannot be opened; a read will then say why.
std::shared_ptr<const Descriptor> keep_open(const std::string& path) {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
      kept_descriptors >=
          std::min<size_t>(limit.rlim_cur / kKeptDescriptorsPart, kMostKeptDescriptors)) {
    return nullptr;
  }
  int number = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (number < 0) return nullptr;
  // The program may need the low numbers, which are all that select() takes.
  if (kept_descriptors >= FD_SETSIZE / kKeptDescriptorsPart) {
    close(std::exchange(number, fcntl(number, F_DUPFD_CLOEXEC, FD_SETSIZE)));
  } else if (static_cast<rlim_t>(number) > limit.rlim_cur / 2) {
    close(std::exchange(number, -1));
  }
  if (number < 0) return nullptr;
  ++kept_descriptors;
  return {new Descriptor(number), [](const Descriptor* descriptor) {
            delete descriptor;
            --kept_descriptors;
          }};
}

// The version of a file that a scan reads. An open descriptor outlasts a rename or a removal, but
// sees a rewrite in place, so each read is checked too.
class FoundFile {
 public:
  FoundFile(std::string path, const struct stat& status)
      : path_(std::move(path)), kept_(keep_open(path_)), version_(status), size_(version_.size) {
    if (kept_) version_ = current_version(*kept_);
    size_ = version_.size;
  }

  size_t size() const { return size_; }

  std::shared_ptr<const Descriptor> descriptor() {
    if (kept_) return kept_;
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const Descriptor> shared = in_use_.lock();
    if (!shared) in_use_ = shared = std::make_shared<const Descriptor>(path_, O_NONBLOCK);
    return shared;
  }

  void allow_appends() {
    const std::shared_ptr<const Descriptor> file = descriptor();
    const std::scoped_lock lock(mutex_);
    if (std::exchange(allows_appends_, true)) return;
    // Nothing has been read yet, so a longer version will do as well.
    const Version now = settled_version(*file);
    if (now.inode == version_.inode && now.size > size_) version_ = now;
    size_ = version_.size;
    if (now == version_) sample_ = sample(*file);
  }

  void read(const Descriptor& file, size_t offset, size_t bytes, void* out) {
    const bool is_whole = read_range(file, offset, bytes, out);
    check(file);
    if (!is_whole) throw IoError(fmt::format("'{}' was cut short while it was read", path_));
  }

  void check(const Descriptor& file) {
    const Version first_look = current_version(file);
    const std::scoped_lock lock(mutex_);
    if (first_look == version_) return;
    const Version now = settled_version(file);
    if (now.inode != version_.inode) {
      throw IoError(fmt::format(
          "cannot read '{}': it changed while the query ran, and the query has too many files to "
          "keep them all open; a higher `ulimit -n` allows more",
          path_));
    }
    if (!sample_ || now.size <= size_ || now.size < version_.size || sample(file) != sample_) {
      throw IoError(fmt::format("cannot read '{}': it changed while the query ran", path_));
    }
    version_ = now;
  }

 private:
  Version current_version(const Descriptor& file) const {
    struct stat status = {};
    if (fstat(file.number(), &status) != 0) fail_system_call(fmt::format("read '{}'", path_));
    return Version(status);
  }

  Version settled_version(const Descriptor& file) const {
    Version now = current_version(file);
    for (int waited = 0; allows_appends_ && waited < kMillisecondsForAppend && now != version_ &&
                         now.inode == version_.inode && now.size == size_;
         ++waited) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      now = current_version(file);
    }
    return now;
  }

  // False if the file ends first.
  bool read_range(const Descriptor& file, size_t offset, size_t bytes, void* out) const {
    for (size_t done = 0; done < bytes;) {
      const ssize_t count = pread(file.number(), static_cast<char*>(out) + done, bytes - done,
                                  static_cast<off_t>(offset + done));
      if (count == 0) return false;
      if (count < 0 && errno != EINTR) fail_system_call(fmt::format("read '{}'", path_));
      if (count > 0) done += static_cast<size_t>(count);
    }
    return true;
  }

  std::optional<size_t> sample(const Descriptor& file) const {
    const size_t ranges = size_ > kComparedRanges * kComparedBytes ? kComparedRanges : 1;
    std::string bytes(ranges == 1 ? size_.load() : kComparedBytes, 0);
    size_t hash = 0;
    for (size_t i = 0; i < ranges; ++i) {
      const size_t offset = (size_ - bytes.size()) * i / (kComparedRanges - 1);
      if (!read_range(file, offset, bytes.size(), bytes.data())) return std::nullopt;
      hash = hash_combine(hash, std::hash<std::string>()(bytes));
    }
    return hash;
  }

  const std::string path_;
  const std::shared_ptr<const Descriptor> kept_;
  std::mutex mutex_;
  std::weak_ptr<const Descriptor> in_use_;
  Version version_;  // The last that was seen to start with the bytes that the scan reads.
  std::atomic<size_t> size_;
  bool allows_appends_ = false;
  std::optional<size_t> sample_;
};

class LocalFile final : public InputFile {
 public:
  explicit LocalFile(std::shared_ptr<FoundFile> found)
      : InputFile(found->size()), found_(std::move(found)), descriptor_(found_->descriptor()) {
    found_->check(*descriptor_);
  }

 private:
  void read_within(size_t offset, size_t bytes, void* out) const override {
    found_->read(*descriptor_, offset, bytes, out);
  }

  std::shared_ptr<FoundFile> found_;
  std::shared_ptr<const Descriptor> descriptor_;
};

}  // namespace

ScanFile local_file(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) fail_system_call(fmt::format("open '{}'", path));
  if (!S_ISREG(status.st_mode)) return PipeInput::open(path, {status.st_dev, status.st_ino});
  const auto found = std::make_shared<FoundFile>(path, status);
  return {.path = path,
          .open = [found] { return std::make_shared<LocalFile>(found); },
          .allow_appends = [found] { found->allow_appends(); }};
}

}  // namespace frazil

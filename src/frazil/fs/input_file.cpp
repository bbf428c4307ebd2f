#include "frazil/fs/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "frazil/base/check.h"
#include "frazil/context/query_context.h"
#include "frazil/memory/vector.h"

namespace frazil {
namespace {

constexpr size_t kPipeReadBytes = 64 << 10;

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

class LocalFile final : public InputFile {
 public:
  LocalFile(std::string path, const Version& version)
      : InputFile(version.size),
        path_(std::move(path)),
        version_(version),
        descriptor_(path_, O_NONBLOCK) {
    check_version();
  }

 private:
  void check_version() const {
    struct stat status = {};
    if (fstat(descriptor_.number(), &status) != 0 || Version(status) != version_) {
      throw IoError(fmt::format("cannot read '{}': it changed while the query ran", path_));
    }
  }

  void read_within(size_t offset, size_t bytes, void* out) const override {
    for (size_t done = 0; done < bytes;) {
      const ssize_t count = pread(descriptor_.number(), static_cast<char*>(out) + done,
                                  bytes - done, static_cast<off_t>(offset + done));
      if (count == 0) throw IoError(fmt::format("'{}' was cut short while it was read", path_));
      if (count < 0 && errno != EINTR) fail_system_call(fmt::format("read '{}'", path_));
      if (count > 0) done += static_cast<size_t>(count);
    }
    // Most programs rewrite a file in place, which an open descriptor sees.
    check_version();
  }

  std::string path_;
  Version version_;
  Descriptor descriptor_;
};

class MemoryFile final : public InputFile {
 public:
  explicit MemoryFile(Buffer bytes) : InputFile(bytes.size()), bytes_(std::move(bytes)) {}

 private:
  void read_within(size_t offset, size_t bytes, void* out) const override {
    std::memcpy(out, bytes_.data() + offset, bytes);
  }

  Buffer bytes_;
};

class CalledFile final : public InputFile {
 public:
  using Read = std::function<void(size_t, std::span<char>)>;

  CalledFile(size_t size, Read read) : InputFile(size), read_(std::move(read)) {}

 private:
  void read_within(size_t offset, size_t bytes, void* out) const override {
    read_(offset, {static_cast<char*>(out), bytes});
  }

  Read read_;
};

class OverlaidFile final : public InputFile {
 public:
  OverlaidFile(std::shared_ptr<const InputFile> file, size_t offset, std::string bytes)
      : InputFile(file->size()),
        file_(std::move(file)),
        offset_(offset),
        bytes_(std::move(bytes)) {}

 private:
  void read_within(size_t offset, size_t bytes, void* out) const override {
    file_->read(offset, bytes, out);
    const size_t first = std::max(offset, offset_);
    const size_t end = std::min(offset + bytes, offset_ + bytes_.size());
    if (first < end) {
      bytes_.copy(static_cast<char*>(out) + (first - offset), end - first, first - offset_);
    }
  }

  std::shared_ptr<const InputFile> file_;
  size_t offset_;
  std::string bytes_;
};

class ReadAheadFile final : public InputFile {
 public:
  ReadAheadFile(std::shared_ptr<const InputFile> file, size_t end)
      : InputFile(file->size()), file_(std::move(file)), end_(std::min(end, size())) {}

 private:
  static constexpr size_t kRangeBytes = size_t{4} << 20;
  static constexpr size_t kRangesKept = 2;
  // A reader of headers looks a little beyond what it needs.
  static constexpr size_t kBeyondEnd = 16 << 10;

  void read_within(size_t offset, size_t bytes, void* out) const override {
    const std::scoped_lock lock(mutex_);
    auto range = std::ranges::find_if(ranges_, [&](const auto& kept) {
      return offset >= kept.first && offset + bytes <= kept.first + kept.second.size();
    });
    if (range == ranges_.end()) {
      if (ranges_.size() == kRangesKept) ranges_.erase(ranges_.begin());
      const size_t end =
          std::clamp(std::min(offset + kRangeBytes, end_ + kBeyondEnd), offset + bytes, size());
      range = ranges_.emplace(ranges_.end(), offset, file_->read(offset, end - offset));
    }
    std::memcpy(out, range->second.data() + (offset - range->first), bytes);
  }

  std::shared_ptr<const InputFile> file_;
  size_t end_;
  mutable std::mutex mutex_;
  mutable std::vector<std::pair<size_t, Buffer>> ranges_;
};

Buffer read_to_end(const std::string& path) {
  const Descriptor descriptor(path, 0);
  Vector<char> bytes;
  for (ssize_t count = -1; count != 0;) {
    check_stop();
    count = ::read(descriptor.number(), bytes.extend(kPipeReadBytes), kPipeReadBytes);
    if (count < 0 && errno != EINTR) fail_system_call(fmt::format("read '{}'", path));
    bytes.resize(bytes.size() - kPipeReadBytes + std::max<ssize_t>(count, 0));
  }
  return bytes.release();
}

}  // namespace

void InputFile::check_range(size_t offset, size_t bytes) const {
  if (offset > size() || bytes > size() - offset) {
    fail<ComputeError>("{} bytes at offset {} lie beyond the end of the file", bytes, offset);
  }
}

void InputFile::read(size_t offset, size_t bytes, void* out) const {
  check_range(offset, bytes);
  if (bytes > 0) read_within(offset, bytes, out);
}

Buffer InputFile::read(size_t offset, size_t bytes) const {
  check_range(offset, bytes);
  Buffer buffer = Buffer::allocate(bytes);
  read(offset, bytes, buffer.data());
  return buffer;
}

ScanFile local_file(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) fail_system_call(fmt::format("open '{}'", path));
  if (!S_ISREG(status.st_mode)) return memory_file(path, read_to_end(path));
  return {path,
          [path, version = Version(status)] { return std::make_shared<LocalFile>(path, version); }};
}

ScanFile memory_file(std::string name, Buffer bytes) {
  return {std::move(name),
          [file = std::make_shared<MemoryFile>(std::move(bytes))] { return file; }};
}

ScanFile remote_file(std::string path, size_t size, CalledFile::Read read) {
  return {.path = std::move(path),
          .open = [file = std::make_shared<CalledFile>(size, std::move(read))] { return file; },
          .is_remote = true};
}

std::shared_ptr<const InputFile> reading_ahead(std::shared_ptr<const InputFile> file, size_t end) {
  return std::make_shared<ReadAheadFile>(std::move(file), end);
}

std::shared_ptr<const InputFile> with_bytes_at(std::shared_ptr<const InputFile> file, size_t offset,
                                               std::string bytes) {
  return std::make_shared<OverlaidFile>(std::move(file), offset, std::move(bytes));
}

}  // namespace frazil

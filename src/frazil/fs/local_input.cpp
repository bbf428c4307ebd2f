#include "frazil/fs/local_input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "frazil/base/check.h"
#include "frazil/fs/pipes.h"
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

Buffer read_to_end(const std::string& path) {
  const Descriptor descriptor(path, O_NONBLOCK);
  Vector<char> bytes;
  for (ssize_t count = -1; count != 0;) {
    wait_until_ready(descriptor.number(), Ready::ToRead);
    count = ::read(descriptor.number(), bytes.extend(kPipeReadBytes), kPipeReadBytes);
    if (count < 0 && errno != EINTR && errno != EAGAIN)
      fail_system_call(fmt::format("read '{}'", path));
    bytes.resize(bytes.size() - kPipeReadBytes + std::max<ssize_t>(count, 0));
  }
  return bytes.release();
}

}  // namespace

ScanFile local_file(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) fail_system_call(fmt::format("open '{}'", path));
  if (!S_ISREG(status.st_mode)) return memory_file(path, read_to_end(path));
  return {path,
          [path, version = Version(status)] { return std::make_shared<LocalFile>(path, version); }};
}

}  // namespace frazil

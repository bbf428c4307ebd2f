#include "frazil/io/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "frazil/base/check.h"

namespace frazil {

// Without O_NONBLOCK, opening a pipe would wait for a writer.
InputFile::InputFile(std::string path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) fail_system_call(fmt::format("open '{}'", path_));
  struct stat status = {};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    close(descriptor_);
    throw IoError(fmt::format("cannot read '{}': it is not a regular file", path_));
  }
  version_ = {status.st_ino, static_cast<uint64_t>(status.st_size),
              status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
}

InputFile::~InputFile() { close(descriptor_); }

void InputFile::check_range(size_t offset, size_t bytes) const {
  if (offset > size() || bytes > size() - offset) {
    fail<ComputeError>("{} bytes at offset {} lie beyond the end of the file", bytes, offset);
  }
}

void InputFile::read(size_t offset, size_t bytes, void* out) const {
  check_range(offset, bytes);
  for (size_t done = 0; done < bytes;) {
    const ssize_t count = pread(descriptor_, static_cast<char*>(out) + done, bytes - done,
                                static_cast<off_t>(offset + done));
    if (count == 0) fail<ComputeError>("the file was cut short while it was being read");
    if (count < 0 && errno != EINTR) fail_system_call(fmt::format("read '{}'", path_));
    if (count > 0) done += static_cast<size_t>(count);
  }
}

Buffer InputFile::read(size_t offset, size_t bytes) const {
  check_range(offset, bytes);
  Buffer buffer = Buffer::allocate(bytes);
  read(offset, bytes, buffer.data());
  return buffer;
}

}  // namespace frazil

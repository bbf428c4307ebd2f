#include "frazil/io/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>

#include "frazil/base/check.h"
#include "frazil/io/paths.h"

namespace frazil {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kNewFileMode = 0666;  // Less the umask.
constexpr int kMaxLinks = 40;
// Writing back as we go leaves the final sync little to wait for.
constexpr size_t kWriteBackBytes = size_t{4} << 20;

// Also where the last link leads to nothing yet.
fs::path follow_links(fs::path path) {
  std::error_code error;
  for (int links = 0; links < kMaxLinks; ++links) {
    const fs::path next = fs::read_symlink(path, error);
    if (error) break;
    path = path.parent_path() / next;
  }
  return path;
}

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

// Scans of a folder or a glob pass over names that start with a dot.
fs::path unused_name_beside(const fs::path& path) {
  std::random_device random;
  return folder_of(path) / fmt::format(".frazil-{:08x}{:08x}.tmp", random(), random());
}

// Makes a rename durable. Not every file system can, and the file is in place either way.
void sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

OutputFile::OutputFile(const fs::path& path, bool make_folders) : target_(resolve_path(path)) {
  std::error_code error;
  if (make_folders) fs::create_directories(folder_of(target_), error);
  errno = error.value();
  check(!error);

  struct stat old = {};
  const bool exists = stat(target_.c_str(), &old) == 0;
  check(exists || (errno == ENOENT && target_.has_filename()));
  is_direct_ = exists && !S_ISREG(old.st_mode);
  if (is_direct_) {
    descriptor_ = open(target_.c_str(), O_WRONLY | O_CLOEXEC);
    check(descriptor_ >= 0);
    return;
  }
  // A rename would replace a read-only file without complaint.
  check(!exists || faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS) == 0);
  target_ = follow_links(target_);
  open_temporary();
  if (exists) fchmod(descriptor_, old.st_mode & ACCESSPERMS);
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::check(bool succeeded) const {
  if (!succeeded) fail_system_call(fmt::format("write '{}'", target_.string()));
}

void OutputFile::open_temporary() {
  // A nameless file gets its name through /proc.
  if (access("/proc/self/fd", X_OK) == 0) {
    descriptor_ = open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kNewFileMode);
    if (descriptor_ >= 0) return;
  }
  temporary_ = unused_name_beside(target_);
  descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kNewFileMode);
  check(descriptor_ >= 0);
}

void OutputFile::write(const void* data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t count = ::write(descriptor_, static_cast<const char*>(data) + done, bytes - done);
    check(count >= 0 || errno == EINTR);
    if (count > 0) done += static_cast<size_t>(count);
  }
  const size_t first = size_ / kWriteBackBytes * kWriteBackBytes;
  size_ += bytes;
  const size_t end = size_ / kWriteBackBytes * kWriteBackBytes;
  if (end > first && !is_direct_) {
    sync_file_range(descriptor_, static_cast<off_t>(first), static_cast<off_t>(end - first),
                    SYNC_FILE_RANGE_WRITE);
  }
}

void OutputFile::publish() {
  if (is_direct_) return;
  check(fsync(descriptor_) == 0);
  if (temporary_.empty()) {
    fs::path name = unused_name_beside(target_);
    check(linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", descriptor_).c_str(), AT_FDCWD,
                 name.c_str(), AT_SYMLINK_FOLLOW) == 0);
    temporary_ = std::move(name);
  }
  check(rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
  sync_folder(folder_of(target_));
}

}  // namespace frazil

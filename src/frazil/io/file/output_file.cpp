#include "frazil/io/file/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>

#include "frazil/base/check.h"
#include "frazil/io/file/paths.h"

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
  return folder_of(path) / fmt::format(".frazil-{}.tmp", random_token());
}

class LocalOutput final : public OutputFile {
 public:
  LocalOutput(const fs::path& path, std::string shown_path, bool make_folders, bool is_private);
  ~LocalOutput() override;

  void publish() override;

 private:
  void append(std::string_view bytes) override;
  void open_temporary();
  void check(bool succeeded) const;

  std::string shown_path_;
  fs::path target_;
  fs::path temporary_;  // Empty while the file has no name.
  bool is_direct_ = false;
  int descriptor_ = -1;
};

LocalOutput::LocalOutput(const fs::path& path, std::string shown_path, bool make_folders,
                         bool is_private)
    : shown_path_(std::move(shown_path)), target_(resolve_path(path)) {
  std::error_code error;
  if (make_folders) error = create_folders(folder_of(target_));
  errno = error.value();
  check(!error);

  struct stat old = {};
  const bool exists = stat(target_.c_str(), &old) == 0;
  check(exists || (errno == ENOENT && target_.has_filename()));
  // Such as /dev/stdout, also where that leads to a file.
  const bool is_descriptor =
      target_.string().starts_with("/dev/std") || target_.string().starts_with("/dev/fd/");
  is_direct_ = is_private || (exists && (!S_ISREG(old.st_mode) || is_descriptor));
  if (is_direct_) {
    descriptor_ = open(target_.c_str(),
                       O_WRONLY | O_APPEND | O_CLOEXEC | (is_private ? O_CREAT : 0), kNewFileMode);
    check(descriptor_ >= 0);
    return;
  }
  // A rename would replace a read-only file without complaint.
  check(!exists || faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS) == 0);
  target_ = follow_links(target_);
  open_temporary();
  if (exists) fchmod(descriptor_, old.st_mode & ACCESSPERMS);
}

LocalOutput::~LocalOutput() {
  close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void LocalOutput::check(bool succeeded) const {
  if (!succeeded) fail_system_call(fmt::format("write '{}'", shown_path_));
}

void LocalOutput::open_temporary() {
  // A nameless file gets its name through /proc.
  if (access("/proc/self/fd", X_OK) == 0) {
    descriptor_ = open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kNewFileMode);
    if (descriptor_ >= 0) return;
  }
  temporary_ = unused_name_beside(target_);
  descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kNewFileMode);
  check(descriptor_ >= 0);
}

void LocalOutput::append(std::string_view bytes) {
  const size_t first = size() / kWriteBackBytes * kWriteBackBytes;
  const size_t end = (size() + bytes.size()) / kWriteBackBytes * kWriteBackBytes;
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    check(count >= 0 || errno == EINTR);
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
  if (end > first && !is_direct_) {
    sync_file_range(descriptor_, static_cast<off_t>(first), static_cast<off_t>(end - first),
                    SYNC_FILE_RANGE_WRITE);
  }
}

void LocalOutput::publish() {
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

class StreamOutput final : public OutputFile {
 public:
  explicit StreamOutput(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

  void publish() override {}

 private:
  void append(std::string_view bytes) override { write_(bytes); }

  std::function<void(std::string_view)> write_;
};

}  // namespace

std::unique_ptr<OutputFile> local_output(const std::string& path, bool make_folders) {
  return std::make_unique<LocalOutput>(path, path, make_folders, false);
}

std::unique_ptr<OutputFile> private_output(const fs::path& path, std::string final_path) {
  return std::make_unique<LocalOutput>(path, std::move(final_path), true, true);
}

std::unique_ptr<OutputFile> stream_output(std::function<void(std::string_view)> write) {
  return std::make_unique<StreamOutput>(std::move(write));
}

std::error_code create_folders(const fs::path& folder) {
  std::error_code error;
  if (fs::is_directory(folder, error)) return {};
  fs::path made;
  for (const fs::path& name : folder) {
    made /= name;
    if (fs::is_directory(made, error)) continue;
    if (name.native().starts_with(kStagingPrefix))
      return std::make_error_code(std::errc::no_such_file_or_directory);
    fs::create_directory(made, error);
    if (error == std::errc::file_exists) return std::make_error_code(std::errc::not_a_directory);
    if (error) return error;
  }
  return {};
}

void sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

std::string random_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

}  // namespace frazil

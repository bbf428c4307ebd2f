#include "frazil/fs/local_output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <set>

#include "frazil/base/check.h"
#include "frazil/context/settings.h"
#include "frazil/fs/access.h"
#include "frazil/fs/paths.h"
#include "frazil/fs/pipes.h"
#include "frazil/platform/files.h"

namespace frazil {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kNewFileMode = 0666;  // Less the umask.
constexpr int kMaxLinks = 40;
// Writing back as we go leaves the final sync little to wait for.
constexpr size_t kWriteBackBytes = size_t{4} << 20;

// For more files than this, one sync of the whole file system is quicker.
constexpr size_t kFilesSyncedSingly = 64;

// Unlike fs::canonical, this also follows a last link whose target does not exist yet.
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
fs::path unused_name_in(const fs::path& folder) {
  return folder / fmt::format(".frazil-{}.tmp", random_token());
}

// Reserves the room first, so that a full disk leaves the old bytes.
bool copy_over(int from, size_t size, int to) {
  return reserve_file_space(to, size) && copy_file_bytes(from, size, to) &&
         ftruncate(to, static_cast<off_t>(size)) == 0 && fsync(to) == 0;
}

class LocalOutput final : public OutputFile {
 public:
  LocalOutput(const fs::path& path, std::string shown_path, bool make_folders, bool is_private);
  ~LocalOutput() override;

  void publish() override;
  void write_back_early() { writes_back_ = true; }

 private:
  void append(std::string_view bytes) override;
  bool open_temporary(const fs::path& folder, mode_t mode);
  bool rename_over_target();
  void copy_into_target() const;
  void check(bool succeeded) const;

  std::string shown_path_;
  fs::path target_;
  fs::path temporary_;  // Empty while the file has no name.
  bool is_direct_ = false;
  bool writes_back_ = false;
  bool can_rename_ = true;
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
  // /dev/stdout and its kin are written directly, even when they are redirected to a file.
  const bool is_descriptor =
      target_.string().starts_with("/dev/std") || target_.string().starts_with("/dev/fd/");
  is_direct_ = is_private || (exists && (!S_ISREG(old.st_mode) || is_descriptor));
  if (is_direct_) {
    descriptor_ =
        is_private ? open(target_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_CREAT, kNewFileMode)
                   : open_stream_to_write(target_.c_str());
    check(descriptor_ >= 0);
    return;
  }
  writes_back_ = true;
  // A rename would replace a read-only file without complaint.
  check(!exists || is_writable(target_));
  target_ = follow_links(target_);
  // Until it has the old file's access, nobody else may open the new one.
  const mode_t mode = exists ? S_IRUSR | S_IWUSR : kNewFileMode;
  if (open_temporary(folder_of(target_), mode)) return;
  // A file may be writable in a folder that is not.
  check(exists && (errno == EACCES || errno == EPERM || errno == EROFS));
  can_rename_ = false;
  check(open_temporary(settings().spill_directory, mode));
}

LocalOutput::~LocalOutput() {
  close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void LocalOutput::check(bool succeeded) const {
  if (!succeeded) fail_system_call(fmt::format("write '{}'", shown_path_));
}

bool LocalOutput::open_temporary(const fs::path& folder, mode_t mode) {
  descriptor_ = open_unnamed_file(folder, mode);
  if (descriptor_ >= 0) return true;
  const fs::path name = unused_name_in(folder);
  descriptor_ = open(name.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
  if (descriptor_ >= 0) temporary_ = name;
  return descriptor_ >= 0;
}

void LocalOutput::append(std::string_view bytes) {
  const size_t first = size() / kWriteBackBytes * kWriteBackBytes;
  const size_t end = (size() + bytes.size()) / kWriteBackBytes * kWriteBackBytes;
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    check(count >= 0 || errno == EINTR || errno == EAGAIN);
    if (count < 0) wait_until_ready(descriptor_, Ready::ToWrite);
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
  if (end > first && writes_back_) start_write_back(descriptor_, first, end - first);
}

// False if the old file cannot be replaced, because it is another user's or is a mount point.
bool LocalOutput::rename_over_target() {
  const bool exists = access(target_.c_str(), F_OK) == 0;
  if (exists && !copy_access(target_, descriptor_)) return false;
  check(fsync(descriptor_) == 0);
  if (temporary_.empty()) {
    fs::path name = unused_name_in(folder_of(target_));
    check(link_unnamed_file(descriptor_, name));
    temporary_ = std::move(name);
  }
  if (rename(temporary_.c_str(), target_.c_str()) != 0) {
    check(exists && (errno == EBUSY || errno == EXDEV || errno == EPERM || errno == EACCES));
    return false;
  }
  temporary_.clear();
  sync_folder(folder_of(target_));
  return true;
}

void LocalOutput::copy_into_target() const {
  const int old = open(target_.c_str(), O_WRONLY | O_CLOEXEC);
  check(old >= 0);
  const bool is_copied = copy_over(descriptor_, size(), old);
  const int reason = errno;
  close(old);
  errno = reason;
  check(is_copied);
}

void LocalOutput::publish() {
  if (!is_direct_ && !(can_rename_ && rename_over_target())) copy_into_target();
}

}  // namespace

std::unique_ptr<OutputFile> local_output(const std::string& path, bool make_folders) {
  return std::make_unique<LocalOutput>(path, path, make_folders, false);
}

std::unique_ptr<OutputFile> private_output(const fs::path& path, std::string final_path) {
  return std::make_unique<LocalOutput>(path, std::move(final_path), true, true);
}

std::unique_ptr<OutputFile> unsynced_output(const std::string& path) {
  auto output = std::make_unique<LocalOutput>(path, path, true, true);
  output->write_back_early();
  return output;
}

void sync_files(const fs::path& top, std::span<const std::string> names, int descriptor,
                const std::string& shown_path) {
  const bool syncs_all = names.size() > kFilesSyncedSingly && can_sync_file_system();
  std::set<fs::path> folders;
  for (const std::string& name : names) {
    const bool opens = !syncs_all || descriptor < 0;
    const int file = opens ? open((top / name).c_str(), O_RDONLY | O_CLOEXEC) : descriptor;
    const bool is_synced = file >= 0 && (syncs_all ? sync_file_system(file) : fsync(file) == 0);
    if (opens && file >= 0) close(file);
    if (!is_synced) fail_system_call(fmt::format("write '{}'", shown_path));
    if (syncs_all) return;
    for (fs::path above = name; !above.empty();) folders.insert(above = above.parent_path());
  }
  for (const fs::path& folder : folders) sync_folder(top / folder);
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

void check_write(const std::error_code& error, const fs::path& path) {
  errno = error.value();
  if (error) fail_system_call(fmt::format("write '{}'", path.string()));
}

std::string random_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

}  // namespace frazil

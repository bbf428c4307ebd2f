#include "frazil/fs/pipe_input.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>

#include "frazil/base/check.h"
#include "frazil/context/settings.h"
#include "frazil/fs/pipes.h"
#include "frazil/platform/files.h"
#include "frazil/platform/fork_safe_mutex.h"

namespace frazil {
namespace {

// A short input then needs no writable directory.
constexpr size_t kPipeBytesInMemory = 1 << 20;
// Enough for a sample of 20,000 records of 12 KB.
constexpr size_t kKeptPipeBytes = size_t{256} << 20;
constexpr size_t kPipeReadBytes = 1 << 20;
constexpr int kPauseMilliseconds = 25;

struct PutBackPipes {
  ForkSafeMutex mutex;
  std::map<PipeInput::Identity, std::shared_ptr<PipeInput>> pipes;
};

PutBackPipes& put_back_pipes() {
  static auto* const instance = new PutBackPipes;
  return *instance;
}

class WholePipe final : public InputFile {
 public:
  WholePipe(std::shared_ptr<PipeInput> pipe, size_t size)
      : InputFile(size), pipe_(std::move(pipe)) {}

 private:
  void read_within(size_t offset, size_t bytes, void* out) const override {
    for (size_t done = 0; done < bytes;)
      done += pipe_->read(offset + done, {static_cast<char*>(out) + done, bytes - done});
  }

  std::shared_ptr<PipeInput> pipe_;
};

}  // namespace

ScanFile PipeInput::open(const std::string& path, Identity identity) {
  std::shared_ptr<PipeInput> pipe;
  {
    const std::scoped_lock lock(put_back_pipes().mutex);
    if (auto found = put_back_pipes().pipes.extract(identity)) pipe = std::move(found.mapped());
  }
  if (!pipe) pipe = std::make_shared<PipeInput>(path, identity);
  return {.path = path,
          .open = [pipe] { return std::make_shared<WholePipe>(pipe, pipe->read_to_end()); },
          .pipe = pipe};
}

PipeInput::~PipeInput() {
  if (descriptor_ >= 0) close(descriptor_);
}

void PipeInput::put_back() {
  const std::scoped_lock lock(put_back_pipes().mutex);
  put_back_pipes().pipes[identity_] = shared_from_this();
}

void PipeInput::keep_all() {
  const std::scoped_lock lock(mutex_);
  keeps_all_ = true;
}

int PipeInput::descriptor() {
  if (descriptor_ >= 0) return descriptor_;
  // Opening it by name fails for a socket, or for a pipe that another user made.
  descriptor_ = path_ == "/dev/stdin" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                      : ::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor_ < 0) fail_system_call(fmt::format("open '{}'", path_));
  enlarge_pipe(descriptor_, kPipeReadBytes);
  return descriptor_;
}

size_t PipeInput::receive(std::span<char> out) {
  while (!has_ended_) {
    wait_until_ready(descriptor(), Ready::ToRead);
    const ssize_t count = ::read(descriptor_, out.data(), out.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN)
      fail_system_call(fmt::format("read '{}'", path_));
    if (count > 0) {
      const bool is_kept = kept_ == received_ && (keeps_all_ || kept_ < kKeptPipeBytes);
      received_ += count;
      if (is_kept) keep(out.first(count));
      return count;
    }
    has_ended_ = count == 0;
  }
  // The next writer of a named pipe must wait for the next reader.
  if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
  return 0;
}

void PipeInput::keep(std::span<const char> bytes) {
  if (kept_ < kPipeBytesInMemory) {
    pieces_.push_back({kept_, {bytes.begin(), bytes.end()}, {}});
  } else {
    if (!disk_) disk_ = std::make_unique<SpillFile>(settings().spill_directory);
    const Buffer copy = Buffer::copy_of(bytes.data(), bytes.size());
    pieces_.push_back({kept_, {}, {disk_->write({&copy, 1}).offset, bytes.size()}});
  }
  kept_ += bytes.size();
}

size_t PipeInput::read_kept(size_t offset, std::span<char> out) const {
  const Piece& piece = *std::prev(std::ranges::upper_bound(pieces_, offset, {}, &Piece::start));
  const size_t skipped = offset - piece.start;
  if (!piece.bytes.empty()) return piece.bytes.copy(out.data(), out.size(), skipped);
  const Buffer bytes = disk_->read(
      {piece.extent.offset + skipped, std::min(out.size(), piece.extent.size - skipped)});
  std::copy_n(bytes.as<char>(), bytes.size(), out.data());
  return bytes.size();
}

size_t PipeInput::read(size_t offset, std::span<char> out) {
  const std::scoped_lock lock(mutex_);
  if (offset < kept_) return read_kept(offset, out);
  if (offset == received_) return receive(out);
  throw IoError(fmt::format(
      "cannot read '{}' again: it is a pipe, of which only the first {} MiB are kept; write it to "
      "a file first",
      path_, kKeptPipeBytes >> 20));
}

bool PipeInput::is_paused_at(size_t offset) {
  const std::scoped_lock lock(mutex_);
  if (offset < received_ || has_ended_) return false;
  pollfd wanted{descriptor(), POLLIN, 0};
  return poll(&wanted, 1, kPauseMilliseconds) == 0;
}

size_t PipeInput::read_to_end() {
  const std::scoped_lock lock(mutex_);
  keeps_all_ = true;
  if (has_ended_) return received_;
  const Buffer bytes = Buffer::allocate(kPipeReadBytes);
  while (receive({bytes.as<char>(), bytes.size()}) > 0) continue;
  return received_;
}

}  // namespace frazil

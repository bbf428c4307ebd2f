#include "frazil/fs/pipes.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <filesystem>

#include "frazil/base/check.h"
#include "frazil/context/query_context.h"

namespace frazil {
namespace {

constexpr int kMillisecondsBetweenStops = 10;

}  // namespace

void wait_until_ready(int descriptor, Ready purpose) {
  pollfd wanted{descriptor, static_cast<int16_t>(purpose == Ready::ToRead ? POLLIN : POLLOUT), 0};
  while (true) {
    check_stop();
    const int ready = poll(&wanted, 1, kMillisecondsBetweenStops);
    if (ready > 0 || (ready < 0 && errno != EINTR)) return;
  }
}

void write_to_pipe(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    wait_until_ready(descriptor, Ready::ToWrite);
    const ssize_t count = write(descriptor, bytes.data(), std::min<size_t>(bytes.size(), PIPE_BUF));
    if (count < 0 && errno != EINTR && errno != EAGAIN) fail_system_call("write to the pipe");
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
}

int open_stream_to_write(const char* path) {
  std::error_code ignored;
  const bool is_pipe = std::filesystem::is_fifo(path, ignored);
  while (true) {
    const int descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK);
    if (descriptor >= 0 || errno != ENXIO || !is_pipe) return descriptor;
    check_stop();
    poll(nullptr, 0, kMillisecondsBetweenStops);
  }
}

}  // namespace frazil

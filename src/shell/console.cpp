#include "shell/console.h"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "frazil/base/error.h"
#include "frazil/context/host_interrupt.h"
#include "frazil/context/warning.h"
#include "frazil/display/terminal_text.h"
#include "frazil/fs/pipes.h"

namespace frazil::shell {
namespace {

std::atomic<int> pending_signal = 0;

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

size_t size_in(const char* variable) {
  const size_t size = std::strtoul(environment(variable).data(), nullptr, 10);
  return size > 0 ? size : SIZE_MAX;
}

bool is_output_a_pipe() {
  struct stat status = {};
  return fstat(STDOUT_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

}  // namespace

void catch_signals() {
  // Without SA_RESTART, so that a wait for the keyboard ends too.
  struct sigaction action = {};
  action.sa_handler = [](int number) { pending_signal = number; };
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited = {};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
  }
  std::signal(SIGPIPE, SIG_IGN);
  set_host_interrupt_check(check_signals);
  set_warning_handler([](const std::string& message) { write_message("warning: " + message); });
}

void check_signals() {
  if (pending_signal != 0) throw CancelledError("the query was stopped");
}

int take_signal() { return pending_signal.exchange(0); }

Screen screen_size() {
  winsize window = {};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 && window.ws_row > 0)
    return {window.ws_col, window.ws_row};
  Screen screen{size_in("COLUMNS"), size_in("LINES")};
  if (is_output_a_terminal() && screen.columns == SIZE_MAX) screen.columns = 80;
  return screen;
}

bool is_output_a_terminal() { return isatty(STDOUT_FILENO) != 0; }

bool uses_color() {
  return is_output_a_terminal() && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
}

void write_output(std::string_view bytes) {
  static const bool is_pipe = is_output_a_pipe();
  if (is_pipe) return write_to_pipe(STDOUT_FILENO, bytes);
  while (!bytes.empty()) {
    check_signals();
    const ssize_t count = write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (const int code = errno; count < 0 && code != EINTR && code != EAGAIN)
      throw IoError(std::string("cannot write the output: ") + std::strerror(code), code);
    if (count > 0) bytes.remove_prefix(count);
  }
}

void write_message(std::string_view message) {
  std::fputs(("frazil: " + escape_controls(message, Newlines::Keep) + "\n").c_str(), stderr);
}

void write_current_error() {
  try {
    throw;
  } catch (const Error& error) {
    write_message(std::string(error.name()) + ": " + error.what());
  } catch (const std::exception& error) {
    write_message(error.what());
  }
}

bool is_closed_output(const std::exception& error) {
  const auto* failed_call = dynamic_cast<const IoError*>(&error);
  return failed_call != nullptr && failed_call->code() == EPIPE;
}

}  // namespace frazil::shell

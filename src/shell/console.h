// The program's standard streams, and the signals that stop it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace frazil::shell {

// Ctrl-C then stops the running query rather than the process, so that it leaves no partial file.
void catch_signals();
// Throws CancelledError if a signal has come.
void check_signals();
// The signal that has come since the last call, or 0.
int take_signal();

struct Screen {
  size_t columns = SIZE_MAX;
  size_t lines = SIZE_MAX;
};
// From COLUMNS and LINES in a pipe, where there is otherwise no limit.
Screen screen_size();
bool is_output_a_terminal();
bool uses_color();

// Throws IoError. Its code is EPIPE if the reader has gone.
void write_output(std::string_view bytes);
// One message on standard error, with its control characters escaped.
void write_message(std::string_view message);
// The message of the exception that is being handled.
void write_current_error();
bool is_closed_output(const std::exception& error);

}  // namespace frazil::shell

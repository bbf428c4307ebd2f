// Waiting for pipes and terminals, in a way that Ctrl-C and a timeout can end.
#pragma once

#include <cstdint>
#include <string_view>

#include "frazil/base/export.h"

namespace frazil {

enum class Ready : uint8_t { ToRead, ToWrite };

// Returns when the descriptor is ready, or has ended or failed. Throws if the query stops.
void wait_until_ready(int descriptor, Ready purpose);

// Writes to a pipe that others hold too, and so must stay blocking. It takes no more at a time than
// the pipe is sure to have room for.
FRAZIL_EXPORT void write_to_pipe(int descriptor, std::string_view bytes);

// Opens an existing target to append to it, so that writes never block. A named pipe is
// waited for until it has a reader. Returns -1 and sets errno if it fails.
int open_stream_to_write(const char* path);

}  // namespace frazil

// Waiting for pipes and terminals, in a way that Ctrl-C and a timeout can end.
#pragma once

#include <cstdint>

namespace frazil {

enum class Ready : uint8_t { ToRead, ToWrite };

// Returns when the descriptor is ready, or has ended or failed. Throws if the query stops.
void wait_until_ready(int descriptor, Ready purpose);

// Opens an existing target to append to it, so that writes never block. A named pipe is
// waited for until it has a reader. Returns -1 and sets errno if it fails.
int open_stream_to_write(const char* path);

}  // namespace frazil

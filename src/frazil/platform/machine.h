// What the machine, or the container around this process, lets it use. The portable version
// knows only the machine's size and `ulimit`, and nothing of CPU affinity or control groups.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace frazil {

size_t available_cores();
size_t available_memory();
// Whether `ulimit` leaves room for another worker beside these. The C library aborts the process if
// a thread that has started finds no memory for its own state.
bool has_room_for_thread(size_t workers);

// The lowest limits of this process's control groups and all above them, in either version.
struct GroupLimits {
  size_t cores = SIZE_MAX;
  size_t memory = SIZE_MAX;
};

// `root` goes before "/proc" and "/sys".
GroupLimits read_group_limits(const std::string& root = "");

}  // namespace frazil

// The system calls behind spill files. They return -1 and set errno if they fail.
#pragma once

#include <sys/types.h>
#include <sys/uio.h>

#include <span>
#include <string>

namespace frazil {

// The first of these directories that is on a disk and can be written, or else the first of all.
// Rows that are spilled to a file system in memory still take memory.
std::string prefer_disk(std::span<const std::string> directories);

// Opens a private file that has no name, so that it vanishes when it is closed.
int open_scratch_file(const std::string& directory);

// Writes a prefix of the concatenated `parts`, which are not empty, and returns its size.
ssize_t write_parts_at(int descriptor, std::span<const iovec> parts, off_t position);

}  // namespace frazil

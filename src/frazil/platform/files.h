// The calls on files that are particular to Linux, each with a POSIX version (see portable.h).
// Those that return false for a failure leave the reason in errno. All are thread-safe.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <filesystem>

namespace frazil {

// Opens a new file in `folder` that has no name yet, so that a killed process leaves nothing.
// Returns its descriptor, or -1 where the system or the file system has no such files.
int open_unnamed_file(const std::filesystem::path& folder, mode_t mode);
// Links a file from open_unnamed_file() at `path`, which must not exist.
bool link_unnamed_file(int descriptor, const std::filesystem::path& path);

// Allocates the blocks for a file to grow to `size` bytes. False, with the file unchanged, if there
// is no room. The POSIX version pads the file with zeros, so the caller must then overwrite it.
bool reserve_file_space(int descriptor, size_t size);

// Copies the first `size` bytes of `from` to the current position of `to`.
bool copy_file_bytes(int from, size_t size, int to);

// Starts writing a range to disk, without waiting. It is only a hint, which POSIX cannot give.
void start_write_back(int descriptor, size_t offset, size_t bytes);

// Lets a pipe's writer run further ahead. It is only a hint, which POSIX cannot give.
void enlarge_pipe(int descriptor, size_t bytes);

// Whether sync_file_system() exists. POSIX's sync() need not wait, so callers sync each file then.
bool can_sync_file_system();
// Makes everything durable that was written to the file system that holds this open file.
bool sync_file_system(int descriptor);

// Atomically swaps two paths that both exist. Always false under POSIX, which has no such call.
bool exchange_paths(const std::filesystem::path& first, const std::filesystem::path& second);

// Whether a rename into `folder` from its parent would cross a mount. The POSIX version compares
// devices, so it misses a bind mount from the same device.
bool is_mount_point(const std::filesystem::path& folder);

// Gives `to` the access control lists (ACLs) and the user's extended attributes of `from`, and no
// other ACL. False if an ACL could not be copied. POSIX has neither, so its version copies nothing.
bool copy_extended_attributes(const std::filesystem::path& from, int to);

}  // namespace frazil

// Files that are read by position, from any number of threads.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "frazil/memory/buffer.h"

namespace frazil {

class InputFile {
 public:
  explicit InputFile(size_t size) : size_(size) {}
  virtual ~InputFile() = default;
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  size_t size() const { return size_; }

  // Both throw ComputeError unless all the bytes are in the file.
  void read(size_t offset, size_t bytes, void* out) const;
  Buffer read(size_t offset, size_t bytes) const;

 private:
  void check_range(size_t offset, size_t bytes) const;
  virtual void read_within(size_t offset, size_t bytes, void* out) const = 0;

  size_t size_;
};

// One of a scan's files, which holds no descriptor: a scan may have more files than it can open.
struct ScanFile {
  std::string path;
  // Throws if the file has changed since it was found.
  std::function<std::shared_ptr<const InputFile>()> open;
  bool is_remote = false;  // Each read then costs a round trip.
  size_t number = 0;       // In its scan.
};

// A pipe or device is read to its end here, into memory. Throws IoError.
ScanFile local_file(const std::string& path);
ScanFile memory_file(std::string name, Buffer bytes);
ScanFile remote_file(std::string path, size_t size,
                     std::function<void(size_t offset, std::span<char> out)> read);

// Serves the small reads of a remote file from a few large ones, which go no further than `end`.
std::shared_ptr<const InputFile> reading_ahead(std::shared_ptr<const InputFile> file, size_t end);

// `file` as if it held `bytes` at `offset`.
std::shared_ptr<const InputFile> with_bytes_at(std::shared_ptr<const InputFile> file, size_t offset,
                                               std::string bytes);

}  // namespace frazil

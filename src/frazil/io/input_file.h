// An open file that is read by position, from any number of threads.
#pragma once

#include <string>

#include "frazil/memory/buffer.h"

namespace frazil {

class InputFile {
 public:
  // Tells whether a path still leads to the same, unchanged file.
  struct Version {
    uint64_t inode = 0;
    uint64_t size = 0;
    int64_t modified_nanoseconds = 0;

    bool operator==(const Version&) const = default;
  };

  explicit InputFile(std::string path);  // Throws IoError.
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  const Version& version() const { return version_; }
  size_t size() const { return version_.size; }

  // Both throw ComputeError unless all the bytes are in the file.
  void read(size_t offset, size_t bytes, void* out) const;
  Buffer read(size_t offset, size_t bytes) const;

 private:
  void check_range(size_t offset, size_t bytes) const;

  std::string path_;
  int descriptor_;
  Version version_;
};

}  // namespace frazil

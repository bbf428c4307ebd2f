// Files that are read by byte range, from any number of threads. All reads of one InputFile see the
// same version of the file, or else throw.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "frazil/base/export.h"
#include "frazil/memory/buffer.h"

namespace frazil {

class PipeInput;

class FRAZIL_EXPORT InputFile {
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

// Where a format starts to read a file, and so what the request that opens a remote one asks for.
enum class FirstRead : uint8_t { End, Start, BothEnds };

// One version of a file that has been found. A scan may have more files than a process can keep
// open, so this may hold no descriptor.
struct ScanFile {
  std::string path;
  // This, or a read, throws if that version can no longer be had.
  std::function<std::shared_ptr<const InputFile>()> open;
  bool is_remote = false;  // Each read costs a round trip, so formats read larger ranges.
  size_t number = 0;       // Its position among the scan's files.
  // For formats that stay valid as they grow; call it, if set, before the first read. The scan then
  // goes on to the end that the file has now, whatever is added.
  std::function<void()> allow_appends = {};
  FirstRead first_read = FirstRead::End;
  // Set for a pipe, whose bytes this gives as they arrive. `open` first waits for them all.
  std::shared_ptr<PipeInput> pipe = {};
};

ScanFile memory_file(std::string name, Buffer bytes);
FRAZIL_EXPORT ScanFile remote_file(std::string path, std::shared_ptr<const InputFile> file);

// Passes all bytes of a file to `take`, in order.
FRAZIL_EXPORT void read_in_parts(const InputFile& file,
                                 const std::function<void(std::string_view)>& take);

// `file` as if it held `bytes` at `offset`.
std::shared_ptr<const InputFile> with_bytes_at(std::shared_ptr<const InputFile> file, size_t offset,
                                               std::string bytes);

}  // namespace frazil

// A pipe, a terminal or a socket, read as its bytes arrive. Thread-safe.
//
// A scan reads the start of its input several times, to find its format and its types. So the start
// is kept, mostly on disk, and only reading the rest again is an error.
#pragma once

#include <sys/types.h>

#include <deque>
#include <span>

#include "frazil/fs/input_file.h"
#include "frazil/memory/spill_file.h"
#include "frazil/parallel/waiting.h"

namespace frazil {

class PipeInput : public std::enable_shared_from_this<PipeInput> {
 public:
  using Identity = std::pair<dev_t, ino_t>;

  // The pipe is opened by the first read.
  static ScanFile open(const std::string& path, Identity identity);
  PipeInput(std::string path, Identity identity) : path_(std::move(path)), identity_(identity) {}
  ~PipeInput();
  PipeInput(const PipeInput&) = delete;
  PipeInput& operator=(const PipeInput&) = delete;

  // Waits for some of the bytes from `offset` on, and returns how many it gave: 0 at the end.
  size_t read(size_t offset, std::span<char> out);
  // Whether such a read would keep its caller waiting, as it does when the writer has paused.
  bool is_paused_at(size_t offset);

  // From now on, all bytes can be read again.
  void keep_all();
  // Leaves what was read for whoever opens this pipe next.
  void put_back();

 private:
  struct Piece {
    size_t start;
    std::string bytes;  // Empty if they are on disk.
    SpillFile::Extent extent;
  };

  int descriptor();
  size_t receive(std::span<char> out);
  void keep(std::span<const char> bytes);
  size_t read_kept(size_t offset, std::span<char> out) const;
  size_t read_to_end();

  const std::string path_;
  const Identity identity_;
  InterruptibleMutex mutex_;
  int descriptor_ = -1;
  size_t received_ = 0;
  bool has_ended_ = false;
  bool keeps_all_ = false;
  size_t kept_ = 0;
  std::deque<Piece> pieces_;
  std::unique_ptr<SpillFile> disk_;
};

}  // namespace frazil

// A file that is written from start to end, and appears whole or not at all: destroying it before
// publish() leaves its target as it was. Not thread-safe; every failure is an IoError.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "frazil/base/export.h"

namespace frazil {

class FRAZIL_EXPORT OutputFile {
 public:
  OutputFile() = default;
  virtual ~OutputFile() = default;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  size_t size() const { return size_; }
  void write(std::string_view bytes) {
    if (!bytes.empty()) append(bytes);
    size_ += bytes.size();
  }
  // After the last write, this may start publish() without waiting, so that many remote files are
  // sent side by side. The file may then appear at any time.
  virtual void start_publishing() {}
  // For a file that is given up after that: waits until it either has appeared, or never will.
  virtual void settle() {}
  // Commits the file. Call it once, after the last write.
  virtual void publish() = 0;

 private:
  virtual void append(std::string_view bytes) = 0;

  size_t size_ = 0;
};

// Passes each write straight on, so a failed query may leave part of its output in the stream.
std::unique_ptr<OutputFile> stream_output(std::function<void(std::string_view)> write);

}  // namespace frazil

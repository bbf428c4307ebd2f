// The bytes of a request or an answer, in memory or in a scratch file. They are appended by one
// thread, and then read by any.
#pragma once

#include <string_view>
#include <vector>

#include "frazil/memory/buffer.h"

namespace frazil::http {

class Spool {
 public:
  enum class Place : uint8_t { Memory, Disk };

  explicit Spool(Place place);
  ~Spool();
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;

  static std::shared_ptr<const Spool> of(std::string_view text);

  size_t size() const { return size_; }
  // These throw IoError if the disk fails.
  void append(std::string_view bytes);
  void read(size_t offset, size_t bytes, void* out) const;
  void clear() { size_ = 0; }

 private:
  int descriptor_ = -1;
  std::vector<Buffer> blocks_;
  size_t size_ = 0;
};

}  // namespace frazil::http

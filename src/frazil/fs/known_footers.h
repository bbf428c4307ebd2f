// The footers of remote files that one source has read, so that its later queries fetch only those
// of files that have changed. All sources together keep at most a sixteenth of the memory limit.
// Thread-safe.
#pragma once

#include <string>
#include <unordered_map>

#include "frazil/memory/buffer.h"

namespace frazil {

class KnownFooters {
 public:
  KnownFooters() = default;
  ~KnownFooters();
  KnownFooters(const KnownFooters&) = delete;
  KnownFooters& operator=(const KnownFooters&) = delete;

  bool has(const std::string& url) const;
  // The last bytes of that version of the file, or a null buffer.
  Buffer find(const std::string& url, size_t size, const std::string& version) const;
  void add(const std::string& url, size_t size, const std::string& version, const Buffer& footer);

 private:
  struct Entry {
    size_t size = 0;
    std::string version;
    Buffer footer;
  };

  std::unordered_map<std::string, Entry> entries_;
};

}  // namespace frazil

#include "frazil/platform/scratch_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "frazil/platform/portable.h"

namespace frazil {

int open_scratch_file(const std::string& directory) {
#ifdef __linux__
  if (!is_portable_mode()) {
    // Not every file system has O_TMPFILE.
    const int descriptor = open(directory.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC | O_EXCL, 0600);
    if (descriptor >= 0) return descriptor;
  }
#endif
  std::string path = directory + "/frazil-spill-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(path.c_str());
  return descriptor;
}

ssize_t write_parts_at(int descriptor, std::span<const iovec> parts, off_t position) {
#ifdef __linux__
  if (!is_portable_mode()) {
    const auto count = static_cast<int>(std::min<size_t>(parts.size(), IOV_MAX));
    return pwritev(descriptor, parts.data(), count, position);
  }
#endif
  return pwrite(descriptor, parts[0].iov_base, parts[0].iov_len, position);
}

}  // namespace frazil

#include "frazil/fs/http/spool.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "frazil/base/check.h"
#include "frazil/context/settings.h"
#include "frazil/platform/scratch_file.h"

namespace frazil::http {
namespace {

// Small, since a query may write many small files at once.
constexpr size_t kSpoolBlockBytes = 128 << 10;

}  // namespace

Spool::Spool(Place place) {
  if (place == Place::Memory) return;
  descriptor_ = open_scratch_file(settings().spill_directory);
  if (descriptor_ >= 0) return;
  fail_system_call(fmt::format("make a temporary file in '{}'", settings().spill_directory));
}

Spool::~Spool() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::shared_ptr<const Spool> Spool::of(std::string_view text) {
  auto spool = std::make_shared<Spool>(Place::Memory);
  spool->append(text);
  return spool;
}

void Spool::append(std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t count = 0;
    if (descriptor_ >= 0) {
      count = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(size_));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) fail_system_call("write a temporary file in the spill directory");
    } else {
      const size_t block = size_ / kSpoolBlockBytes;
      const size_t used = size_ % kSpoolBlockBytes;
      if (block == blocks_.size()) blocks_.push_back(Buffer::allocate(kSpoolBlockBytes));
      count = static_cast<ssize_t>(
          bytes.copy(blocks_[block].as<char>() + used, kSpoolBlockBytes - used));
    }
    bytes.remove_prefix(count);
    size_ += count;
  }
}

void Spool::read(size_t offset, size_t bytes, void* out) const {
  for (auto* next = static_cast<char*>(out); bytes > 0;) {
    ssize_t count = 0;
    if (descriptor_ >= 0) {
      count = pread(descriptor_, next, bytes, static_cast<off_t>(offset));
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) fail_system_call("read a temporary file in the spill directory");
    } else {
      const size_t within = offset % kSpoolBlockBytes;
      count = static_cast<ssize_t>(std::min(bytes, kSpoolBlockBytes - within));
      std::memcpy(next, blocks_[offset / kSpoolBlockBytes].data() + within, count);
    }
    next += count;
    offset += count;
    bytes -= count;
  }
}

}  // namespace frazil::http

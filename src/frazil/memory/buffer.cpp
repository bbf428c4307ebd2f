#include "frazil/memory/buffer.h"

#include <algorithm>
#include <cstring>

#include "frazil/memory/allocator.h"
#include "frazil/memory/allowance.h"

namespace frazil {

Buffer Buffer::allocate(size_t bytes) {
  static_assert(sizeof(Header) <= kAlignment);
  const size_t block_size = kAlignment + std::min(bytes, SIZE_MAX / 2) + kPadding;
  void* block = Allowance::allocate(block_size);
  Buffer buffer;
  buffer.header_ = new (block) Header{{1}, block_size, nullptr};
  buffer.data_ = static_cast<uint8_t*>(block) + kAlignment;
  buffer.size_ = bytes;
  return buffer;
}

Buffer Buffer::zeroed(size_t bytes) {
  Buffer buffer = allocate(bytes);
  std::memset(buffer.data(), 0, bytes + kPadding);
  return buffer;
}

Buffer Buffer::copy_of(const void* data, size_t bytes) {
  Buffer buffer = allocate(bytes);
  if (bytes > 0) std::memcpy(buffer.data(), data, bytes);
  return buffer;
}

Buffer Buffer::borrow(const void* data, size_t bytes, std::shared_ptr<const void> owner) {
  Buffer buffer;
  buffer.header_ = new Header{{1}, 0, std::move(owner)};
  buffer.data_ = static_cast<uint8_t*>(const_cast<void*>(data));
  buffer.size_ = bytes;
  return buffer;
}

bool Buffer::is_exclusive() const {
  return block_size() > 0 && header_->references.load(std::memory_order_acquire) == 1;
}

void Buffer::release() noexcept {
  if (header_->references.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  if (header_->block_size == 0) {
    delete header_;
  } else {
    Allowance::free(header_, header_->block_size);
  }
}

}  // namespace frazil

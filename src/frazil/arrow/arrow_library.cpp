#include "frazil/arrow/arrow_library.h"

#include <arrow/memory_pool.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "frazil/memory/allocator.h"

namespace frazil {
namespace {

class CountedPool final : public arrow::MemoryPool {
 public:
  arrow::Status Allocate(int64_t size, int64_t alignment, uint8_t** out) override {
    return to_status([&] {
      FRAZIL_CHECK(size >= 0 && static_cast<size_t>(alignment) <= kAlignment);
      *out = static_cast<uint8_t*>(allocate_block(block_size(size)));
    });
  }

  arrow::Status Reallocate(int64_t old_size, int64_t new_size, int64_t alignment,
                           uint8_t** block) override {
    uint8_t* fresh = nullptr;
    ARROW_RETURN_NOT_OK(Allocate(new_size, alignment, &fresh));
    std::memcpy(fresh, *block, static_cast<size_t>(std::min(old_size, new_size)));
    Free(std::exchange(*block, fresh), old_size, alignment);
    return arrow::Status::OK();
  }

  void Free(uint8_t* block, int64_t size, int64_t /*alignment*/) override {
    free_block(block, block_size(size));
  }

  int64_t bytes_allocated() const override { return static_cast<int64_t>(allocated_bytes()); }
  // The allocator keeps no history.
  int64_t total_bytes_allocated() const override { return 0; }
  int64_t num_allocations() const override { return 0; }
  std::string backend_name() const override { return "frazil"; }

 private:
  static size_t block_size(int64_t size) { return std::max(static_cast<size_t>(size), kAlignment); }
};

}  // namespace

arrow::MemoryPool* arrow_pool() {
  static auto* pool = new CountedPool;  // Never destroyed: columns may outlive static objects.
  return pool;
}

void check_arrow(const arrow::Status& status) {
  if (status.IsOutOfMemory()) throw MemoryLimitError(status.message());
  if (!status.ok()) throw ComputeError(status.message());
}

}  // namespace frazil

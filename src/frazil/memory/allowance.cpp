#include "frazil/memory/allowance.h"

#include <algorithm>
#include <utility>

#include "frazil/memory/allocator.h"

namespace frazil {
namespace {

constexpr size_t kUnbounded = PTRDIFF_MAX / 2;

thread_local Allowance* innermost_allowance = nullptr;

}  // namespace

Allowance::Allowance(size_t bytes)
    : outer_(std::exchange(innermost_allowance, this)),
      bound_(static_cast<ptrdiff_t>(std::min(bytes, kUnbounded))) {}

Allowance::~Allowance() {
  innermost_allowance = outer_;
  if (outer_ != nullptr) outer_->held_ += held_;
}

void Allowance::lift() {
  for (Allowance* each = innermost_allowance; each != nullptr; each = each->outer_) {
    each->bound_ = kUnbounded;
  }
}

void* Allowance::allocate(size_t bytes) {
  Allowance* own = innermost_allowance;
  if (own == nullptr) return allocate_block(bytes);
  const ptrdiff_t held = own->held_ + static_cast<ptrdiff_t>(std::min(bytes, kUnbounded));
  if (held > own->bound_ && std::cmp_less(own->bound_, kUnbounded)) throw OverAllowance{};
  void* block = nullptr;
  {
    // To make room the allocator may spill other rows, which is not part of this work.
    Allowance apart;
    block = allocate_block(bytes);
    apart.held_ = 0;
  }
  own->held_ = held;
  own->peak_ = std::max(own->peak_, held);
  return block;
}

void Allowance::free(void* block, size_t bytes) noexcept {
  if (Allowance* own = innermost_allowance) own->held_ -= static_cast<ptrdiff_t>(bytes);
  free_block(block, bytes);
}

}  // namespace frazil

// A bound on the buffers that one thread adds while it does a piece of work, for work that can be
// tried again on fewer rows. No function then has to predict the size of its result.
#pragma once

#include <cstddef>
#include <cstdint>

namespace frazil {

// Thrown in place of an allocation that would pass the allowance. It is no Error, so that code
// which turns errors into nulls lets it through.
struct OverAllowance {};

// Applies to this thread for as long as it lives, in place of any earlier one.
class Allowance {
 public:
  // Without a bound, it shields work that cannot be tried again from an outer allowance.
  explicit Allowance(size_t bytes = SIZE_MAX);
  ~Allowance();
  Allowance(const Allowance&) = delete;
  Allowance& operator=(const Allowance&) = delete;

  // The most that the thread held at once beyond what it began with.
  size_t peak_bytes() const { return static_cast<size_t>(peak_); }

  // Removes the bound of this thread's allowances, as their work can no longer be repeated.
  static void lift();

  // As allocate_block() and free_block(), within this thread's allowance if it has one.
  static void* allocate(size_t bytes);
  static void free(void* block, size_t bytes) noexcept;

 private:
  Allowance* outer_;
  ptrdiff_t bound_;
  ptrdiff_t held_ = 0;
  ptrdiff_t peak_ = 0;
};

}  // namespace frazil

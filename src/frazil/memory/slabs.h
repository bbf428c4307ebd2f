// Small blocks, cut from aligned mappings that each hold one size class. Thread-safe.
//
// The free blocks between live ones are real memory that no account holds. Once they no longer fit
// in the room that the limit leaves, their pages go back to the system.
#pragma once

#include <cstddef>

namespace frazil {

void* take_from_slab(size_t size_class);
void give_to_slab(void* block, size_t size_class) noexcept;

void fit_slabs_to_limit();

}  // namespace frazil

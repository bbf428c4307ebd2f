// Finds keys among a handful by comparing each with all of them, which beats hashing it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace frazil {

// Keys have 16 bytes. Each one's place among the `known` goes to `places`, for as long as all are
// found. Returns how many keys that was, which is none without SIMD or if the known are too many.
size_t find_among_few_with_simd(const void* keys, size_t count, const void* known,
                                size_t known_count, uint32_t* places);

}  // namespace frazil

// Process-wide engine settings. Each starts from the environment variable named beside it, and
// may be changed from any thread; a running query keeps the values that it started with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "frazil/base/export.h"
#include "frazil/context/settings.h"

namespace frazil {

class FRAZIL_EXPORT Config {
 public:
  static size_t batch_rows();  // FRAZIL_BATCH_ROWS
  static void set_batch_rows(size_t rows);

  static size_t max_threads();  // FRAZIL_MAX_THREADS; by default the cores available
  static void set_max_threads(size_t threads);

  static bool optimize();  // FRAZIL_OPTIMIZE
  static void set_optimize(bool enabled);

  static bool simd();  // FRAZIL_SIMD
  static void set_simd(bool enabled);

  // Fixes the row order of joins, groups and `unique`, which is otherwise left open.
  static bool maintain_order();  // FRAZIL_MAINTAIN_ORDER
  static void set_maintain_order(bool enabled);

  // When an integer result does not fit its type: "raise", or let it "wrap", or also "warn".
  static IntegerOverflow integer_overflow();  // FRAZIL_INTEGER_OVERFLOW
  static void set_integer_overflow(std::string_view mode);

  static size_t memory_limit();  // FRAZIL_MEMORY_LIMIT; by default 80% of what is available
  static void set_memory_limit(size_t bytes);
  static void set_memory_limit(std::string_view size);  // "256MB", "1.5 GiB"

  static std::string spill_directory();  // FRAZIL_SPILL_DIRECTORY; by default the temporary one
  static void set_spill_directory(const std::string& path);

  // Spills whatever can be spilled, without lowering the limit. For tests.
  static bool force_spill();  // FRAZIL_FORCE_SPILL
  static void set_force_spill(bool enabled);

  // Goes back to what the environment says.
  static void restore_defaults();
};

// From text such as "256MB" or "1.5 GiB". Throws ArgumentError.
FRAZIL_EXPORT size_t parse_memory_size(std::string_view text);

// The number of threads that a query uses, its caller included.
FRAZIL_EXPORT size_t thread_pool_size();

}  // namespace frazil

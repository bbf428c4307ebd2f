// The settings that the engine reads. Users change them through Config, which nothing below the API
// may include: a query copies them when it starts, so that no later change can reach it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "frazil/base/export.h"

namespace frazil {

enum class IntegerOverflow : uint8_t { Raise, Warn, Wrap };

// Config describes each. In a query's copy, `threads` and `memory_limit` are the query's own.
struct Settings {
  size_t batch_rows;
  size_t threads;
  size_t memory_limit;
  bool optimize;
  bool maintain_order;
  bool force_spill;
  IntegerOverflow integer_overflow;
  std::string spill_directory;

  auto operator<=>(const Settings&) const = default;
};

// The settings of the query that this thread works for, or the process's outside a query.
FRAZIL_EXPORT const Settings& settings();

// Config's current values. The object is immutable and never freed: each change makes a new one.
FRAZIL_EXPORT const Settings& process_settings();

// Throws ArgumentError unless a query can have that many.
FRAZIL_EXPORT size_t checked_threads(size_t threads);

}  // namespace frazil

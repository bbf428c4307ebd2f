// Polars does not hold a plugin to the type that it declares, so some give another. A plan's types
// cannot change as it runs. So the plugin's true type is noted and the query is planned again.
#pragma once

#include "frazil/base/error.h"

namespace frazil {

class WrongDeclaredType final : public ComputeError {
 public:
  using ComputeError::ComputeError;
};

// For `run`, which plans and runs a query that hands out no rows before its end.
template <typename Run>
auto correcting_declared_types(const Run& run) {
  // Each attempt corrects one call. A type that depends on the rows would never settle.
  constexpr int kMostCorrections = 32;
  for (int corrections = 0; corrections < kMostCorrections; ++corrections) {
    try {
      return run();
    } catch (const WrongDeclaredType&) {
      continue;
    }
  }
  return run();
}

}  // namespace frazil

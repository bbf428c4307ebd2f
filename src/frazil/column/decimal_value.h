// One value of a Decimal column, for C++ programs.
#pragma once

#include <string>
#include <string_view>

#include "frazil/base/export.h"
#include "frazil/base/numbers.h"

namespace frazil {

// The number `units` / 10^`scale`, so {1999, 2} is 19.99.
struct FRAZIL_EXPORT DecimalValue {
  // From text such as "-19.99", whose decimal places give the scale. Throws ArgumentError.
  static DecimalValue parse(std::string_view text);

  // Throws ComputeError if that would round, or need more than 38 digits.
  DecimalValue with_scale(int places) const;
  std::string to_string() const;
  // By value, so 1.5 equals 1.50.
  bool operator==(const DecimalValue& other) const;

  int128_t units = 0;
  int scale = 0;
};

}  // namespace frazil

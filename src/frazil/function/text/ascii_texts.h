// A column whose strings are all ASCII, as most are. It is told, and respelled, by passes over the
// stretches of the heaps that the strings lie in, since a loop for each would mispredict its end.
#pragma once

#include <optional>
#include <vector>

#include "frazil/column/column.h"

namespace frazil {

class AsciiTexts {
 public:
  // Nothing if a byte in or between the strings is beyond ASCII, or if they lie too far apart.
  static std::optional<AsciiTexts> of(const Column& flat);

  // With the case of the letters from `first` on, which is 'a' or 'A', changed.
  Column with_other_case(char first) const;

 private:
  struct Stretch {
    uint32_t start = UINT32_MAX;
    uint32_t end = 0;
  };

  Column column_;
  std::vector<Stretch>
      stretches_;  // One for the short strings, which means nothing, then each heap's.
};

}  // namespace frazil

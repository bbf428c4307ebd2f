// Decides which text columns of a result stay as row numbers into a dictionary.
//
// A row number takes 4 bytes and a view 16, but the numbers keep the whole dictionary alive. So
// they stay only once the rows that have used a dictionary save as much as it takes. That holds for
// a Parquet dictionary and the small side of a join, and never for what a filter kept.
#pragma once

#include "frazil/column/column.h"

namespace frazil {

// For one worker.
class KeptDictionaries {
 public:
  // Notes the rows of the column at this position, and says whether it may stay as it is.
  bool keeps(size_t position, const Column& column);

 private:
  struct Use {
    Column dictionary;
    size_t bytes = 0;
    size_t rows = 0;
  };

  std::vector<Use> latest_;  // By position.
};

}  // namespace frazil

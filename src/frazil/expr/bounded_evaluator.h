// An Evaluator whose working memory is bounded in bytes, whatever its functions make of a row.
//
// It runs a batch under an Allowance. If that runs out, as when `int_ranges` makes thousands of
// values of each row, it starts again on fewer rows, and it learns how many fit for later batches.
// A single row may take what it needs. Each worker needs its own copy.
#pragma once

#include <functional>

#include "frazil/expr/evaluator.h"

namespace frazil {

class BoundedEvaluator {
 public:
  BoundedEvaluator(std::span<const ColumnId> inputs, std::span<const BoundPtr> outputs,
                   std::span<const Definition> definitions = {})
      : evaluator_(inputs, outputs, definitions) {}

  // Gives `use` the result in parts, in order, for as long as it returns true.
  void run(const Batch& input, const std::function<bool(Batch)>& use);
  // The whole result, for expressions whose inner values may be large but whose results are not.
  Batch run(const Batch& input);

 private:
  // The result for as many rows from `first` on as fit.
  Batch run_part(const Batch& input, size_t first);
  void learn(size_t rows, size_t peak_bytes, size_t target_bytes);

  Evaluator evaluator_;
  size_t part_rows_ = kMaxColumnRows;
  // What a call may take however few its rows are, such as the table of a long list to search.
  size_t call_bytes_ = 0;
};

}  // namespace frazil

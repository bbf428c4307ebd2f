// Runs elementwise expressions on batches. They are compiled to a list of calls, in which each
// common subexpression appears once. An Evaluator is not thread-safe: each worker needs its own
// copy.
#pragma once

#include "frazil/column/batch.h"
#include "frazil/expr/bound.h"

namespace frazil {

// A column, and what it is computed from.
struct Definition {
  ColumnId id;
  BoundPtr value;
};

// Runs `kernel`, a copy of the call's, on arguments of any form, and checks the result. It may
// flatten the arguments in place.
Column apply_elementwise(const Bound& call, Elementwise& kernel, std::span<Column> arguments,
                         size_t rows);

class Evaluator {
 public:
  // `inputs` are the columns of each batch. The outputs, and later definitions, may read the
  // definitions as columns.
  Evaluator(std::span<const ColumnId> inputs, std::span<const BoundPtr> outputs,
            std::span<const Definition> definitions = {});

  Batch run(const Batch& input);

 private:
  // A call's cached result for the bases of its indexed arguments, such as a dictionary's values.
  struct BaseResult {
    std::vector<Column> bases;
    size_t rows_seen = 0;
    Column result;
  };

  struct Instruction {
    BoundPtr call;
    Elementwise kernel;
    std::vector<size_t> arguments;
    size_t result;
    std::vector<size_t> last_uses;
    BaseResult remembered;
  };

  struct Slot {
    Column value;
    Column flat;  // Set once some call had to gather `value`.
  };

  Column run_on_bases(Instruction& instruction, size_t rows);
  Column run_on_rows(Instruction& instruction, size_t rows);
  void fuse_arithmetic();
  void mark_last_uses();

  std::vector<std::pair<size_t, size_t>> inputs_;  // A position in the batch, and its slot.
  std::vector<std::pair<Column, size_t>> literals_;
  std::vector<Instruction> instructions_;
  std::vector<size_t> outputs_;
  std::vector<Slot> slots_;
  std::vector<Column> arguments_;
};

}  // namespace frazil

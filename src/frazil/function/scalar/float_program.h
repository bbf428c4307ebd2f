// The kernel of float arithmetic. An evaluator joins the programs of a chain of calls into one,
// which takes a tile of rows through all its steps while they are in the first cache, and fetches
// the next tile of every input meanwhile. The bits are those that separate passes would give.
//
//   a * (1 - b)   is   Read Read Read Subtract Multiply,   of the arguments a, 1 and b
#pragma once

#include <span>
#include <vector>

#include "frazil/column/column.h"

namespace frazil {

class FloatProgram {
 public:
  // Steps work on a stack. Read pushes the next argument, as the program's type.
  enum class Step : uint8_t {
    Read,
    Negate,
    Absolute,
    Square,
    SquareRoot,
    Add,
    Subtract,
    Multiply,
    Divide
  };

  // One step on its arguments; Read alone is a cast. The type is Float32 or Float64.
  FloatProgram(Step step, DataType type);

  // Whether an argument may have this type.
  static bool reads(const DataType& type);

  // Makes `inner` stand for argument number `argument`, whose place its own arguments take. False
  // if the types differ, or the program would grow too large.
  bool take_in(size_t argument, const FloatProgram& inner);

  Column operator()(std::span<const Column> arguments) const;

 private:
  DataType type_;
  std::vector<Step> steps_;
};

}  // namespace frazil

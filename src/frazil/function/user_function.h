// A function that the user wrote, as the option `function` of a call.
#pragma once

#include "frazil/base/export.h"
#include "frazil/function/function.h"

namespace frazil {

class FRAZIL_EXPORT UserFunction : public Callback {
 public:
  // The result may have any form.
  virtual Column run(std::span<const Column> arguments,
                     std::span<const std::string> names) const = 0;
  // For one that runs at planning: the expression to use in place of these.
  virtual ExprPtr expand(std::span<const ExprPtr> arguments, std::span<const DataType> types) const;

  Column call(std::span<const Column> arguments) const final;

  // Throws ArgumentError if the options have none.
  static std::shared_ptr<const UserFunction> in(const Options& options);
};

// Binds a call that gives `function` the arguments of each segment in turn. `remedy` is a literal,
// for a segment that does not fit in memory.
Binding call_on_each_segment(const DataType& type, bool is_scalar, Elementwise function,
                             std::string_view remedy);

// One row of `type` that is not null, with numbers that are one or else zero, and lists of this
// size.
Column placeholder_value(const DataType& type, bool one, size_t list_size);

}  // namespace frazil

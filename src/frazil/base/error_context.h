// Adds context to an error while it propagates: the expression, the column and the user's line.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frazil/base/error.h"

namespace frazil {

// Runs `work`. An error that it throws gets this location, unless it already has one.
template <typename Work>
decltype(auto) placing_errors(const SourceLocation& location, const Work& work) {
  try {
    return work();
  } catch (Error& error) {
    error.place(location);
    throw;
  }
}

// These return the error with the context added, for use in a `throw` expression.
template <typename ErrorType>
ErrorType explained(ErrorType error, ErrorContext context) {
  error.explain(std::move(context));
  return error;
}
template <typename ErrorType>
ErrorType placed(ErrorType error, const SourceLocation& location) {
  error.place(location);
  return error;
}

// Records the location of the step that this thread is resolving. Plan nodes and expressions that
// are built meanwhile copy it, so that their run-time errors can name the user's line.
class StepLocation {
 public:
  explicit StepLocation(const SourceLocation& location);
  ~StepLocation();
  StepLocation(const StepLocation&) = delete;
  StepLocation& operator=(const StepLocation&) = delete;

  // Empty outside any step.
  static SourceLocation current();

 private:
  const SourceLocation* outer_;
};

// The few of `known` that `name` may be a misspelling of, the likeliest first.
std::vector<std::string> near_spellings(std::string_view name, std::span<const std::string> known);

}  // namespace frazil

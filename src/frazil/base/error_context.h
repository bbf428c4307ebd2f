// Adding to an error, on its way up, where it came from.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frazil/base/error.h"

namespace frazil {

// Runs `work`. An error from it that has no place yet gets this one.
template <typename Work>
decltype(auto) placing_errors(const SourceLocation& location, const Work& work) {
  try {
    return work();
  } catch (Error& error) {
    error.place(location);
    throw;
  }
}

// For `throw`.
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

// Says which step this thread is resolving, for what is made of that step to remember.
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

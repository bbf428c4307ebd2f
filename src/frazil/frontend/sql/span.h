// A place in the text of a statement, and errors that point to it.
#pragma once

#include <string>
#include <string_view>

#include "frazil/base/check.h"
#include "frazil/base/error_context.h"

namespace frazil::sql_frontend {

struct Span {
  std::string_view view() const { return std::string_view(*text).substr(begin, end - begin); }
  // Its line, with carets under it:
  //
  //   LINE 1: SELECT nmae FROM people
  //                  ^^^^
  std::string excerpt() const;

  const std::string* text = nullptr;  // The whole statement, which must outlive the span.
  size_t begin = 0;
  size_t end = 0;
};

template <typename ErrorType = SQLSyntaxError, typename... Arguments>
[[noreturn]] void fail_at(const Span& span, fmt::format_string<const Arguments&...> message,
                          const Arguments&... arguments) {
  throw explained(ErrorType(fmt::vformat(message, fmt::make_format_args(arguments...))),
                  {.excerpt = span.excerpt()});
}

// Throws for a name that is not among the `known` ones, and suggests near spellings.
template <typename ErrorType>
[[noreturn]] void fail_unknown(const Span& span, const std::string& message, std::string_view name,
                               std::span<const std::string> known) {
  throw explained(ErrorType(message),
                  {.suggestions = near_spellings(name, known), .excerpt = span.excerpt()});
}

// Runs `work`. An error from it that does not point into the text yet will point here.
template <typename Work>
decltype(auto) pointing_errors_to(const Span& span, const Work& work) {
  try {
    return work();
  } catch (Error& error) {
    if (error.context().excerpt.empty()) error.explain({.excerpt = span.excerpt()});
    throw;
  }
}

}  // namespace frazil::sql_frontend

// Throwing errors: `fail` for what the user did, FRAZIL_CHECK for what frazil must never do.
// Includes fmt, so public headers must not include this one.
#pragma once

#include <fmt/core.h>

#include <string_view>

#include "frazil/base/error.h"
#include "frazil/base/export.h"

namespace frazil {

template <typename ErrorType, typename... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<const Arguments&...> message,
                                                 const Arguments&... arguments) {
  throw ErrorType(fmt::vformat(message, fmt::make_format_args(arguments...)));
}

// Throws IoError for the current errno, as "cannot <action>: <reason>".
[[noreturn]] void fail_system_call(std::string_view action);

[[noreturn]] FRAZIL_EXPORT void fail_check(const char* condition, const char* file, int line);

}  // namespace frazil

// Active in release builds too, so keep it out of per-row loops.
#define FRAZIL_CHECK(condition) \
  ((condition) ? static_cast<void>(0) : ::frazil::fail_check(#condition, __FILE_NAME__, __LINE__))
#define FRAZIL_UNREACHABLE() ::frazil::fail_check("unreachable", __FILE_NAME__, __LINE__)

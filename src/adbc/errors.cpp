#include "adbc/errors.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "frazil/base/error.h"

namespace frazil::adbc {
namespace {

struct Cause {
  std::string_view name;
  AdbcStatusCode status;
  std::string_view sqlstate;
};

// Any other error of frazil's is a fault of the statement.
constexpr Cause kStatementFault{"", ADBC_STATUS_INVALID_ARGUMENT, "42000"};
constexpr std::array kCauses{
    Cause{"CancelledError", ADBC_STATUS_CANCELLED, "HY008"},
    Cause{"ComputeError", ADBC_STATUS_INVALID_DATA, "22000"},
    Cause{"InternalError", ADBC_STATUS_INTERNAL, "HY000"},
    Cause{"IoError", ADBC_STATUS_IO, "58030"},
    Cause{"MemoryLimitError", ADBC_STATUS_IO, "HY001"},
    Cause{"NoDataError", ADBC_STATUS_INVALID_DATA, "22000"},
    Cause{"NotImplementedError", ADBC_STATUS_NOT_IMPLEMENTED, "0A000"},
    Cause{"OutOfBoundsError", ADBC_STATUS_INVALID_DATA, "22000"},
    Cause{"QueryTimeoutError", ADBC_STATUS_TIMEOUT, "HYT00"},
};

// It writes only the members of ADBC 1.0, since the caller's struct may be of that size.
AdbcStatusCode report(AdbcError* error, const Cause& cause, std::string_view text) noexcept {
  if (error == nullptr) return cause.status;
  if (error->release != nullptr) error->release(error);
  const std::string_view gap = cause.name.empty() ? "" : ": ";
  error->message =
      static_cast<char*>(std::calloc(cause.name.size() + gap.size() + text.size() + 1, 1));
  if (char* next = error->message; next != nullptr) {
    for (const std::string_view part : {cause.name, gap, text})
      next = std::ranges::copy(part, next).out;
  }
  std::ranges::copy(cause.sqlstate, error->sqlstate);
  error->release = [](AdbcError* self) {
    std::free(self->message);
    self->message = nullptr;
    self->release = nullptr;
  };
  return cause.status;
}

}  // namespace

AdbcStatusCode report_current_exception(AdbcError* error) noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return report(error, {"", refusal.status(), "HY000"}, refusal.what());
  } catch (const Error& failure) {
    const auto* known = std::ranges::find(kCauses, failure.name(), &Cause::name);
    Cause cause = known != kCauses.end() ? *known : kStatementFault;
    cause.name = failure.name();
    return report(error, cause, failure.what());
  } catch (const std::exception& failure) {
    return report(error, {"", ADBC_STATUS_INTERNAL, "HY000"}, failure.what());
  } catch (...) {
    return report(error, {"", ADBC_STATUS_UNKNOWN, "HY000"}, "an unknown error");
  }
}

}  // namespace frazil::adbc

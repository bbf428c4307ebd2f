// From exceptions to ADBC's status codes. No exception may leave the driver.
#pragma once

// What adbc.h declares is exported, and nothing else.
#define ADBC_EXPORT __attribute__((visibility("default")))
#include <arrow-adbc/adbc.h>

#include <stdexcept>
#include <string>

namespace frazil::adbc {

// A call that the driver itself refuses.
class Refusal : public std::runtime_error {
 public:
  Refusal(AdbcStatusCode status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  AdbcStatusCode status() const { return status_; }

 private:
  AdbcStatusCode status_;
};

// For the exception that is being handled. `error` may be null.
AdbcStatusCode report_current_exception(AdbcError* error) noexcept;

template <typename Work>
AdbcStatusCode guarded(AdbcError* error, const Work& work) noexcept {
  try {
    work();
    return ADBC_STATUS_OK;
  } catch (...) {
    return report_current_exception(error);
  }
}

template <typename T>
T* required(T* argument, const char* name) {
  if (argument != nullptr) return argument;
  throw Refusal(ADBC_STATUS_INVALID_ARGUMENT, std::string("`") + name + "` must not be null");
}

}  // namespace frazil::adbc

#include "frazil/base/check.h"

#include <cerrno>
#include <system_error>

namespace frazil {

void fail_system_call(std::string_view action) {
  const int code = errno;
  throw IoError(fmt::format("cannot {}: {}", action, std::generic_category().message(code)), code);
}

void fail_check(const char* condition, const char* file, int line) {
  fail<InternalError>("internal error in frazil: `{}` failed at {}:{}", condition, file, line);
}

}  // namespace frazil

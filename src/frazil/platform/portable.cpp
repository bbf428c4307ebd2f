#include "frazil/platform/portable.h"

#include <cstdlib>
#include <string_view>

namespace frazil {

bool is_portable_mode() {
  static const bool is_portable = [] {
    const char* value = std::getenv("FRAZIL_PORTABLE");
    return value != nullptr && std::string_view(value) == "1";
  }();
  return is_portable;
}

}  // namespace frazil

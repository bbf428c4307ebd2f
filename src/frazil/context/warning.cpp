#include "frazil/context/warning.h"

#include <atomic>
#include <cstdio>

namespace frazil {
namespace {

std::atomic<WarningHandler> current_handler{nullptr};

}  // namespace

void set_warning_handler(WarningHandler handler) { current_handler = handler; }

void warn(const std::string& message) {
  if (const WarningHandler handler = current_handler) {
    handler(message);
  } else {
    std::fputs(("frazil: warning: " + message + "\n").c_str(), stderr);
  }
}

}  // namespace frazil

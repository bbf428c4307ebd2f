#include "frazil/display/print_options.h"

#include <mutex>
#include <utility>

#include "frazil/display/text_grid.h"
#include "frazil/platform/fork_safe_mutex.h"

namespace frazil {
namespace {

struct ChosenOptions {
  ForkSafeMutex mutex;
  PrintOptions options;
};

ChosenOptions& chosen() {
  static auto* const instance = new ChosenOptions;
  return *instance;
}

}  // namespace

PrintOptions print_options() {
  const std::scoped_lock lock(chosen().mutex);
  return chosen().options;
}

void set_print_options(PrintOptions options) {
  check_grid_style(options.style);
  const std::scoped_lock lock(chosen().mutex);
  chosen().options = std::move(options);
}

}  // namespace frazil

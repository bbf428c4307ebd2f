#include "frazil/context/host_interrupt.h"

#include <atomic>

namespace frazil {
namespace {

std::atomic<InterruptCheck> host_check = nullptr;

}  // namespace

void set_host_interrupt_check(InterruptCheck check) { host_check = check; }
InterruptCheck host_interrupt_check() { return host_check; }

}  // namespace frazil
